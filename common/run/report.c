#include "run/report.h"

#include "base/io.h"
#include "input/formats/log_lines.h"
#include "input/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void fail_to_reject(const struct report *report)
{
	fail(EXIT_DATA, "%s: %s", show_name(report->settings->reject_path).text, strerror(errno));
}

/* Appending to a file that is being read would change the input, and feed the next run its own bad rows. */
static void refuse_input_as_reject(const struct report *report)
{
	const struct input_options *const input = &report->settings->input;
	struct stat reject, source;
	if (fstat(report->reject_fd, &reject) != 0 || !S_ISREG(reject.st_mode))
		return;
	for (size_t i = 0; i < input->source_count; i++) {
		if (source_stat(&input->sources[i], &source) && is_same_file(&source, &reject))
			fail(EXIT_USAGE, "--reject %s is also an input", show_name(report->settings->reject_path).text);
	}
}

void report_open(struct report *report, const struct run_settings *settings, uint64_t total_bytes)
{
	*report = (struct report){ .settings = settings, .reject_fd = -1, .total_bytes = total_bytes };
	report->has_earlier_rows = settings->input.sources[0].resume_at > 0;
	/* Rows that are streaming onto the same terminal show progress enough. */
	report->shows_progress = total_bytes > 0 && isatty(STDERR_FILENO) &&
	                         !((settings->streams || settings->live) && isatty(STDOUT_FILENO));
	report->next_progress = monotonic_now() + 2 * SECOND;
	if (!settings->reject_path)
		return;
	report->reject_fd = open(settings->reject_path, O_WRONLY | O_CREAT | O_APPEND, 0600);
	if (report->reject_fd < 0)
		fail_to_reject(report);
	refuse_input_as_reject(report);
}

static void forget_uncounted(struct report *report)
{
	if (report->uncounted.bytes.end > 0)
		(void)close(report->uncounted.fd);
	report->uncounted = (struct uncounted_lines){ 0 };
}

void report_start_block(struct report *report, const struct block *block)
{
	block_report(block);
	if (block->starts_file || block->follows_seek) {
		forget_uncounted(report);
		report->uncounted = block->uncounted;
		report->lines_before = 0;
	}
	report->lines_before += block->lines_before;
}

/* The first call after a seek reads the part of the file that was skipped. */
static size_t lines_above(struct report *report, const struct block *block)
{
	const struct byte_range bytes = report->uncounted.bytes;
	struct input_file file = { .name = show_name(block->file), .fd = report->uncounted.fd, .size = bytes.end };
	report->lines_before += input_file_count_lines(&file, bytes.start, bytes.end);
	buf_free(&file.window);
	forget_uncounted(report);
	return report->lines_before;
}

/* Counts lines from *counted on, and moves that, so that many rows of one block cost one pass. */
static void describe(struct buf *text, const struct block *block, const struct bad_row *bad, const char **counted,
                     size_t *line)
{
	*line += count_line_ends(span_between(*counted, bad->line.ptr));
	*counted = bad->line.ptr;
	text->len = 0;
	buf_printf(text, "%s:%zu: ", block->file, *line + 1);
	if (bad->column.ptr)
		buf_printf(text, "column %s: ", show(bad->column).text);
	buf_printf(text, "\"%s\" %s", show(bad->text).text, bad->problem);
}

static void add_hints(struct buf *text, const char *first, const char *second)
{
	if (first && second)
		buf_printf(text, " (%s; %s)", first, second);
	else if (first || second)
		buf_printf(text, " (%s)", first ? first : second);
}

void report_describe(struct report *report, const struct block *block, const struct bad_row *about, struct buf *text)
{
	const char *counted = block->text.ptr;
	size_t line = lines_above(report, block);
	describe(text, block, about, &counted, &line);
	add_hints(text, about->hint, NULL);
}

void report_note(struct report *report, const struct block *block, const struct bad_row *about)
{
	struct buf text = { 0 };
	report_describe(report, block, about, &text);
	note("%s", buf_string(&text));
	buf_free(&text);
}

static int by_place(const void *a, const void *b)
{
	return COMPARE(((const struct bad_row *)a)->line.ptr, ((const struct bad_row *)b)->line.ptr);
}

static void flush_rejected(struct report *report)
{
	if (report->rejected.len > 0 && !write_all(report->reject_fd, buf_span(&report->rejected)))
		fail_to_reject(report);
	report->rejected.len = 0;
}

/* A line that ended in CRLF does so again, though the LF may be in the next block. */
static void add_rejected(struct report *report, struct span line)
{
	buf_add(&report->rejected, line);
	buf_add(&report->rejected, *span_end(line) == '\r' ? SPAN("\r\n") : SPAN("\n"));
}

/* The bad rows are in order. */
static void excuse_growing_line(const struct block *block, struct worker *worker)
{
	const struct bad_row *const last = &worker->bad.at[worker->bad.count - 1];
	if (!block->last_line_may_grow || last->severity != BAD_ROW ||
	    span_end(last->line) + 1 != span_end(block->text) || memchr(last->line.ptr, '\n', last->line.len))
		return;
	note("%s: " GROWING_LINE_NOTE, block->file, show(last->line).text);
	worker->bad.count--;
}

void report_bad_rows(struct report *report, const struct block *block, struct worker *worker)
{
	if (worker->bad.count == 0)
		return;
	qsort(worker->bad.at, worker->bad.count, sizeof *worker->bad.at, by_place);
	excuse_growing_line(block, worker);
	const bool skips = report->settings->skip_bad;
	struct buf text = { 0 };
	const char *counted = block->text.ptr;
	size_t line = lines_above(report, block);
	for (const struct bad_row *bad = worker->bad.at; bad < worker->bad.at + worker->bad.count; bad++) {
		const bool ends_run = bad->severity != BAD_ROW || !(skips || outlasts_bad_rows(report->settings));
		if (ends_run || !skips || report->bad_rows == 0) {
			describe(&text, block, bad, &counted, &line);
			add_hints(&text, bad->hint,
			          ends_run && bad->severity == BAD_ROW ? "--skip-bad leaves such rows out" : NULL);
		}
		if (ends_run) {
			flush_rejected(report);
			fail(bad->severity == BAD_USAGE ? EXIT_USAGE : EXIT_DATA, "%s", buf_string(&text));
		}
		if (!skips)
			note_with_text(bad->line, "%s; left out:", buf_string(&text));
		if (report->bad_rows++ == 0)
			buf_add(&report->first_bad, buf_span(&text));
		if (report->reject_fd >= 0)
			add_rejected(report, bad->line);
	}
	flush_rejected(report);
	buf_free(&text);
	worker_forget_bad(worker);
}

void report_late_names(struct report *report, const struct block *block, const struct keymap *names)
{
	enum { NOTES_MAX = 20 };
	for (size_t i = 0; i < names->keys.count && report->late_names.keys.count < NOTES_MAX; i++) {
		const size_t known = report->late_names.keys.count;
		if (keymap_add(&report->late_names, names->keys.at[i]) == known)
			note("%s: \"%s\" first appears after the columns were fixed, and is left out%s (-c names the "
			     "columns)",
			     block->file, show(names->keys.at[i]).text,
			     known + 1 == NOTES_MAX ? ", as may be others" : "");
	}
}

void report_end_block(struct report *report, const struct block *block, size_t lines, uint64_t good_rows)
{
	report->lines_before += lines;
	report->good_rows += good_rows;
	report->bytes_read += (uint64_t)block->progress;
	if (!report->shows_progress || monotonic_now() < report->next_progress)
		return;
	report->next_progress = monotonic_now() + SECOND / 5;
	char text[96];
	(void)snprintf(text, sizeof text, "%s: %" PRIu64 "%% of %" PRIu64 " MB", tool_name,
	               MIN(report->bytes_read * 100 / report->total_bytes, 100), report->total_bytes / 1000000);
	status_line(text);
}

enum exit_status report_close(struct report *report)
{
	status_line(NULL);
	forget_uncounted(report);
	const bool skips = report->settings->skip_bad;
	if (report->reject_fd >= 0 && close(report->reject_fd) != 0 && errno != EINTR)
		fail_to_reject(report);
	const bool is_all_bad = report->bad_rows > 0 && report->good_rows == 0 && !report->has_earlier_rows;
	if (is_all_bad && (skips || report->settings->state_path))
		fail(EXIT_DATA, "every row is bad (%" PRIu64 "); the first: %s", report->bad_rows,
		     buf_string(&report->first_bad));
	if (skips && report->bad_rows > 0)
		note("left out %" PRIu64 " bad row%s; the first: %s", report->bad_rows,
		     report->bad_rows == 1 ? "" : "s", buf_string(&report->first_bad));
	buf_free(&report->first_bad);
	buf_free(&report->rejected);
	keymap_free(&report->late_names);
	return report->bad_rows > 0 && !skips ? EXIT_DATA : EXIT_OK;
}

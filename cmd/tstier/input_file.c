#include "input_file.h"

#include "base/io.h"
#include "base/platform.h"
#include "bins.h"

#include "input/parser.h"
#include "input/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 128 << 10, LINE_HEAD_BYTES = 4096 };

static _Noreturn void fail_to_read(const struct input_file *input_file)
{
	fail(EXIT_DATA, "%s: %s", input_file->name.text, strerror(errno));
}

void input_file_fail_truncated(const struct input_file *input_file)
{
	fail(EXIT_DATA, "%s: the file was truncated while it was being read", input_file->name.text);
}

bool input_file_is_standard_input(const struct input_file *input_file)
{
	return strcmp(input_file->path, "-") == 0;
}

void input_file_copy_stream(struct input_file *input_file, const struct store *store)
{
	const bool is_standard_input = input_file_is_standard_input(input_file);
	input_file->name = show_name(is_standard_input ? "standard input" : input_file->path);
	struct stat status;
	const bool is_at_start = !is_standard_input || lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
	if ((is_standard_input ? fstat(STDIN_FILENO, &status) : stat(input_file->path, &status)) == 0 &&
	    S_ISREG(status.st_mode) && is_at_start)
		return;
	const int from = is_standard_input ? STDIN_FILENO : open(input_file->path, O_RDONLY);
	if (from < 0)
		fail_to_read(input_file);
	platform_widen_pipe(from, PIPE_BYTES);
	input_file->fd = store_scratch_file(store);
	input_file->is_copied = true;
	char *const portion = buf_reserve(&input_file->window, WINDOW_BYTES);
	for (ssize_t got; (got = read_some(from, portion, WINDOW_BYTES)) != 0; input_file->size += got) {
		if (got < 0)
			fail_to_read(input_file);
		if (!write_all(input_file->fd, (struct span){ portion, (size_t)got }))
			store_fail(store, "scratch");
	}
	if (!is_standard_input)
		(void)close(from);
}

struct span input_file_bytes(struct input_file *input_file, off_t offset, size_t least)
{
	const off_t needed_end = MIN(offset + (off_t)least, input_file->size);
	if (offset < input_file->window_start ||
	    needed_end > input_file->window_start + (off_t)input_file->window.len) {
		const size_t len = (size_t)MIN(input_file->size - offset, WINDOW_BYTES);
		input_file->window.len = 0;
		const ssize_t got = read_at(input_file->fd, buf_reserve(&input_file->window, len), len, offset);
		if (got < 0)
			fail_to_read(input_file);
		if ((size_t)got < len)
			input_file_fail_truncated(input_file);
		input_file->window.len = len;
		input_file->window_start = offset;
	}
	return span_after(buf_span(&input_file->window), (size_t)(offset - input_file->window_start));
}

off_t input_file_line_start(struct input_file *input_file, off_t offset)
{
	for (off_t end = offset, start; end > 0; end = start) {
		/* At fixed places, so that going back line by line seldom moves the window. */
		start = end - 1 - (end - 1) % (WINDOW_BYTES / 2);
		const size_t len = (size_t)(end - start);
		const size_t whole =
		        through_last_line_end((struct span){ input_file_bytes(input_file, start, len).ptr, len });
		if (whole > 0)
			return start + (off_t)whole;
	}
	return 0;
}

/* A NUL within the first line means gzip or the like, which the run refuses, and which waiting would not mend. */
static bool is_text(struct input_file *input_file)
{
	off_t start = 0;
	const struct span head = input_file_line_head(input_file, &start);
	return !memchr(head.ptr, '\0', head.len);
}

void input_file_open(struct input_file *input_file, duration delay)
{
	struct stat status;
	if (!input_file->is_copied) {
		input_file->fd =
		        input_file_is_standard_input(input_file) ? dup(STDIN_FILENO) : open(input_file->path, O_RDONLY);
		if (input_file->fd < 0 || fstat(input_file->fd, &status) != 0)
			fail_to_read(input_file);
		input_file->size = status.st_size;
		const bool is_fresh = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec > instant_now() - delay;
		const off_t whole = is_fresh ? input_file_line_start(input_file, input_file->size) : input_file->size;
		input_file->size = whole > 0 || is_text(input_file) ? whole : input_file->size;
		input_file->window.len = 0;
		if (input_file->size < status.st_size)
			note("%s: its last line is unfinished, and waits for the next put", input_file->name.text);
	}
	const struct span start = input_file_bytes(input_file, 0, WINDOW_BYTES);
	input_file->line_end = !memchr(start.ptr, '\n', start.len) && memchr(start.ptr, '\r', start.len) ? '\r' : '\n';
}

void input_file_close(struct input_file *input_file)
{
	(void)close(input_file->fd);
	buf_free(&input_file->window);
}

struct run *input_file_rows(struct input_file *input_file, const struct store *store, off_t from, off_t to,
                            enum purpose purpose)
{
	struct run_settings *const settings = &input_file->settings;
	input_file->source = (struct source){ input_file->path, to == 0 ? EMPTY_SPAN : (struct span){ 0 }, to,
		                              input_file->fd, from };
	*settings = *input_file->given;
	settings->input.sources = &input_file->source;
	settings->input.source_count = 1;
	settings->bucket = NO_BUCKET;
	if (!settings->time_names)
		settings->time_names = store->columns.count > 0 ? store->fixed.time : store->given.time;
	settings->skip_bad |= settings->reject_path || purpose == TO_TRY_LENIENTLY;
	if (purpose != TO_STORE)
		settings->reject_path = NULL;
	return run_open(settings);
}

off_t input_file_next_line(struct input_file *input_file, off_t offset)
{
	while (offset < input_file->size) {
		const struct span bytes = input_file_bytes(input_file, offset, 1);
		const char *const end = memchr(bytes.ptr, input_file->line_end, bytes.len);
		if (end)
			return offset + (end - bytes.ptr) + 1;
		offset += (off_t)bytes.len;
	}
	return input_file->size + 1;
}

struct span line_head(struct span text)
{
	text.len = MIN(text.len, LINE_HEAD_BYTES);
	for (const char *ends = "\n\r"; *ends; ends++) {
		const char *const end = memchr(text.ptr, *ends, text.len);
		text = end ? span_between(text.ptr, end) : text;
	}
	return text;
}

struct span input_file_line_head(struct input_file *input_file, off_t *offset)
{
	for (;;) {
		const struct span bytes = input_file_bytes(input_file, *offset, LINE_HEAD_BYTES),
		                  clean = without_bom_or_nul(bytes);
		if (clean.len == bytes.len)
			return line_head(bytes);
		*offset += (off_t)(bytes.len - clean.len);
	}
}

static bool is_within_line(struct input_file *input_file, off_t offset)
{
	const char *const around = input_file_bytes(input_file, offset - 1, 2).ptr;
	return !is_line_end(around[0]) && !is_line_end(around[1]);
}

static struct span next_filled_line(struct input_file *input_file, off_t offset)
{
	for (; offset < input_file->size; offset = input_file_next_line(input_file, offset)) {
		const struct span line = input_file_line_head(input_file, &offset);
		if (!is_blank(line, ' '))
			return line;
	}
	return EMPTY_SPAN;
}

/* For a format whose rows may have several lines. */
static off_t record_start(struct input_file *input_file, struct framer *framer, off_t offset)
{
	const struct format *const format = framer->settings->format;
	const struct span next = next_filled_line(input_file, offset);
	const bool goes_on = next.len > 0 && !format->starts_record(framer, next);
	if (!goes_on && !is_within_line(input_file, offset))
		return offset;
	for (off_t start = offset; start > 0;) {
		off_t text_start = start = input_file_line_start(input_file, start - 1);
		struct span line = input_file_line_head(input_file, &text_start);
		line.len = MIN(line.len, (size_t)MAX(offset - text_start, 0));
		if (line.len > 0 && format->starts_record(framer, line))
			return start;
	}
	return offset;
}

off_t input_file_row_start(struct input_file *input_file, off_t offset)
{
	const struct input_options *const input = &input_file->given->input;
	const struct format *const format = input->settings.format;
	if (!format->starts_record)
		return is_within_line(input_file, offset) ? input_file_line_start(input_file, offset) : offset;
	struct schema table = { .form = input->form };
	struct framer framer = { .settings = &input->settings,
		                 .schema = &table,
		                 .own = allocate(1, format->framer_size) };
	const off_t start = record_start(input_file, &framer, offset);
	format->release_framer(framer.own);
	free(framer.own);
	return start;
}

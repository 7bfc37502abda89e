#include "input_file.h"

#include "base/io.h"
#include "base/platform.h"
#include "bins.h"
#include "cli/cli.h"
#include "input/parser.h"
#include "input/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 128 << 10, LINE_HEAD_BYTES = 4096 };

static _Noreturn void fail_to_read(const struct offer *offer)
{
	fail(EXIT_DATA, "%s: %s", offer->name.text, strerror(errno));
}

void offer_fail_truncated(const struct offer *offer)
{
	fail(EXIT_DATA, "%s: the file was truncated while it was being read", offer->name.text);
}

bool offer_is_standard_input(const struct offer *offer)
{
	return strcmp(offer->path, "-") == 0;
}

void offer_copy_stream(struct offer *offer, const struct store *store)
{
	const bool is_standard_input = offer_is_standard_input(offer);
	offer->name = show_name(is_standard_input ? "standard input" : offer->path);
	struct stat status;
	const bool is_at_start = !is_standard_input || lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
	if ((is_standard_input ? fstat(STDIN_FILENO, &status) : stat(offer->path, &status)) == 0 &&
	    S_ISREG(status.st_mode) && is_at_start)
		return;
	const int from = is_standard_input ? STDIN_FILENO : open(offer->path, O_RDONLY);
	if (from < 0)
		fail_to_read(offer);
	platform_widen_pipe(from, PIPE_BYTES);
	offer->fd = store_scratch_file(store);
	offer->is_copied = true;
	char *const portion = buf_reserve(&offer->window, WINDOW_BYTES);
	for (ssize_t got; (got = read_some(from, portion, WINDOW_BYTES)) != 0; offer->size += got) {
		if (got < 0)
			fail_to_read(offer);
		if (!write_all(offer->fd, (struct span){ portion, (size_t)got }))
			store_fail(store, "scratch");
	}
	if (!is_standard_input)
		(void)close(from);
}

struct span offer_bytes(struct offer *offer, off_t offset, size_t least)
{
	const off_t needed_end = MIN(offset + (off_t)least, offer->size);
	if (offset < offer->window_start || needed_end > offer->window_start + (off_t)offer->window.len) {
		const size_t len = (size_t)MIN(offer->size - offset, WINDOW_BYTES);
		offer->window.len = 0;
		const ssize_t got = read_at(offer->fd, buf_reserve(&offer->window, len), len, offset);
		if (got < 0)
			fail_to_read(offer);
		if ((size_t)got < len)
			offer_fail_truncated(offer);
		offer->window.len = len;
		offer->window_start = offset;
	}
	return span_after(buf_span(&offer->window), (size_t)(offset - offer->window_start));
}

off_t offer_line_start(struct offer *offer, off_t offset)
{
	for (off_t end = offset, start; end > 0; end = start) {
		/* At fixed places, so that going back line by line seldom moves the window. */
		start = end - 1 - (end - 1) % (WINDOW_BYTES / 2);
		const size_t len = (size_t)(end - start);
		const size_t whole = through_last_line_end((struct span){ offer_bytes(offer, start, len).ptr, len });
		if (whole > 0)
			return start + (off_t)whole;
	}
	return 0;
}

/* A NUL within the first line means gzip or the like, which the run refuses, and which waiting would not mend. */
static bool is_text(struct offer *offer)
{
	off_t start = 0;
	const struct span head = offer_line_head(offer, &start);
	return !memchr(head.ptr, '\0', head.len);
}

void offer_open(struct offer *offer, duration delay)
{
	struct stat status;
	if (!offer->is_copied) {
		offer->fd = offer_is_standard_input(offer) ? dup(STDIN_FILENO) : open(offer->path, O_RDONLY);
		if (offer->fd < 0 || fstat(offer->fd, &status) != 0)
			fail_to_read(offer);
		offer->size = status.st_size;
		const bool is_fresh = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec > instant_now() - delay;
		const off_t whole = is_fresh ? offer_line_start(offer, offer->size) : offer->size;
		offer->size = whole > 0 || is_text(offer) ? whole : offer->size;
		offer->window.len = 0;
		if (offer->size < status.st_size)
			note("%s: its last line is unfinished, and waits for the next put", offer->name.text);
	}
	const struct span start = offer_bytes(offer, 0, WINDOW_BYTES);
	offer->line_end = !memchr(start.ptr, '\n', start.len) && memchr(start.ptr, '\r', start.len) ? '\r' : '\n';
}

void offer_close(struct offer *offer)
{
	(void)close(offer->fd);
	buf_free(&offer->window);
}

struct run *offer_rows(struct offer *offer, const struct store *store, off_t from, off_t to, enum purpose purpose)
{
	struct run_settings *const settings = &offer->settings;
	offer->source = (struct source){ offer->path, to == 0 ? EMPTY_SPAN : (struct span){ 0 }, to, offer->fd, from };
	*settings = call.settings;
	settings->input.sources = &offer->source;
	settings->input.source_count = 1;
	settings->bucket = NO_BUCKET;
	if (!settings->time_names)
		settings->time_names = store->columns.count > 0 ? store->fixed.time : store->given.time;
	settings->skip_bad |= settings->reject_path || purpose == TO_TRY_LENIENTLY;
	if (purpose != TO_STORE)
		settings->reject_path = NULL;
	return run_open(settings);
}

off_t offer_next_line(struct offer *offer, off_t offset)
{
	while (offset < offer->size) {
		const struct span bytes = offer_bytes(offer, offset, 1);
		const char *const end = memchr(bytes.ptr, offer->line_end, bytes.len);
		if (end)
			return offset + (end - bytes.ptr) + 1;
		offset += (off_t)bytes.len;
	}
	return offer->size + 1;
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

struct span offer_line_head(struct offer *offer, off_t *offset)
{
	for (;;) {
		const struct span bytes = offer_bytes(offer, *offset, LINE_HEAD_BYTES), clean = without_debris(bytes);
		if (clean.len == bytes.len)
			return line_head(bytes);
		*offset += (off_t)(bytes.len - clean.len);
	}
}

static bool is_within_line(struct offer *offer, off_t offset)
{
	const char *const around = offer_bytes(offer, offset - 1, 2).ptr;
	return !is_line_end(around[0]) && !is_line_end(around[1]);
}

static struct span next_filled_line(struct offer *offer, off_t offset)
{
	for (; offset < offer->size; offset = offer_next_line(offer, offset)) {
		const struct span line = offer_line_head(offer, &offset);
		if (!is_blank(line, ' '))
			return line;
	}
	return EMPTY_SPAN;
}

/* For a format whose rows may have several lines. */
static off_t record_start(struct offer *offer, struct framer *framer, off_t offset)
{
	const struct format *const format = framer->settings->format;
	const struct span next = next_filled_line(offer, offset);
	const bool goes_on = next.len > 0 && !format->starts_record(framer, next);
	if (!goes_on && !is_within_line(offer, offset))
		return offset;
	for (off_t start = offset; start > 0;) {
		off_t text_start = start = offer_line_start(offer, start - 1);
		struct span line = offer_line_head(offer, &text_start);
		line.len = MIN(line.len, (size_t)MAX(offset - text_start, 0));
		if (line.len > 0 && format->starts_record(framer, line))
			return start;
	}
	return offset;
}

off_t offer_row_start(struct offer *offer, off_t offset)
{
	const struct input_call *const input = &call.settings.input;
	const struct format *const format = input->settings.format;
	if (!format->starts_record)
		return is_within_line(offer, offset) ? offer_line_start(offer, offset) : offset;
	struct table table = { .form = input->form };
	struct framer framer = { .settings = &input->settings,
		                 .table = &table,
		                 .own = allocate(1, format->framer_size) };
	const off_t start = record_start(offer, &framer, offset);
	format->release_framer(framer.own);
	free(framer.own);
	return start;
}

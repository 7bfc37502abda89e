#include "offer.h"

#include "base/io.h"
#include "base/platform.h"
#include "table/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 128 << 10, LINE_HEAD_BYTES = 4096 };

static _Noreturn void fail_to_read(const struct offer *offer)
{
	fail(EXIT_DATA, "%s: %s", offer->name.text, strerror(errno));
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
			fail(EXIT_DATA, "%s: the file was truncated while it was being read", offer->name.text);
		offer->window.len = len;
		offer->window_start = offset;
	}
	return span_after(buf_span(&offer->window), (size_t)(offset - offer->window_start));
}

static off_t through_whole_lines(struct offer *offer)
{
	for (off_t end = offer->size, start; end > 0; end = start) {
		start = MAX(end - WINDOW_BYTES, 0);
		const size_t len = (size_t)(end - start);
		const size_t whole = through_last_line_end((struct span){ offer_bytes(offer, start, len).ptr, len });
		if (whole > 0)
			return start + (off_t)whole;
	}
	return 0;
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
		offer->size = is_fresh ? through_whole_lines(offer) : offer->size;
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

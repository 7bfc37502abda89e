#include "input/input_file.h"

#include "base/fail.h"
#include "base/io.h"
#include "base/lines.h"
#include "base/platform.h"
#include "base/temp_file.h"
#include "input/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { WINDOW_BYTES = 128 << 10, LOOK_BACK_BYTES = 4096 };

static _Noreturn void fail_to_read(const struct input_file *file)
{
	fail(EXIT_DATA, "%s: %s", file->name.text, strerror(errno));
}

static _Noreturn void fail_to_copy(const struct input_file *file)
{
	const char *const cause = strerror(errno);
	fail(EXIT_DATA, "%s/ has no room for a copy of %s: %s", show_name(file->temp_folder).text, file->name.text,
	     cause);
}

void input_file_fail_truncated(const struct input_file *file)
{
	fail(EXIT_DATA, "%s: the file was truncated while it was being read", file->name.text);
}

bool input_is_stream(const char *path)
{
	struct stat status;
	if (!source_stat(&(struct source){ .path = path }, &status))
		return false;
	return !S_ISREG(status.st_mode) || (names_standard_input(path) && lseek(STDIN_FILENO, 0, SEEK_CUR) != 0);
}

/* Makes a temporary file with the text of `from` the file's own, and closes `from`. */
static void copy_text(struct input_file *file, struct source_file *from)
{
	errno = from->open_error;
	if (from->open_error)
		fail_to_read(file);
	file->fd = temp_file_open(file->temp_folder);
	if (file->fd < 0)
		fail_to_copy(file);
	file->is_copy = true;
	file->size = 0;
	file->window.len = 0;
	char *const portion = buf_reserve(&file->window, WINDOW_BYTES);
	const struct stream_wait wait = { .timeout = NO_TIMEOUT, .end_fd = -1, .decompressors = 1 };
	for (;;) {
		const struct read_result read = stream_read(from, portion, WINDOW_BYTES, wait);
		if (read.error)
			fail(EXIT_DATA, "%s: %s", file->name.text, read.error);
		if (read.warning)
			note("%s: %s", file->name.text, read.warning);
		if (read.len == 0)
			break;
		if (!write_all(file->fd, (struct span){ portion, read.len }))
			fail_to_copy(file);
		file->size += (off_t)read.len;
	}
	source_close(from);
}

static void copy_stream(struct input_file *file)
{
	const struct source source = { .path = file->path };
	struct source_file from = source_open(&source, false);
	if (from.is_seekable)
		(void)lseek(from.fd, from.next_offset, SEEK_SET);
	copy_text(file, &from);
}

void input_file_open(struct input_file *file, const char *path, const char *temp_folder)
{
	*file = (struct input_file){ .path = path, .temp_folder = temp_folder, .modified = NO_TIME };
	file->name = show_name(names_standard_input(path) ? "standard input" : path);
	if (input_is_stream(path)) {
		copy_stream(file);
		return;
	}
	struct stat status;
	file->fd = names_standard_input(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0 || fstat(file->fd, &status) != 0)
		fail_to_read(file);
	file->size = status.st_size;
	file->inode = status.st_ino;
	file->modified = instant_of(platform_modified(&status));
}

void input_file_close(struct input_file *file)
{
	(void)close(file->fd);
	buf_free(&file->window);
}

bool input_file_decompress(struct input_file *file)
{
	const struct source source = input_file_source(file, file->size);
	struct source_file from = source_open(&source, false);
	if (!from.program)
		return false;
	copy_text(file, &from);
	(void)close(source.fd);
	return true;
}

struct source input_file_source(const struct input_file *file, off_t end)
{
	if (end == 0)
		return (struct source){ .path = file->path, .text = EMPTY_SPAN };
	return (struct source){ .path = file->path, .size = end, .fd = file->fd };
}

struct span input_file_read(struct input_file *file, off_t offset, size_t len)
{
	file->window.len = 0;
	const ssize_t got = read_at(file->fd, buf_reserve(&file->window, len), len, offset);
	if (got < 0)
		fail_to_read(file);
	if ((size_t)got < len)
		input_file_fail_truncated(file);
	file->window.len = len;
	file->window_start = offset;
	return buf_span(&file->window);
}

static bool is_in_window(const struct input_file *file, off_t start, off_t end)
{
	return start >= file->window_start && end <= file->window_start + (off_t)file->window.len;
}

struct span input_file_from(struct input_file *file, off_t offset, size_t least)
{
	if (!is_in_window(file, offset, MIN(offset + (off_t)least, file->size)))
		input_file_read(file, offset, (size_t)MIN(file->size - offset, WINDOW_BYTES));
	return span_after(buf_span(&file->window), (size_t)(offset - file->window_start));
}

off_t input_file_line_start(struct input_file *file, off_t offset)
{
	for (off_t end = offset; end > 0; end = file->window_start) {
		if (!is_in_window(file, end - 1, end))
			input_file_read(file, MAX(end - LOOK_BACK_BYTES, 0), (size_t)MIN(end, LOOK_BACK_BYTES));
		const size_t whole =
		        through_last_line_end((struct span){ file->window.ptr, (size_t)(end - file->window_start) });
		if (whole > 0)
			return file->window_start + (off_t)whole;
	}
	return 0;
}

off_t input_file_next_line(struct input_file *file, off_t offset)
{
	while (offset < file->size) {
		const struct span bytes = input_file_from(file, offset, 1);
		size_t len = 0;
		while (len < bytes.len && !is_line_end(bytes.ptr[len]))
			len++;
		offset += (off_t)len;
		if (len < bytes.len)
			return offset + (span_starts(input_file_from(file, offset, 2), SPAN("\r\n")) ? 2 : 1);
	}
	return file->size;
}

uint64_t input_file_count_lines(struct input_file *file, off_t start, off_t end)
{
	uint64_t count = 0;
	bool is_after_cr = start > 0 && start < end && input_file_from(file, start - 1, 1).ptr[0] == '\r';
	while (start < end) {
		struct span bytes = input_file_from(file, start, 1);
		bytes.len = MIN(bytes.len, (size_t)(end - start));
		count += count_line_ends(bytes) - (is_after_cr && bytes.ptr[0] == '\n');
		is_after_cr = span_end(bytes)[-1] == '\r';
		start += (off_t)bytes.len;
	}
	return count;
}

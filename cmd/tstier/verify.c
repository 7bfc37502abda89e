/* Reading listed files to their ends, to compare them with their sizes and checksums. */
#include "files.h"

#include "base/io.h"
#include "base/lines.h"
#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PORTION_BYTES = 128 << 10 };

/* A file to read to its end, on any thread, and what came of that. */
struct inspection {
	const struct file *file;
	struct file_name name;
	int folder_fd, error;
	struct buf *kept; /* for its bytes, or NULL */
	struct checksum checksum;
};

static void inspect(void *inspections, size_t index, size_t thread)
{
	(void)thread;
	struct inspection *const inspection = (struct inspection *)inspections + index;
	struct buf portion = { 0 }, *const to = inspection->kept ? inspection->kept : &portion;
	const int fd = openat(inspection->folder_fd, inspection->name.text, O_RDONLY | O_NONBLOCK);
	ssize_t got = fd < 0 ? -1 : PORTION_BYTES;
	while (got == PORTION_BYTES && inspection->checksum.bytes <= inspection->file->bytes) {
		char *const at = buf_reserve(to, PORTION_BYTES);
		got = read_at(fd, at, PORTION_BYTES, (off_t)inspection->checksum.bytes);
		checksum_add(&inspection->checksum, (struct span){ at, (size_t)MAX(got, 0) });
		to->len += inspection->kept ? (size_t)MAX(got, 0) : 0;
	}
	inspection->error = got < 0 ? errno : 0;
	if (fd >= 0)
		(void)close(fd);
	buf_free(&portion);
}

static const char *damage_found(const struct inspection *inspection)
{
	if (inspection->error)
		return strerror(inspection->error);
	if (inspection->checksum.bytes != inspection->file->bytes)
		return "its size has changed";
	return checksum_value(&inspection->checksum) != inspection->file->checksum ? "its checksum does not match"
	                                                                           : NULL;
}

const char *file_damage(const struct store *store, const struct folder *folder, const struct file *file)
{
	struct inspection inspection = { file, file_name(folder, file), .folder_fd = store->fd };
	inspect(&inspection, 0, 0);
	errno = inspection.error;
	if (errno != 0 && errno != ENOENT && errno != EIO)
		store_fail(store, inspection.name.text);
	return damage_found(&inspection);
}

static bool passes(const struct store *store, const struct inspection *inspection, bool must)
{
	const char *const damage = damage_found(inspection);
	if (!damage)
		return true;
	struct buf text = { 0 };
	buf_printf(&text, "%s/%s is %s: %s " REPAIR_HINT, show_name(store->path).text, inspection->name.text,
	           inspection->error ? "unreadable" : "damaged", damage);
	if (must)
		fail(EXIT_DATA, "%s", buf_string(&text));
	note("%s", buf_string(&text));
	buf_free(&text);
	return false;
}

static bool verify(const struct store *store, struct folder *folder, size_t first, size_t end, struct window range,
                   bool must)
{
	enum { BYTES_WORTH_THREADS = 1 << 20 };
	LIST(struct inspection) inspections = { 0 };
	uint64_t bytes = 0;
	for (size_t i = first; i < end; i++) {
		const struct file *const file = &folder->files.at[i];
		if (file->is_verified || window_is_empty(window_overlap(file->range, range)))
			continue;
		LIST_ADD(inspections, (struct inspection){ file, file_name(folder, file), .folder_fd = store->fd });
		bytes += file->bytes;
	}
	parallel_for(bytes < BYTES_WORTH_THREADS ? 1 : store->threads, inspections.count, inspect, inspections.at);
	bool all_pass = true;
	for (size_t i = 0; i < inspections.count; i++) {
		struct file *const file = &folder->files.at[inspections.at[i].file - folder->files.at];
		file->is_verified = passes(store, &inspections.at[i], must);
		all_pass &= file->is_verified;
	}
	free(inspections.at);
	return all_pass;
}

bool files_verify(const struct store *store, struct folder *folder, size_t first, size_t end)
{
	return verify(store, folder, first, end, ALL_TIME, false);
}

bool folder_verify(const struct store *store, struct folder *folder, struct window range)
{
	return verify(store, folder, 0, folder->files.count, range, false);
}

void files_require(const struct store *store, struct folder *folder, size_t first, size_t end, struct window range)
{
	verify(store, folder, first, end, range, true);
}

void file_read(const struct store *store, const struct folder *folder, const struct file *file, struct buf *lines)
{
	struct buf text = { 0 };
	struct inspection inspection = { file, file_name(folder, file), .folder_fd = store->fd, .kept = &text };
	inspect(&inspection, 0, 0);
	passes(store, &inspection, true);
	const field_list columns = folder_columns(store, folder->contents);
	struct span rest = buf_span(&text), line = EMPTY_SPAN;
	if (folder->contents != HOLDS_LINES)
		next_line(&rest, &line);
	const size_t width = span_count(line, '\t') + 1;
	while (width < columns.count && next_line(&rest, &line)) {
		buf_add(lines, line);
		padding_write(&columns, width, lines);
		buf_add_byte(lines, '\n');
	}
	buf_add(lines, rest);
	free(columns.at);
	buf_free(&text);
}

bool file_describe(const struct store *store, const struct folder *folder, struct file *file)
{
	enum { BYTES_MAX = 48 << 20 }; /* more than a put writes to one file */
	struct buf text = { 0 }, header = { 0 };
	file->bytes = BYTES_MAX;
	struct inspection inspection = { file, file_name(folder, file), .folder_fd = store->fd, .kept = &text };
	inspect(&inspection, 0, 0);
	const field_list columns = folder_columns(store, folder->contents);
	header_write(&columns, &header);
	const uint64_t lines = count_line_ends(buf_span(&text));
	file->is_verified = !inspection.error && lines > 0 && text.len <= BYTES_MAX && text.ptr[text.len - 1] == '\n' &&
	                    span_starts(buf_span(&text), buf_span(&header)) &&
	                    span_count(buf_span(&text), '\t') == lines * (columns.count - 1);
	file->rows = lines - 1;
	file->bytes = text.len;
	file->checksum = checksum_value(&inspection.checksum);
	free(columns.at);
	buf_free(&header);
	buf_free(&text);
	return file->is_verified;
}

#include "files.h"

#include "base/io.h"
#include "base/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PORTION_BYTES = 128 << 10 };

field_list folder_columns(const struct store *store, enum contents contents)
{
	field_list columns = { 0 };
	for (size_t i = 0; contents == HOLDS_ROWS && i < store->columns.count; i++)
		if (store->columns.at[i].role != ROLE_JOINED)
			LIST_ADD(columns, store->columns.at[i]);
	if (contents != HOLDS_BINS)
		return columns;
	size_t i = 0;
	for (; i < store->binned.count && store->binned.at[i].role == ROLE_KEY; i++)
		LIST_ADD(columns, store->binned.at[i]);
	LIST_ADD(columns, (struct field){ "bucket", TYPE_TIME, ROLE_TIME });
	LIST_ADD(columns, (struct field){ "resolution", TYPE_TEXT, ROLE_VALUE });
	for (; i < store->binned.count; i++)
		LIST_ADD(columns, store->binned.at[i]);
	return columns;
}

void header_write(const field_list *columns, struct buf *line)
{
	for (size_t i = 0; i < columns->count; i++) {
		buf_add(line, span_of(columns->at[i].name));
		buf_add_byte(line, i + 1 < columns->count ? '\t' : '\n');
	}
}

void padding_write(const field_list *columns, size_t width, struct buf *line)
{
	for (size_t i = width; i < columns->count; i++)
		buf_add(line, columns->at[i].role == ROLE_COUNT ? SPAN("\t0") : SPAN("\t"));
}

struct file_writer file_writer_start(struct store *store, struct folder *folder, struct window range,
                                     const char *source)
{
	struct file_writer writer = { .store = store, .folder = folder };
	writer.file = (struct file){
		.serial = store_new_serial(store), .range = range, .source = source, .is_verified = true
	};
	const field_list columns = folder_columns(store, folder->contents);
	header_write(&columns, &writer.unwritten);
	free(columns.at);
	return writer;
}

static void write_out(struct file_writer *writer, struct span bytes)
{
	const struct store *const store = writer->store;
	const struct file_name name = file_name(writer->folder, &writer->file);
	const int flags = O_WRONLY | (writer->checksum.bytes == 0 ? O_CREAT | O_EXCL : O_APPEND);
	int fd = openat(store->fd, name.text, flags, 0666);
	if (fd < 0 && errno == ENOENT && mkdirat(store->fd, writer->folder->name, 0777) == 0)
		fd = openat(store->fd, name.text, flags, 0666);
	if (fd < 0 || !write_all(fd, bytes) || close(fd) != 0)
		store_fail(store, name.text);
	checksum_add(&writer->checksum, bytes);
}

void file_writer_flush(struct file_writer *writer)
{
	if (writer->unwritten.len > 0)
		write_out(writer, buf_span(&writer->unwritten));
	buf_free(&writer->unwritten);
}

void file_writer_add(struct file_writer *writer, struct span lines)
{
	writer->file.rows += count_line_ends(lines);
	if (lines.len >= PORTION_BYTES) {
		file_writer_flush(writer);
		write_out(writer, lines);
		return;
	}
	buf_add(&writer->unwritten, lines);
	if (writer->unwritten.len >= PORTION_BYTES)
		file_writer_flush(writer);
}

void file_writer_add_line(struct file_writer *writer, struct span line)
{
	buf_add(&writer->unwritten, line);
	file_writer_add(writer, SPAN("\n"));
}

uint64_t file_writer_bytes(const struct file_writer *writer)
{
	return writer->checksum.bytes + writer->unwritten.len;
}

void file_writer_finish(struct file_writer *writer, size_t index, size_t replaced)
{
	folder_remove(writer->folder, index, replaced);
	if (writer->file.rows == 0) {
		buf_free(&writer->unwritten);
		return;
	}
	file_writer_flush(writer);
	writer->file.bytes = writer->checksum.bytes;
	writer->file.checksum = checksum_value(&writer->checksum);
	folder_insert(writer->folder, index, writer->file);
}

void folder_insert(struct folder *folder, size_t index, struct file file)
{
	LIST_RESERVE(folder->files, 1);
	memmove(folder->files.at + index + 1, folder->files.at + index, (folder->files.count++ - index) * sizeof file);
	folder->files.at[index] = file;
}

void folder_remove(struct folder *folder, size_t index, size_t count)
{
	if (count == 0)
		return;
	folder->files.count -= count;
	memmove(folder->files.at + index, folder->files.at + index + count,
	        (folder->files.count - index) * sizeof(struct file));
}

uint64_t folder_bytes(const struct folder *folder, size_t first, size_t end)
{
	uint64_t bytes = 0;
	for (size_t i = first; i < end; i++)
		bytes += folder->files.at[i].bytes;
	return bytes;
}

uint64_t folder_rows(const struct folder *folder)
{
	uint64_t rows = 0;
	for (size_t i = 0; i < folder->files.count; i++)
		rows += folder->files.at[i].rows;
	return rows;
}

struct window folder_range(const struct folder *folder)
{
	struct window range = { END_OF_TIME, NO_TIME };
	for (size_t i = 0; i < folder->files.count; i++)
		range = window_hull(range, folder->files.at[i].range);
	return range;
}

struct window folder_partition(const struct folder *folder, size_t first, size_t *end)
{
	const struct window days = window_widened(folder->files.at[first].range, DAY);
	for (*end = first + 1; *end < folder->files.count && folder->files.at[*end].range.start < days.end;)
		++*end;
	return days;
}

size_t folder_place_for(const struct folder *folder, const struct file *file)
{
	const struct window day = window_around(file->range.start, DAY);
	size_t end = folder->files.count;
	while (end > 0 && folder->files.at[end - 1].range.start >= day.end)
		end--;
	for (size_t i = end; i > 0 && folder->files.at[i - 1].range.start >= day.start; i--)
		if (strcmp(folder->files.at[i - 1].source, file->source) == 0)
			return i;
	return end;
}

#include "files.h"

#include "base/io.h"
#include "base/lines.h"
#include "base/threads.h"
#include "input/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PORTION_BYTES = 128 << 10 };

static void add_names(struct buf *line, const field_list *fields, bool keys)
{
	for (size_t i = 0; i < fields->count; i++)
		if (fields->at[i].role != ROLE_JOINED && (fields->at[i].role == ROLE_KEY) == keys)
			buf_printf(line, "%s\t", fields->at[i].name);
}

/* In the place of the last tab. */
static void end_line(struct buf *line)
{
	line->len--;
	buf_add_byte(line, '\n');
}

void bins_header(const struct store *store, struct buf *line)
{
	add_names(line, &store->binned, true);
	buf_add(line, SPAN("bucket\tresolution\t"));
	add_names(line, &store->binned, false);
	end_line(line);
}

void segments_header(const struct store *store, const struct segment_list *segments, struct buf *line)
{
	if (segments == &store->tiers.at[0].segments) {
		add_names(line, &store->columns, false);
		end_line(line);
	} else if (segments->is_table) {
		bins_header(store, line);
	}
}

struct segment_writer segment_writer_start(struct store *store, struct segment_list *segments, struct window range)
{
	struct segment_writer writer = { .store = store, .segments = segments };
	writer.file = (struct file){ .serial = store->next_serial++, .range = range, .is_verified = true };
	segments_header(store, segments, &writer.unwritten);
	return writer;
}

static void write_out(struct segment_writer *writer, struct span bytes)
{
	const struct store *const store = writer->store;
	const struct file_name name = file_name(writer->segments, &writer->file);
	if (!writer->segments->has_new_files && mkdirat(store->folder_fd, writer->segments->name, 0777) != 0 &&
	    errno != EEXIST)
		store_fail(store, writer->segments->name);
	writer->segments->has_new_files = true;
	const int fd = openat(store->folder_fd, name.text,
	                      O_WRONLY | (writer->checksum.bytes == 0 ? O_CREAT | O_TRUNC : O_APPEND), 0666);
	if (fd < 0 || !write_all(fd, bytes) || close(fd) != 0)
		store_fail(store, name.text);
	checksum_add(&writer->checksum, bytes);
}

void segment_writer_add(struct segment_writer *writer, struct span lines)
{
	writer->file.rows += count_line_ends(lines);
	const bool is_large = lines.len >= PORTION_BYTES;
	if (!is_large)
		buf_add(&writer->unwritten, lines);
	if (writer->unwritten.len >= (is_large ? 1 : PORTION_BYTES)) {
		write_out(writer, buf_span(&writer->unwritten));
		buf_free(&writer->unwritten);
	}
	if (is_large)
		write_out(writer, lines);
}

uint64_t segment_writer_bytes(const struct segment_writer *writer)
{
	return writer->checksum.bytes + writer->unwritten.len;
}

void segment_writer_finish(struct segment_writer *writer, size_t index, size_t replaced)
{
	struct segment_list *const segments = writer->segments;
	if (writer->file.rows > 0 && writer->unwritten.len > 0)
		write_out(writer, buf_span(&writer->unwritten));
	buf_free(&writer->unwritten);
	segments_remove(segments, index, replaced);
	if (writer->file.rows == 0)
		return;
	writer->file.bytes = writer->checksum.bytes;
	writer->file.checksum = checksum_value(&writer->checksum);
	LIST_RESERVE(segments->files, 1);
	memmove(segments->files.at + index + 1, segments->files.at + index,
	        (segments->files.count++ - index) * sizeof writer->file);
	segments->files.at[index] = writer->file;
}

void segments_remove(struct segment_list *segments, size_t index, size_t count)
{
	if (count == 0)
		return;
	segments->files.count -= count;
	memmove(segments->files.at + index, segments->files.at + index + count,
	        (segments->files.count - index) * sizeof(struct file));
}

uint64_t files_bytes(const struct segment_list *segments, size_t first, size_t end)
{
	uint64_t bytes = 0;
	for (size_t i = first; i < end; i++)
		bytes += segments->files.at[i].bytes;
	return bytes;
}

struct window segments_range(const struct segment_list *segments)
{
	struct window range = { END_OF_TIME, NO_TIME };
	for (size_t i = 0; i < segments->files.count; i++)
		range = window_hull(range, segments->files.at[i].range);
	return range;
}

struct window segments_partition(const struct segment_list *segments, size_t first, size_t *end)
{
	const struct window days = window_widened(segments->files.at[first].range, DAY);
	for (*end = first + 1; *end < segments->files.count && segments->files.at[*end].range.start < days.end;)
		++*end;
	return days;
}

size_t segments_after_day(const struct segment_list *segments, instant time)
{
	const instant midnight = window_around(time, DAY).end;
	size_t index = segments->files.count;
	while (index > 0 && segments->files.at[index - 1].range.start >= midnight)
		index--;
	return index;
}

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

static bool passes(const struct store *store, const struct inspection *inspection, bool must)
{
	const struct file *const file = inspection->file;
	const char *const damage = inspection->error                           ? strerror(inspection->error)
	                           : inspection->checksum.bytes != file->bytes ? "its size has changed"
	                           : checksum_value(&inspection->checksum) != file->checksum
	                                   ? "its checksum does not match"
	                                   : NULL;
	if (!damage)
		return true;
	struct buf text = { 0 };
	buf_printf(&text, "%s/%s is %s: %s (restore it from a backup)", show_name(store->path).text,
	           inspection->name.text, inspection->error ? "unreadable" : "damaged", damage);
	if (must)
		fail(EXIT_DATA, "%s", buf_string(&text));
	note("%s", buf_string(&text));
	buf_free(&text);
	return false;
}

static bool verify(const struct store *store, struct segment_list *segments, size_t first, size_t end,
                   struct window range, bool must)
{
	enum { BYTES_WORTH_THREADS = 1 << 20 };
	LIST(struct inspection) inspections = { 0 };
	uint64_t bytes = 0;
	for (size_t i = first; i < end; i++) {
		const struct file *const file = &segments->files.at[i];
		if (file->is_verified || window_is_empty(window_overlap(file->range, range)))
			continue;
		LIST_ADD(inspections,
		         (struct inspection){ file, file_name(segments, file), .folder_fd = store->folder_fd });
		bytes += file->bytes;
	}
	parallel_for(bytes < BYTES_WORTH_THREADS ? 1 : store->threads, inspections.count, inspect, inspections.at);
	bool all_pass = true;
	for (size_t i = 0; i < inspections.count; i++) {
		struct file *const file = &segments->files.at[inspections.at[i].file - segments->files.at];
		file->is_verified = passes(store, &inspections.at[i], must);
		all_pass &= file->is_verified;
	}
	free(inspections.at);
	return all_pass;
}

bool files_verify(const struct store *store, struct segment_list *segments, size_t first, size_t end)
{
	return verify(store, segments, first, end, ALL_TIME, false);
}

bool segments_verify(const struct store *store, struct segment_list *segments, struct window range)
{
	return verify(store, segments, 0, segments->files.count, range, false);
}

void segments_require(const struct store *store, struct segment_list *segments, struct window range)
{
	verify(store, segments, 0, segments->files.count, range, true);
}

void file_read(const struct store *store, const struct segment_list *segments, const struct file *file,
               struct buf *lines)
{
	const size_t start = lines->len;
	struct inspection inspection = { file, file_name(segments, file), .folder_fd = store->folder_fd,
		                         .kept = lines };
	inspect(&inspection, 0, 0);
	passes(store, &inspection, true);
	struct span rest = span_after(buf_span(lines), start), header;
	if (!segments->is_table || !next_line(&rest, &header))
		return;
	memmove(lines->ptr + start, rest.ptr, rest.len);
	lines->len = start + rest.len;
}

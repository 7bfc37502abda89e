#include "files.h"

#include "base/io.h"
#include "cli/cli.h"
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

void shelf_header(const struct store *store, const struct shelf *shelf, struct buf *line)
{
	if (shelf == &store->tiers.at[0].shelf) {
		add_names(line, &store->columns, false);
		end_line(line);
	} else if (shelf->is_table) {
		bins_header(store, line);
	}
}

struct draft draft_start(struct store *store, struct shelf *shelf, struct window range)
{
	struct draft draft = { .store = store, .shelf = shelf };
	draft.file = (struct file){ .serial = store->next_serial++, .range = range, .is_verified = true };
	shelf_header(store, shelf, &draft.unwritten);
	return draft;
}

static void write_out(struct draft *draft, struct span bytes)
{
	const struct store *const store = draft->store;
	const struct file_name name = file_name(draft->shelf, &draft->file);
	if (!draft->shelf->has_new_files && mkdirat(store->folder_fd, draft->shelf->name, 0777) != 0 && errno != EEXIST)
		store_fail(store, draft->shelf->name);
	draft->shelf->has_new_files = true;
	const int fd = openat(store->folder_fd, name.text,
	                      O_WRONLY | (draft->checksum.bytes == 0 ? O_CREAT | O_TRUNC : O_APPEND), 0666);
	if (fd < 0 || !write_all(fd, bytes) || close(fd) != 0)
		store_fail(store, name.text);
	checksum_add(&draft->checksum, bytes);
}

void draft_add(struct draft *draft, struct span lines)
{
	draft->file.rows += count_line_ends(lines);
	const bool is_large = lines.len >= PORTION_BYTES;
	if (!is_large)
		buf_add(&draft->unwritten, lines);
	if (draft->unwritten.len >= (is_large ? 1 : PORTION_BYTES)) {
		write_out(draft, buf_span(&draft->unwritten));
		buf_free(&draft->unwritten);
	}
	if (is_large)
		write_out(draft, lines);
}

uint64_t draft_bytes(const struct draft *draft)
{
	return draft->checksum.bytes + draft->unwritten.len;
}

void draft_finish(struct draft *draft, size_t index, size_t replaced)
{
	struct shelf *const shelf = draft->shelf;
	if (draft->file.rows > 0 && draft->unwritten.len > 0)
		write_out(draft, buf_span(&draft->unwritten));
	buf_free(&draft->unwritten);
	shelf_remove(shelf, index, replaced);
	if (draft->file.rows == 0)
		return;
	draft->file.bytes = draft->checksum.bytes;
	draft->file.checksum = checksum_value(&draft->checksum);
	LIST_RESERVE(shelf->files, 1);
	memmove(shelf->files.at + index + 1, shelf->files.at + index,
	        (shelf->files.count++ - index) * sizeof draft->file);
	shelf->files.at[index] = draft->file;
}

void shelf_remove(struct shelf *shelf, size_t index, size_t count)
{
	if (count == 0)
		return;
	shelf->files.count -= count;
	memmove(shelf->files.at + index, shelf->files.at + index + count,
	        (shelf->files.count - index) * sizeof(struct file));
}

uint64_t files_bytes(const struct shelf *shelf, size_t first, size_t end)
{
	uint64_t bytes = 0;
	for (size_t i = first; i < end; i++)
		bytes += shelf->files.at[i].bytes;
	return bytes;
}

struct window shelf_range(const struct shelf *shelf)
{
	struct window range = { END_OF_TIME, NO_TIME };
	for (size_t i = 0; i < shelf->files.count; i++)
		range = window_hull(range, shelf->files.at[i].range);
	return range;
}

struct window shelf_partition(const struct shelf *shelf, size_t first, size_t *end)
{
	const struct window days = window_widened(shelf->files.at[first].range, DAY);
	for (*end = first + 1; *end < shelf->files.count && shelf->files.at[*end].range.start < days.end;)
		++*end;
	return days;
}

size_t shelf_after_day(const struct shelf *shelf, instant time)
{
	const instant midnight = window_around(time, DAY).end;
	size_t index = shelf->files.count;
	while (index > 0 && shelf->files.at[index - 1].range.start >= midnight)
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

static bool verify(const struct store *store, struct shelf *shelf, size_t first, size_t end, struct window range,
                   bool must)
{
	enum { BYTES_WORTH_THREADS = 1 << 20 };
	LIST(struct inspection) inspections = { 0 };
	uint64_t bytes = 0;
	for (size_t i = first; i < end; i++) {
		const struct file *const file = &shelf->files.at[i];
		if (file->is_verified || window_is_empty(window_overlap(file->range, range)))
			continue;
		LIST_ADD(inspections,
		         (struct inspection){ file, file_name(shelf, file), .folder_fd = store->folder_fd });
		bytes += file->bytes;
	}
	parallel_for(bytes < BYTES_WORTH_THREADS ? 1 : call.settings.threads, inspections.count, inspect,
	             inspections.at);
	bool all_pass = true;
	for (size_t i = 0; i < inspections.count; i++) {
		struct file *const file = &shelf->files.at[inspections.at[i].file - shelf->files.at];
		file->is_verified = passes(store, &inspections.at[i], must);
		all_pass &= file->is_verified;
	}
	free(inspections.at);
	return all_pass;
}

bool files_verify(const struct store *store, struct shelf *shelf, size_t first, size_t end)
{
	return verify(store, shelf, first, end, ALL_TIME, false);
}

bool shelf_verify(const struct store *store, struct shelf *shelf, struct window range)
{
	return verify(store, shelf, 0, shelf->files.count, range, false);
}

void shelf_require(const struct store *store, struct shelf *shelf, struct window range)
{
	verify(store, shelf, 0, shelf->files.count, range, true);
}

void file_read(const struct store *store, const struct shelf *shelf, const struct file *file, struct buf *lines)
{
	const size_t start = lines->len;
	struct inspection inspection = { file, file_name(shelf, file), .folder_fd = store->folder_fd, .kept = lines };
	inspect(&inspection, 0, 0);
	passes(store, &inspection, true);
	struct span rest = span_after(buf_span(lines), start), header;
	if (!shelf->is_table || !take_line(&rest, &header))
		return;
	memmove(lines->ptr + start, rest.ptr, rest.len);
	lines->len = start + rest.len;
}

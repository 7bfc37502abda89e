/* The listed files of a store: writing new ones, finding them, verifying them, and joining small ones. */
#pragma once

#include "base/checksum.h"
#include "sweep.h"

/* A file that is being written. It is open only for each write, so there may be any number. */
struct file_writer {
	struct store *store;
	struct folder *folder;
	struct file file;
	struct checksum checksum;
	struct buf unwritten;
};

/* The range may grow until the file is finished, within the day that it starts in. */
struct file_writer file_writer_start(struct store *store, struct folder *folder, struct window range,
                                     const char *source);
void file_writer_add(struct file_writer *writer, struct span lines);
void file_writer_add_line(struct file_writer *writer, struct span line); /* and an LF */
void file_writer_flush(struct file_writer *writer);                      /* so that it holds no memory */
uint64_t file_writer_bytes(const struct file_writer *writer);

/* Lists the file in the place of `replaced` files from `index` on. With no rows there is no file. */
void file_writer_finish(struct file_writer *writer, size_t index, size_t replaced);

void folder_insert(struct folder *folder, size_t index, struct file file);
void folder_remove(struct folder *folder, size_t index, size_t count);
uint64_t folder_bytes(const struct folder *folder, size_t first, size_t end);
uint64_t folder_rows(const struct folder *folder);
struct window folder_range(const struct folder *folder); /* empty if it has no files */

/* A partition is the files that start on one day. Returns its range, in whole days, and sets *end past its files. */
struct window folder_partition(const struct folder *folder, size_t first, size_t *end);

/* Where a new file of rows belongs: after the others of its day and source, else at the end of its day. */
size_t folder_place_for(const struct folder *folder, const struct file *file);

/* The columns of a folder's tables. The caller frees `at`. */
field_list folder_columns(const struct store *store, enum contents contents);
void header_write(const field_list *columns, struct buf *line);

/* Appends the cells that a line lacks if it was written when there were only `width` columns. */
void padding_write(const field_list *columns, size_t width, struct buf *line);

/* NULL, or what is wrong with the file. Being barred from reading it is no damage, and ends the run. */
const char *file_damage(const struct store *store, const struct folder *folder, const struct file *file);

/* Sets the rows, bytes and checksum of a file that is not listed. False unless it is a whole table of the folder's. */
bool file_describe(const struct store *store, const struct folder *folder, struct file *file);

/* Each verifies some files, by index or by overlap, and names the damaged ones on stderr. `require` ends the run. */
bool files_verify(const struct store *store, struct folder *folder, size_t first, size_t end);
bool folder_verify(const struct store *store, struct folder *folder, struct window range);
void files_require(const struct store *store, struct folder *folder, size_t first, size_t end, struct window range);

/* Appends the lines after the header, with every column. Damage ends the run. For small files only. */
void file_read(const struct store *store, const struct folder *folder, const struct file *file, struct buf *lines);

/* Joins neighbouring small files of one source, so that their number follows their bytes, and a row is rewritten
 * only a few times. What is closed expects no more rows, and is joined as far as it can be. */
void folder_join(struct store *store, struct folder *folder, size_t first, size_t end, bool is_closed);
void folder_join_within_days(struct store *store, struct folder *folder, instant closed_before);

/* Joins consecutive days that ended by then, into partitions that are small beside the tier's retention. */
void tier_join_days(struct store *store, struct tier *tier, instant closed_before);

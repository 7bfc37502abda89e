/* The files of a store: writing new ones, verifying them, and joining small ones. */
#pragma once

#include "base/checksum.h"
#include "store.h"

/* A file that is being written. It is open only for each write, so there may be any number. */
struct segment_writer {
	struct store *store;
	struct segment_list *segments;
	struct file file;
	struct checksum checksum;
	struct buf unwritten;
};

/* The range may grow until the draft is finished, within the day that it starts in. */
struct segment_writer segment_writer_start(struct store *store, struct segment_list *segments, struct window range);
void segment_writer_add(struct segment_writer *writer, struct span lines);
uint64_t segment_writer_bytes(const struct segment_writer *writer);

/* Lists the file in the place of `replaced` files from `index` on. A draft with no rows gives no file. */
void segment_writer_finish(struct segment_writer *writer, size_t index, size_t replaced);

void segments_remove(struct segment_list *segments, size_t index, size_t count);
uint64_t files_bytes(const struct segment_list *segments, size_t first, size_t end);
struct window segments_range(const struct segment_list *segments); /* empty if it has no files */

/* A partition is the files that start on one day. Returns its range, in whole days, and sets *end past its files. */
struct window segments_partition(const struct segment_list *segments, size_t first, size_t *end);

/* The index of the first file that starts after the day of `time`. */
size_t segments_after_day(const struct segment_list *segments, instant time);

/* Each appends a line. */
void segments_header(const struct store *store, const struct segment_list *segments, struct buf *line);
void bins_header(const struct store *store, struct buf *line);

/* Each verifies some files, by index or by overlap, and names the damaged ones on stderr. `require` ends the run. */
bool files_verify(const struct store *store, struct segment_list *segments, size_t first, size_t end);
bool segments_verify(const struct store *store, struct segment_list *segments, struct window range);
void segments_require(const struct store *store, struct segment_list *segments, struct window range);

/* Appends the lines after the header. Damage ends the run. */
void file_read(const struct store *store, const struct segment_list *segments, const struct file *file,
               struct buf *lines);

/* Joins neighbouring small files, so that their number follows their bytes, and a row is rewritten
 * only a few times. What is closed expects no more rows, and is joined as far as it can be. */
void segments_join(struct store *store, struct segment_list *segments, size_t first, size_t end, bool is_closed);
void segments_join_within_days(struct store *store, struct segment_list *segments, instant closed_before);

/* Joins consecutive days that ended by then, into partitions that are small beside the tier's retention. */
void tier_join_days(struct store *store, struct tier *tier, instant closed_before);

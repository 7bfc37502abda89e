/* The files of a store: writing new ones, verifying them, and joining small ones. */
#pragma once

#include "checksum.h"
#include "store.h"

/* A file that is being written. It is open only for each write, so there may be any number. */
struct draft {
	struct store *store;
	struct shelf *shelf;
	struct file file;
	struct checksum checksum;
	struct buf unwritten;
};

/* The range may grow until the draft is finished, within the day that it starts in. */
struct draft draft_start(struct store *store, struct shelf *shelf, struct window range);
void draft_add(struct draft *draft, struct span lines);
uint64_t draft_bytes(const struct draft *draft);

/* Lists the file in the place of `replaced` files from `index` on. A draft with no rows gives no file. */
void draft_finish(struct draft *draft, size_t index, size_t replaced);

void shelf_remove(struct shelf *shelf, size_t index, size_t count);
uint64_t files_bytes(const struct shelf *shelf, size_t first, size_t end);
struct window shelf_range(const struct shelf *shelf); /* empty if it has no files */

/* A partition is the files that start on one day. Returns its range, in whole days, and sets *end past its files. */
struct window shelf_partition(const struct shelf *shelf, size_t first, size_t *end);

/* The index of the first file that starts after the day of `time`. */
size_t shelf_after_day(const struct shelf *shelf, instant time);

/* Each appends a line. */
void shelf_header(const struct store *store, const struct shelf *shelf, struct buf *line);
void bins_header(const struct store *store, struct buf *line);

/* Each verifies some files, by index or by overlap, and names the damaged ones on stderr. `require` ends the run. */
bool files_verify(const struct store *store, struct shelf *shelf, size_t first, size_t end);
bool shelf_verify(const struct store *store, struct shelf *shelf, struct window range);
void shelf_require(const struct store *store, struct shelf *shelf, struct window range);

/* Appends the lines after the header. Damage ends the run. */
void file_read(const struct store *store, const struct shelf *shelf, const struct file *file, struct buf *lines);

/* Joins neighbouring small files, so that their number follows their bytes, and a row is rewritten
 * only a few times. What is closed expects no more rows, and is joined as far as it can be. */
void shelf_join(struct store *store, struct shelf *shelf, size_t first, size_t end, bool is_closed);
void shelf_join_within_days(struct store *store, struct shelf *shelf, instant closed_before);

/* Joins consecutive days that ended by then, into partitions that are small beside the tier's retention. */
void tier_join_days(struct store *store, struct tier *tier, instant closed_before);

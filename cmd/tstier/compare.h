/* Compares staged rows with the stored ones of their source, and removes the rows that must not be there twice.
 * Only files that overlap in time are read, and their rows are sorted in bounded memory. */
#pragma once

#include "query.h"

/* Neither folder may change until it is freed, other than through comparison_apply. */
struct comparison *comparison_new(struct store *store, struct folder *stored, struct folder *staged,
                                  const char *source);
void comparison_free(struct comparison *comparison);

/* A row_visitor, with the comparison as its context, for what an earlier put took from the same input. Each such row
 * accounts for one stored row, which the staged ones then cannot repeat. */
void comparison_add_own_row(void *context, const struct stored_row *row);

/* One stored row that is this line with more lines of a message after it counts as equal to it. It is borrowed. */
void comparison_allow_cut(struct comparison *comparison, struct span line);

struct repeats {
	uint64_t count;
	instant first, last; /* of their times */
	bool has_gap;        /* some stored row before the last of them is not repeated */
};

/* Marks each staged row that equals a stored one. A stored row stands for one staged row only. */
struct repeats comparison_mark_repeats(struct comparison *comparison);

/* Writes the files anew without the marked rows. Unless it is NULL, `touched` holds the times of the staged rows, and
 * afterwards those of the rows that are left. */
void comparison_apply(struct comparison *comparison, range_set *touched);

/* All the steps, with no exception for any repeat. Under --unique it removes each row that a later one with its time
 * and identity replaces, or that one if it changes nothing. */
void remove_repeats(struct store *store, struct folder *stored, struct folder *staged, const char *source,
                    range_set *touched);

/* Removes the last raw row of the source that equals this one, and returns whether there was any. */
bool remove_stored_row(struct store *store, const char *source, const struct stored_row *row);

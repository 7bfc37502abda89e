/* Which column holds each row's time. */
#pragma once

#include "table/schema.h"

/* One column, or several whose cells are joined by a space. */
struct time_column {
	size_t columns[8];
	size_t count; /* 0 if there is none */
};

/* The columns that an argument of -t names. None if one is not there, which is then *missing. */
struct time_column time_column_named(const struct schema *schema, const char *names, struct span *missing);

/* The sole candidate, judged by names and the first row of the sample. If there is none, or more than one, it
 * says so in *why_not. */
struct time_column time_column_guess(const struct schema *schema, const struct batch *sample, struct span bucket,
                                     size_t ruled_out, struct buf *why_not);

bool is_known_time_name(struct span name); /* time, ts, date and the like */

/* Whether this name and first cell would pass for Unix times. */
bool looks_like_unix_time(struct span name, struct span cell, const struct time_form *form);

bool time_column_has(const struct time_column *time, size_t column);

/* Its cell for each row. */
const struct span *time_column_cells(const struct time_column *time, struct batch *batch);

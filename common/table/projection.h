/* Which columns of its input a query needs. The reader cuts out only those. */
#pragma once

#include "base/memory.h"

/* Empty when zeroed; free used.at. */
struct projection {
	LIST(bool) used;
	bool whole_rows;         /* every cell is passed on */
	bool takes_any;          /* a column that comes to light too late would have been used */
	bool keeps_late_members; /* whole rows carry those along: see run/late_members.h */
};

static inline void projection_add(struct projection *projection, size_t column)
{
	while (projection->used.count <= column)
		LIST_ADD(projection->used, false);
	projection->used.at[column] = true;
}

static inline bool projection_has(const struct projection *projection, size_t column)
{
	return column < projection->used.count && projection->used.at[column];
}

/* NULL, and the vote on a column's type. */
#pragma once

#include "base/span.h"
#include "time/timestamp.h"

enum type { TYPE_UNKNOWN, TYPE_NUMBER, TYPE_TIME, TYPE_NESTED, TYPE_TEXT };

/* The arguments of --null. */
struct nulls {
	const struct span *spellings;
	size_t count;
};

bool is_null_spelling(const struct nulls *nulls, struct span cell, enum type type);

/* Spaces around the cell do not count. `-`, `NA` and the like are NULL in every type but TYPE_TEXT. */
static inline bool is_null(const struct nulls *nulls, struct span cell, enum type type)
{
	if (cell.len == 0)
		return true;
	const char first = cell.ptr[0];
	const bool suspect =
	        first == ' ' || first == '\\' || nulls->count > 0 || (type != TYPE_TEXT && !is_digit(first));
	return suspect && is_null_spelling(nulls, cell, type);
}

/* Empty when zeroed. */
struct vote {
	size_t values, numbers, times, nested;
	size_t number_like; /* numbers, and those with a unit or currency: 5ms, 12%, $5 */
};

void vote_cast(struct vote *vote, struct span cell, const struct nulls *nulls, const struct time_form *form);
enum type vote_result(const struct vote *vote); /* TYPE_UNKNOWN if every cell was NULL */

/* The option or remedy to name when this cell is no number (a decimal comma, a unit), or NULL. */
const char *number_hint(struct span cell);

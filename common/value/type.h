/* The spellings of NULL, and the vote among a column's first cells that gives its type. */
#pragma once

#include "time/timestamp.h"
#include "value/number.h"

/* --state stores these as numbers. */
enum type { TYPE_UNKNOWN, TYPE_NUMBER, TYPE_TIME, TYPE_NESTED, TYPE_TEXT };

/* The arguments of --null. Empty when zeroed. */
struct nulls {
	const struct span *spellings;
	const struct number *values; /* of each spelling; NULL where it is no number */
	size_t count;
	bool has_values;
};

/* The spellings have no spaces around them. They and the arena must outlast the result. */
struct nulls nulls_of(const struct span *spellings, size_t count, struct arena *arena);

static inline bool is_null_value(const struct nulls *nulls, struct number number)
{
	for (size_t i = 0; i < nulls->count; i++)
		if (nulls->values[i].kind != NUMBER_NULL && number_compare(number, nulls->values[i]) == 0)
			return true;
	return false;
}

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
	size_t months;      /* such as 2026-06, which are not among the times */
	size_t number_like; /* numbers, and those with a unit or currency: 5ms, 12%, $5 */
	size_t durations;
};

void vote_cast(struct vote *vote, struct span cell, const struct nulls *nulls, const struct time_form *form);
enum type vote_result(const struct vote *vote); /* TYPE_UNKNOWN if every cell was NULL */

static inline bool vote_is_for_quantities(const struct vote *vote)
{
	return vote->values > 0 && 2 * vote->number_like >= vote->values;
}

/* What reads a cell that is no plain number, or NULL. Following it never gives a wrong value. */
const char *number_hint(struct span cell);

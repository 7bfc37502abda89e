/* Sets of time, as half-open ranges in ascending order that neither overlap nor touch. Empty when zeroed. */
#pragma once

#include "base/buf.h"
#include "base/memory.h"
#include "time/grid.h"

typedef LIST(struct window) range_set; /* the owner frees `at` */

#define ALL_TIME ((struct window){ NO_TIME, END_OF_TIME })
#define NO_RANGE ((struct window){ END_OF_TIME, NO_TIME }) /* changes no hull */

/* From 0001-01-01 up to 9999-12-31: the days whose start and end can both be written and read. */
#define CALENDAR ((struct window){ -719162 * DAY, 2932896 * DAY })

void ranges_add(range_set *set, struct window range);
void ranges_remove(range_set *set, struct window range);
void ranges_subtract(range_set *set, const range_set *other);

/* The earliest part of `range` that is in the set; empty if there is none. */
struct window ranges_first_in(const range_set *set, struct window range);
bool ranges_overlap(const range_set *set, struct window range);

static inline bool window_is_empty(struct window window)
{
	return window.start >= window.end;
}

static inline struct window window_overlap(struct window a, struct window b)
{
	return (struct window){ MAX(a.start, b.start), MIN(a.end, b.end) };
}

static inline bool windows_overlap(struct window a, struct window b)
{
	return !window_is_empty(window_overlap(a, b));
}

static inline struct window window_hull(struct window a, struct window b)
{
	return (struct window){ MIN(a.start, b.start), MAX(a.end, b.end) };
}

struct window window_around(instant time, duration step);         /* on the UTC grid of that step */
struct window window_widened(struct window range, duration step); /* to whole steps */

/* As the manifest and messages spell a time. */
struct time_text {
	char text[48];
};
struct time_text time_text(instant time);
void buf_add_range(struct buf *line, struct window range); /* two cells, each after a tab; empty if the range is */

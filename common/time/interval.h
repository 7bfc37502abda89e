/* An INTERVAL as users write it: a number of months, or a fixed length. */
#pragma once

#include "base/span.h"
#include "time/zone.h"

struct interval {
	int64_t months;
	duration length;  /* 0 where there are months */
	int64_t days;     /* the part of the length that was written as days or weeks, and so follows the calendar */
	bool from_monday; /* the word `week` */
};

static inline bool interval_is_set(struct interval interval)
{
	return interval.months != 0 || interval.length != 0;
}

/* With months of 31 days, and no change of the clock. */
static inline duration interval_longest(struct interval interval)
{
	return interval.length + interval.months * 31 * DAY;
}

/* Returns NULL, or what is wrong, to follow the quoted text in a message: `needs a unit, as in 5m`. */
const char *interval_parse(struct span text, bool zero_allowed, struct interval *interval);

enum { INTERVAL_TEXT_MAX = 64 };
/* The shortest shorthand, as the resolution column holds it (5m, 1h30m, 1d, 3mo, 1y). Returns its length. */
size_t interval_write(struct interval interval, char to[INTERVAL_TEXT_MAX]);

/* An interval after `from` (direction 1) or before it (-1). Days and months are steps of the zone's calendar. */
instant interval_add(struct interval interval, int direction, instant from, const struct zone *zone);

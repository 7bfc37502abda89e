/* The boundaries of a grid: the instants at which its zone's clock shows a grid time. Private to this folder. */
#pragma once

#include "time/grid.h"
#include "time/period.h"

/* From a day up, an interval follows the zone's calendar. */
static inline bool follows_calendar(struct interval interval)
{
	return interval.months != 0 || interval.length >= DAY;
}

static inline duration shortest_length(struct interval interval)
{
	return interval.length + interval.months * 28 * DAY;
}

/* The latest grid time that is not after `clock`. Both are as the zone's clock shows them. */
instant grid_clock_floor(const struct grid *grid, instant clock);

/* From the latest boundary that is not after `time` to the next one. */
struct window grid_step(const struct grid *grid, instant time);

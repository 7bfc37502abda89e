#include "time/boundary.h"

instant grid_clock_floor(const struct grid *grid, instant clock)
{
	const int64_t months = grid->hop.months;
	if (months == 0)
		return grid->origin + floor_divide_wide(clock - grid->origin, grid->hop.length) * grid->hop.length;
	const int64_t steps = floor_divide(calendar_month_of(clock) - calendar_month_of(grid->origin), months);
	const instant in_that_month = calendar_add_months(grid->origin, steps * months);
	return in_that_month <= clock ? in_that_month : calendar_add_months(in_that_month, -months);
}

static instant next_grid_time(const struct grid *grid, instant clock)
{
	return grid->hop.months != 0 ? calendar_add_months(clock, grid->hop.months) : clock + grid->hop.length;
}

/* Each grid time counts once, when the clock first reaches it. */
static struct window calendar_step(const struct grid *grid, instant time)
{
	instant clock = grid_clock_floor(grid, zone_clock(grid->zone, time));
	struct window step = { 0, zone_instant_at(grid->zone, clock) };
	/* A clock that was set back may have reached the next one already. */
	do {
		clock = next_grid_time(grid, clock);
		step = (struct window){ step.end, zone_instant_at(grid->zone, clock) };
	} while (step.end <= time);
	return step;
}

/* The latest grid time up to `time`, were the period to last for ever. */
static instant floor_in_period(const struct grid *grid, const struct period *period, instant time)
{
	const duration offset = period->offset * SECOND;
	return grid_clock_floor(grid, time + offset) - offset;
}

static bool skips_grid_time(const struct grid *grid, const struct period *before, const struct period *after)
{
	return grid_clock_floor(grid, (after->start + after->offset) * SECOND - 1) >=
	       (after->start + before->offset) * SECOND;
}

/* A grid time counts whenever the clock shows it or jumps over it. */
static struct window short_step(const struct grid *grid, instant time)
{
	const struct period *const period = zone_period(grid->zone, whole_seconds(time));
	const instant floor = floor_in_period(grid, period, time);
	struct window step = { floor, floor + grid->hop.length };
	for (const struct period *after = period; step.start < after->start * SECOND;) {
		const struct period *const before = zone_period(grid->zone, after->start - 1);
		const instant change = after->start * SECOND;
		step.start = skips_grid_time(grid, before, after) ? change : floor_in_period(grid, before, change - 1);
		after = before;
	}
	for (const struct period *before = period; step.end >= before->end * SECOND;) {
		const struct period *const after = zone_period(grid->zone, before->end);
		const instant change = after->start * SECOND;
		step.end = skips_grid_time(grid, before, after)
		                   ? change
		                   : floor_in_period(grid, after, change - 1) + grid->hop.length;
		before = after;
	}
	return step;
}

struct window grid_step(const struct grid *grid, instant time)
{
	return follows_calendar(grid->hop) ? calendar_step(grid, time) : short_step(grid, time);
}

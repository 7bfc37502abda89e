#include "time/grid.h"

#include "base/fail.h"
#include "time/boundary.h"
#include "time/fields.h"

#include <stdio.h>

#define FIRST_MONDAY (4 * DAY)

static const char *read_origin(struct grid *grid, const char *origin, instant now)
{
	static char message[1024];
	const struct time_form form = { .zone = grid->zone, .now = now };
	struct timestamp stamp;
	struct time_fields fields;
	const struct time_fault *const fault = timestamp_parse_fields(&form, span_of(origin), &stamp, &fields);
	const char *problem = fault ? fault->problem : NULL;
	if (!fault) {
		/* A time with no zone is taken as written, even if the clock skipped it. */
		if (stamp.zoneless) {
			fields_resolve(&fields, &(struct time_form){ .zone = zone_utc(), .now = now }, &stamp);
			grid->origin = stamp.time;
		} else {
			grid->origin = zone_clock(grid->zone, stamp.time);
		}
		if (grid->hop.months == 0 || calendar_date_of(grid->origin).day <= 28)
			return NULL;
		problem = "is past the 28th, and not every month has that day";
	}
	snprintf(message, sizeof message, "--origin: \"%s\" %s", show(span_of(origin)).text, problem);
	return message;
}

/* How many windows may hold one row. */
static int128 overlap(struct interval length, struct interval hop)
{
	if (hop.months != 0 && length.months != 0)
		return (length.months + hop.months - 1) / hop.months;
	const duration longest = length.length + (length.months / 12 * 366 + length.months % 12 * 31) * DAY;
	return (longest + shortest_length(hop) - 1) / shortest_length(hop);
}

const char *grid_init(struct grid *grid, struct interval length, struct interval hop, const char *origin,
                      const struct zone *zone, instant now)
{
	static atomic_uint grids_made;
	const bool hopping = interval_is_set(hop);
	*grid = (struct grid){ .length = length,
		               .hop = hopping ? hop : length,
		               .zone = zone,
		               .hopping = hopping,
		               .serial = ++grids_made };
	if (hopping && overlap(length, hop) > WINDOWS_FOR_ROW_MAX)
		return "--hop is so short that a row would be in more than 100,000 windows";
	if (origin)
		return read_origin(grid, origin, now);
	grid->origin = grid->hop.from_monday || (length.from_monday && grid->hop.months == 0) ? FIRST_MONDAY : 0;
	return NULL;
}

int grid_decimals(const struct grid *grid)
{
	const int for_origin = decimals_needed(nanos_past_second(grid->origin));
	const int for_hop = decimals_needed(nanos_past_second(grid->hop.length));
	return MAX(for_origin, for_hop);
}

/* The time on the zone's clock from which the length of a window is counted. It never falls as `start` rises. */
static instant clock_at_start(const struct grid *grid, instant start)
{
	const instant clock = zone_clock(grid->zone, start);
	/* A day whose midnight was skipped still ends at midnight. */
	if (follows_calendar(grid->hop))
		return grid_clock_floor(grid, clock);
	/* While the clock repeats itself, windows end with the last that started before it was set back. */
	const struct period *const first = zone_find_local(grid->zone, whole_seconds(clock)).period;
	return start < first->end * SECOND ? clock : grid_clock_floor(grid, (first->end + first->offset) * SECOND - 1);
}

static instant hopping_end(const struct grid *grid, instant start)
{
	if (grid->length.months == 0 && (grid->length.length < DAY || !grid->zone->tables))
		return start + grid->length.length;
	const instant clock = clock_at_start(grid, start);
	if (grid->length.months == 0)
		return zone_instant_at(grid->zone, clock + grid->length.length);
	instant end = calendar_add_months(clock, grid->length.months);
	/* The days that a short month lacks all end on its last. Their times of day, if they differ, would run
	 * backwards. */
	if (grid->hop.length % DAY != 0 && calendar_date_of(end).day != calendar_date_of(clock).day)
		end = (floor_divide_wide(end, DAY) + 1) * DAY;
	return zone_instant_at(grid->zone, end);
}

static struct window window_from(const struct grid *grid, instant start)
{
	return (struct window){ start, grid->hopping ? hopping_end(grid, start) : grid_step(grid, start).end };
}

/* NO_TIME and END_OF_TIME lie outside any calendar, and are windows of their own. */
static bool is_unbounded(instant time)
{
	return time <= NO_TIME / 2 || time >= END_OF_TIME / 2;
}

struct window grid_next(const struct grid *grid, struct window window)
{
	if (is_unbounded(window.start))
		return (struct window){ END_OF_TIME, END_OF_TIME + 1 };
	return window_from(grid, grid->hopping ? grid_step(grid, window.start).end : window.end);
}

/* The oldest hopping window that ends after `time`, and where the one before it ended. */
static struct window first_open(const struct grid *grid, instant time, instant *last_end)
{
	instant guess = time - grid->length.length;
	if (follows_calendar(grid->length)) {
		const instant clock = zone_clock(grid->zone, time) - grid->length.length;
		guess = zone_instant_at(grid->zone, calendar_add_months(clock, -grid->length.months));
	}
	struct window step = grid_step(grid, guess);
	*last_end = hopping_end(grid, step.start);
	while (*last_end > time) {
		step = grid_step(grid, step.start - 1);
		*last_end = hopping_end(grid, step.start);
	}
	struct window window = window_from(grid, step.end);
	while (window.end <= time) {
		*last_end = window.end;
		window = grid_next(grid, window);
	}
	return window;
}

struct window grid_first(const struct grid *grid, instant time)
{
	if (is_unbounded(time))
		return (struct window){ time, time + 1 };
	instant last_end;
	return grid->hopping ? first_open(grid, time, &last_end) : grid_step(grid, time);
}

struct window grid_pane(const struct grid *grid, instant time)
{
	if (!grid->hopping || is_unbounded(time))
		return grid_first(grid, time);
	instant last_end;
	const struct window step = grid_step(grid, time), first = first_open(grid, time, &last_end);
	return (struct window){ MAX(step.start, last_end), MIN(step.end, first.end) };
}

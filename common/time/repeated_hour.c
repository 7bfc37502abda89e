#include "time/repeated_hour.h"

#include "time/period.h"

/* A smaller step back is jitter between writers. */
#define LEAST_FALL (1800 * SECOND)

/* The clocks are set back when this ends. */
static const struct period *period_before_change(const struct zone *zone, instant earlier)
{
	const struct period *period = zone_period(zone, whole_seconds(earlier));
	/* A period also ends where its table does. */
	if (zone_period(zone, period->end)->offset == period->offset)
		period = zone_period(zone, period->end);
	return period;
}

int repeated_time_shift(struct repeated_time time)
{
	const struct period *const period = period_before_change(time.zone, time.earlier);
	return period->offset - zone_period(time.zone, period->end)->offset;
}

/* Below, within or above 0 as the previous row is before, in or after the repeated hour. */
static int locate_previous(struct repeated_time time)
{
	const instant change = period_before_change(time.zone, time.earlier)->end * SECOND;
	const duration shift = repeated_time_shift(time) * SECOND;
	return (time.previous >= change + shift) - (time.previous < change - shift);
}

static bool is_near(duration difference)
{
	return difference > -LEAST_FALL && difference < LEAST_FALL;
}

bool repeated_time_may_continue(struct repeated_time time)
{
	return time.previous != NO_TIME && (locate_previous(time) == 0 || is_near(zone_clock(time.zone, time.previous) -
	                                                                          zone_clock(time.zone, time.earlier)));
}

static bool continues(const struct hour_visit *visit, struct repeated_time time)
{
	if (visit->phase == VISIT_NONE || !repeated_time_may_continue(time))
		return false;
	/* Jitter at an edge of the hour puts rows from outside it between those within. */
	if (locate_previous(time) != 0)
		return is_near(visit->last - time.earlier);
	return period_before_change(time.zone, visit->last) == period_before_change(time.zone, time.earlier);
}

static void start(struct hour_visit *visit, struct repeated_time time)
{
	if (time.previous == NO_TIME)
		visit->phase = VISIT_AT_START;
	else
		visit->phase = locate_previous(time) < 0 ? VISIT_RISING : VISIT_UNORDERED;
}

static void advance(struct hour_visit *visit, struct repeated_time time)
{
	if (visit->last - time.earlier >= LEAST_FALL)
		visit->phase = visit->phase == VISIT_RISING ? VISIT_LATER : VISIT_UNORDERED;
	else if (visit->phase == VISIT_AT_START && time.earlier > visit->last)
		visit->phase = VISIT_RISING;
}

bool hour_visit_follow(struct hour_visit *visit, struct repeated_time time)
{
	const bool is_same = continues(visit, time);
	if (is_same)
		advance(visit, time);
	else
		start(visit, time);
	visit->last = time.earlier;
	return is_same;
}

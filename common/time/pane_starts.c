/* grid_pane for many times at once: short ways for the usual cases, in 64 bits, and grid_pane itself for the rest. */
#include "time/boundary.h"

enum {
	BURST = 32, /* times that are worked out one by one before it is asked again whether panes repeat */
	MONTH_SLOTS = 512,
	MONTH_SLOT_BITS = 51, /* 26 days, so that a slot has one boundary at most */
};

/* Times within 146 years of 1970, and lengths of up to 36, leave room to add and subtract. */
#define NEAR ((int64_t)1 << 62)
#define SHORT ((int64_t)1 << 60)

static bool is_near(instant time)
{
	return (uint128)(time + NEAR) < 2 * (uint128)NEAR;
}

static int64_t floor_to(int64_t time, int64_t phase, int64_t hop)
{
	return time - floor_remainder(time - phase, hop);
}

/* For a grid of fixed lengths, which is regular except near a change of the clock. */
ALWAYS_INLINE void starts_by_division(const struct grid *grid, const instant *times, size_t count, instant *starts,
                                      bool has_changes)
{
	const int64_t hop = (int64_t)grid->hop.length, length = (int64_t)grid->length.length;
	const int64_t phase = (int64_t)grid_clock_floor(grid, 0);
	const bool ends_between = length % hop != 0;
	/* How long before a boundary a change of the clock can still matter to the pane after it. */
	const int64_t reach =
	        (grid->hopping ? length : 0) + (MAX(hop, length) >= DAY ? OFFSET_LIMIT * (int64_t)SECOND : 0);
	const struct zone zone = *grid->zone;
	for (size_t i = 0; i < count; i++) {
		if (LIKELY(is_near(times[i]))) {
			const int64_t time = (int64_t)times[i];
			const struct period *const period =
			        has_changes ? zone_period(&zone, floor_divide(time, NANOS_IN_SECOND)) : &zone.fixed;
			const int64_t shifted = phase - (int64_t)period->offset * NANOS_IN_SECOND;
			const int64_t boundary = floor_to(time, shifted, hop);
			const int64_t end = ends_between ? floor_to(time, shifted + length, hop) : boundary;
			if (LIKELY(!has_changes || MIN(boundary, end) - reach >= period->start * NANOS_IN_SECOND)) {
				starts[i] = MAX(boundary, end);
				continue;
			}
		}
		starts[i] = grid_pane(grid, times[i]).start;
	}
}

/* Two panes in a row. */
struct month_slot {
	int64_t start, middle, end;
};

static struct month_slot month_slot_of(const struct grid *grid, int64_t time)
{
	const struct window first = grid_pane(grid, time & -((int64_t)1 << MONTH_SLOT_BITS));
	return (struct month_slot){ (int64_t)first.start, (int64_t)first.end, (int64_t)grid_pane(grid, first.end).end };
}

/* Months are dear to work out, and few enough to remember. */
static void starts_by_month(const struct grid *grid, const instant *times, size_t count, instant *starts)
{
	static _Thread_local struct month_slot slots[MONTH_SLOTS];
	static _Thread_local unsigned slots_serial;
	if (slots_serial != grid->serial)
		memset(slots, 0, sizeof slots);
	slots_serial = grid->serial;
	for (size_t i = 0; i < count; i++) {
		if (UNLIKELY(!is_near(times[i]))) {
			starts[i] = grid_pane(grid, times[i]).start;
			continue;
		}
		const int64_t time = (int64_t)times[i];
		struct month_slot *const slot = &slots[((uint64_t)time >> MONTH_SLOT_BITS) % MONTH_SLOTS];
		if (UNLIKELY(time < slot->start || time >= slot->end))
			*slot = month_slot_of(grid, time);
		starts[i] = slot->start + ((slot->middle - slot->start) & -(int64_t)(time >= slot->middle));
	}
}

static void starts_one_by_one(const struct grid *grid, const instant *times, size_t count, instant *starts)
{
	const bool fixed = grid->hop.months == 0 && grid->length.months == 0;
	if (fixed && grid->hop.length < SHORT && grid->length.length < SHORT) {
		if (grid->zone->tables)
			starts_by_division(grid, times, count, starts, true);
		else
			starts_by_division(grid, times, count, starts, false);
	} else if (!fixed && !grid->hopping && grid->hop.months < SHORT / (31 * DAY)) {
		starts_by_month(grid, times, count, starts);
	} else {
		struct window pane = { 0, 0 };
		for (size_t i = 0; i < count; i++) {
			if (times[i] < pane.start || times[i] >= pane.end)
				pane = grid_pane(grid, times[i]);
			starts[i] = pane.start;
		}
	}
}

/* Returns how many of the times, from the first on, lie in the pane. */
static size_t starts_within(struct window pane, const instant *times, size_t count, instant *starts)
{
	const uint128 width = (uint128)(pane.end - pane.start);
	size_t i = 0;
	for (; i < count && (uint128)(times[i] - pane.start) < width; i++)
		starts[i] = pane.start;
	return i;
}

void grid_pane_starts(const struct grid *grid, struct window *last, const instant *times, size_t count, instant *starts)
{
	for (size_t i = 0; (i += starts_within(*last, times + i, count - i, starts + i)) < count;) {
		const size_t burst = MIN(count - i, BURST);
		starts_one_by_one(grid, times + i, burst, starts + i);
		i += burst;
		if (i == count || (starts[i - 1] == starts[i - 2] && starts[i - 1] == starts[i - BURST / 2]))
			*last = grid_pane(grid, starts[i - 1]);
	}
}

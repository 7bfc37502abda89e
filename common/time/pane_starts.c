/* grid_pane for many times at once: shortcuts for the usual cases, in 64 bits, and grid_pane itself for the rest. */
#include "time/boundary.h"

enum {
	BURST = 32, /* how many times are computed one by one before the next check for a run in one pane */
	SLOTS = 1024,
};

/* Times within 146 years of 1970, and lengths of up to 36, leave room to add and subtract. */
#define NEAR ((int64_t)1 << 62)
#define SHORT ((int64_t)1 << 60)

static bool is_near(instant time)
{
	return (uint128)(time + NEAR) < 2 * (uint128)NEAR;
}

/* A grid of fixed lengths, which is regular except soon after a change of the clock. */
struct regular {
	int64_t hop, phase;
	int64_t end_phase; /* how long after each boundary a window ends */
	int64_t margin;    /* how long before a boundary a change of the clock can still matter */
};

static struct regular regular_of(const struct grid *grid)
{
	const int64_t hop = (int64_t)grid->hop.length, length = (int64_t)grid->length.length;
	const int64_t repeat = MAX(hop, length) >= DAY ? OFFSET_LIMIT * (int64_t)SECOND : 0;
	return (struct regular){ hop, (int64_t)grid_clock_floor(grid, 0), length % hop,
		                 repeat + (grid->hopping ? length + hop : 0) };
}

ALWAYS_INLINE int64_t regular_start(struct regular regular, int offset, int64_t time)
{
	const int64_t past = floor_remainder(time + (int64_t)offset * NANOS_IN_SECOND - regular.phase, regular.hop);
	return time - past + (past >= regular.end_phase ? regular.end_phase : 0);
}

static void starts_by_division(const struct grid *grid, const instant *times, size_t count, instant *starts)
{
	const struct regular regular = regular_of(grid);
	const struct zone zone = *grid->zone;
	size_t i = 0;
	if (is_near(times[0])) {
		/* As long as the times stay in one period, none needs looking up. */
		const struct period period = *zone_period(&zone, whole_seconds(times[0]));
		const instant from = MAX(period.start * SECOND + regular.margin + regular.hop, -NEAR);
		const instant until = MIN(period.end * SECOND, NEAR);
		for (; i < count && times[i] >= from && times[i] < until; i++)
			starts[i] = regular_start(regular, period.offset, (int64_t)times[i]);
	}
	for (; i < count; i++) {
		if (LIKELY(is_near(times[i]))) {
			const struct period *const period = zone_period(&zone, whole_seconds(times[i]));
			const int64_t start = regular_start(regular, period->offset, (int64_t)times[i]);
			if (LIKELY(start - regular.margin >= (instant)period->start * NANOS_IN_SECOND)) {
				starts[i] = start;
				continue;
			}
		}
		starts[i] = grid_pane(grid, times[i]).start;
	}
}

/* Two panes in a row. A slot serves a stretch of time that is shorter than the hop, so two are mostly enough. */
struct pane_slot {
	int64_t start, middle, end;
};

static struct pane_slot slot_of(const struct grid *grid, int64_t time, int stretch_bits)
{
	const struct window pane = grid_pane(grid, time);
	const bool is_first = pane.start <= (time & -((int64_t)1 << stretch_bits));
	const struct window other = grid_pane(grid, is_first ? pane.end : pane.start - 1);
	const struct window first = is_first ? pane : other, second = is_first ? other : pane;
	return (struct pane_slot){ (int64_t)first.start, (int64_t)first.end, (int64_t)second.end };
}

/* Panes that depend on months are costly to compute, and few enough to cache. */
static void starts_from_cache(const struct grid *grid, const instant *times, size_t count, instant *starts)
{
	static _Thread_local struct pane_slot slots[SLOTS];
	static _Thread_local unsigned slots_serial;
	if (slots_serial != grid->serial)
		memset(slots, 0, sizeof slots);
	slots_serial = grid->serial;
	const int stretch_bits = 63 - __builtin_clzll((uint64_t)shortest_length(grid->hop));
	for (size_t i = 0; i < count; i++) {
		if (UNLIKELY(!is_near(times[i]))) {
			starts[i] = grid_pane(grid, times[i]).start;
			continue;
		}
		const int64_t time = (int64_t)times[i];
		struct pane_slot *const slot = &slots[((uint64_t)time >> stretch_bits) % SLOTS];
		if (UNLIKELY(time < slot->start || time >= slot->end))
			*slot = slot_of(grid, time, stretch_bits);
		starts[i] = slot->start + ((slot->middle - slot->start) & -(int64_t)(time >= slot->middle));
	}
}

static void starts_one_by_one(const struct grid *grid, const instant *times, size_t count, instant *starts)
{
	if (shortest_length(grid->hop) >= SHORT) {
		for (size_t i = 0; i < count; i++)
			starts[i] = grid_pane(grid, times[i]).start;
	} else if (grid->hop.months == 0 && grid->length.months == 0 && grid->length.length < SHORT) {
		starts_by_division(grid, times, count, starts);
	} else {
		starts_from_cache(grid, times, count, starts);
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
	size_t i = starts_within(*last, times, count, starts);
	while (i < count) {
		const size_t burst = MIN(count - i, BURST);
		starts_one_by_one(grid, times + i, burst, starts + i);
		i += burst;
		if (i == count || (starts[i - 1] == starts[i - 2] && starts[i - 1] == starts[i - BURST / 2]))
			*last = grid_pane(grid, starts[i - 1]);
		i += starts_within(*last, times + i, count - i, starts + i);
	}
}

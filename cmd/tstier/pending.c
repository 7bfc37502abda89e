#include "pending.h"

#include "files.h"

struct window grain_around(const struct store *store, instant time)
{
	const duration bin = store->tiers.count > 1 ? store->tiers.at[1].resolution.length : DAY;
	const duration grain = (60 * SECOND + bin - 1) / bin * bin;
	return window_overlap(window_around(time, grain), window_around(time, DAY));
}

bool is_past_changing(const struct store *store, struct window range)
{
	const range_set *const dropped = &store->tiers.at[0].dropped;
	if (!ranges_overlap(dropped, (struct window){ range.start, END_OF_TIME }))
		return false;
	return ranges_overlap(dropped, range) || store_has_counters(store);
}

/* A reading changes the step of the next one of its series, however much later that is. One that
 * holds changes every later bin. */
static void touch_later_steps(struct store *store, range_set *touched)
{
	const struct folder *const raw = store_raw(store);
	const struct window later = { touched->at[0].start, END_OF_TIME };
	for (size_t first = 0, end; first < raw->files.count; first = end) {
		const struct window part = window_overlap(folder_partition(raw, first, &end), later);
		if (!window_is_empty(part))
			ranges_add(touched, part);
	}
	if (store_has_holds(store))
		ranges_add(touched, window_overlap(later, CALENDAR));
	while (store->bases.files.count > 0 &&
	       store->bases.files.at[store->bases.files.count - 1].range.end > later.start)
		store->bases.files.count--;
}

/* Days that a tier dropped before raw did are made again in full, since the coarser tiers are made from it. */
static void revive_days(struct tier *tier, range_set *touched)
{
	struct window rest = ALL_TIME;
	for (;;) {
		const struct window range = ranges_first_in(touched, rest);
		if (window_is_empty(range))
			return;
		const struct window days = ranges_first_in(&tier->dropped, window_widened(range, DAY));
		if (window_is_empty(days)) {
			rest.start = range.end;
		} else {
			ranges_remove(&tier->dropped, days);
			ranges_add(touched, days);
		}
	}
}

void mark_pending(struct store *store, range_set *touched)
{
	if (touched->count > 0 && store_has_counters(store))
		touch_later_steps(store, touched);
	struct tier *const end = store->tiers.at + store->tiers.count;
	for (struct tier *tier = store->tiers.at + 1; tier < end; tier++)
		revive_days(tier, touched);
	ranges_subtract(touched, &store->tiers.at[0].dropped);
	for (struct tier *tier = store->tiers.at + 1; tier < end; tier++)
		for (size_t i = 0; i < touched->count; i++)
			ranges_add(&tier->pending, window_widened(touched->at[i], tier->resolution.length));
}

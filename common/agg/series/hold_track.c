/* Lets each reading of a gauge hold until the next, and gives each window the value times the seconds within it. */
#include "agg/series/walk.h"
#include "value/arithmetic.h"

enum { PASSED_WINDOWS_MAX = 10000000 };

/* One stray time must not fill a disk. */
static NEVER_INLINE void refuse_endless(const struct plan *plan, duration span)
{
	const struct interval step = plan->spec->grid->hopping ? plan->spec->grid->hop : plan->spec->grid->length;
	const bool is_bounded = plan->range.start != NO_TIME && plan->range.end != END_OF_TIME;
	if (!is_bounded && step.length > 0 && span / step.length > PASSED_WINDOWS_MAX)
		fail(EXIT_USAGE, "a reading would hold through over 10 million windows (--stale-after ends it; if that "
		                 "is meant, give both --since and --until)");
}

static void hold_until(struct walk *walk, size_t measure, struct track *track, instant time)
{
	struct hold_track *const hold = &track->hold;
	const struct window range = walk->plan->range;
	const instant end = MIN(MIN(time, hold->until), range.end);
	instant from = MAX(hold->from, range.start);
	if (hold->value.kind == NUMBER_NULL || from >= end)
		return;
	hold->from = end;
	walk_enter_window(walk, measure, track, from);
	if (UNLIKELY(end > track->window.end))
		refuse_endless(walk->plan, end - from);
	for (;;) {
		const instant to = MIN(end, track->window.end);
		sum_add(&track->pending.amount,
		        number_multiply(hold->value, number_of_seconds(to - from, &walk->scratch), &walk->scratch));
		track->pending.span += to - from;
		if (to == end)
			return;
		from = to;
		walk_change_window(walk, measure, track, from);
	}
}

void hold_track_read(struct walk *walk, size_t measure, struct track *track, instant time)
{
	const duration stale_after = walk->plan->spec->stale_after;
	hold_until(walk, measure, track, time);
	/* An earlier walk may have gone past a reading from before --since. */
	const instant from = track->hold.value.kind != NUMBER_NULL ? MAX(time, track->hold.from) : time;
	track->hold = (struct hold_track){ track->reading, from, stale_after > 0 ? time + stale_after : END_OF_TIME };
}

void hold_track_end(struct walk *walk, size_t measure, struct track *track)
{
	const struct plan *const plan = walk->plan;
	const instant bound = walk->set->bound;
	if (bound != END_OF_TIME)
		hold_until(walk, measure, track, bound);
	else if (plan->range.end != END_OF_TIME || (plan->spec->is_incremental && !plan->spec->is_live))
		hold_until(walk, measure, track, plan->now);
	walk->is_holding |= track->hold.value.kind != NUMBER_NULL && bound < MIN(track->hold.until, plan->range.end);
}

/* Turns one counter's readings into steps, each of which counts in the window of its reading. */
#include "agg/series/walk.h"
#include "value/arithmetic.h"

enum { STEPS_TO_JUDGE = 20 };

/* Adds the rest of the range to the windows of a fall to zero, if `next` shows that it was a wrap. */
static NEVER_INLINE void resolve_wrap(struct walk *walk, size_t measure, struct track *track, struct number next)
{
	struct counter_track *const counter = &track->counter;
	const struct number rest =
	        counter_resolve_wrap(&counter->state, next, walk->plan->spec->wrap_bits, &walk->scratch);
	for (size_t i = 0; i < counter->wrap_windows.count; i++) {
		struct track earlier = { .pending.series = track->pending.series,
			                 .window.start = counter->wrap_windows.at[i] };
		sum_add(&earlier.pending.amount, rest);
		walk_add_pending(walk, measure, &earlier);
	}
	counter->wrap_windows.count = 0;
}

static NEVER_INLINE void tally_fall(struct walk *walk, struct counter_track *counter, struct counter_step step)
{
	walk->tallies.jitters += step.kind == STEP_JITTER || step.kind == STEP_AFTER_GLITCH;
	counter->drops += step.kind == STEP_JITTER || step.kind == STEP_RESET;
	if (step.is_from_top_of_32_bits)
		walk->tallies.likely_wraps += step.kind == STEP_RESET ? 1 : -1;
}

/* Sets counter->rise, to NULL if the reading is no step that counts. Returns whether it may be a wrap to zero. */
ALWAYS_INLINE bool step_to(struct walk *walk, struct counter_track *counter, instant time, struct number value)
{
	const struct agg_spec *const spec = walk->plan->spec;
	const bool counts = time >= walk->plan->range.start;
	const bool has_base = counter->state.base.kind != NUMBER_NULL;
	counter->span = time - counter->time;
	counter->time = time;
	counter->latest = value;
	counter->rise = (struct number){ 0 };
	if (UNLIKELY(!has_base || (spec->stale_after > 0 && counter->span > spec->stale_after))) {
		walk->tallies.lost += counts && has_base;
		counter->state = (struct counter_state){ .base = value };
		return false;
	}
	const struct counter_step step = counter_step(&counter->state, value, spec->wrap_bits, &walk->scratch);
	const bool may_be_wrap = UNLIKELY(step.kind == STEP_WRAP) && counter->state.before_zero.kind != NUMBER_NULL;
	if (!counts)
		return may_be_wrap;
	walk->tallies.steps++;
	counter->steps++;
	if (UNLIKELY(step.kind != STEP_RISE))
		tally_fall(walk, counter, step);
	counter->rise = step.rise;
	return may_be_wrap;
}

static NEVER_INLINE void read_any(struct walk *walk, size_t measure, struct track *track, instant time)
{
	struct counter_track *const counter = &track->counter;
	const struct number value = track->reading;
	if (value.kind == NUMBER_NULL)
		return;
	if (UNLIKELY(number_is_negative(value))) { /* only a tolerant run lets it get this far */
		walk->tallies.negatives += time >= walk->plan->range.start;
		return;
	}
	if (LIKELY(time > counter->time || counter->state.base.kind == NUMBER_NULL)) {
		if (UNLIKELY(counter->has_open_wrap) && number_sign(value) > 0) {
			counter->has_open_wrap = false;
			resolve_wrap(walk, measure, track, value);
		}
		counter->just_wrapped = step_to(walk, counter, time, value);
		counter->has_open_wrap |= counter->just_wrapped;
	} else if (time < counter->time || time < walk->plan->range.start || walk->plan->spec->grid) {
		return;
	} else if (number_compare(value, counter->latest) != 0) {
		walk_found(walk, (struct finding){ .kind = CONFLICT, .measure = measure, .time = time });
		return;
	}
	/* After tsbucket --hop a reading comes once for each of its windows, and its step counts in each. */
	if (counter->rise.kind == NUMBER_NULL)
		return;
	walk_enter_window(walk, measure, track, time);
	track->pending.span += counter->span;
	sum_add(&track->pending.amount, counter->rise);
	if (UNLIKELY(counter->just_wrapped))
		LIST_ADD(counter->wrap_windows, track->window.start);
}

void counter_track_read(struct walk *walk, size_t measure, struct track *track, instant time)
{
	struct counter_track *const counter = &track->counter;
	const struct number value = track->reading;
	const duration span = time - counter->time, stale_after = walk->plan->spec->stale_after;
	const bool is_usual = counter_just_rises(&counter->state, value) && span > 0 && time < track->window.end &&
	                      counter->rise.kind != NUMBER_NULL && (stale_after == 0 || span <= stale_after);
	if (UNLIKELY(!is_usual)) {
		read_any(walk, measure, track, time);
		return;
	}
	/* One more rise in the window of the step before. */
	sum_add(&track->pending.amount, number_small(value.digits - counter->state.base.digits, value.scale));
	track->pending.span += span;
	counter->state.base = counter->latest = value;
	counter->time = time;
	counter->steps++;
	walk->tallies.steps++;
}

void counter_track_end(struct walk *walk, size_t measure, struct track *track)
{
	struct counter_track *const counter = &track->counter;
	/* If more readings may come, the window of the zero will be closed, and a wrap counts in that of the next. */
	if (counter->has_open_wrap && walk->set->bound == END_OF_TIME && !walk->set->bases)
		resolve_wrap(walk, measure, track, (struct number){ 0 });
	counter->has_open_wrap = false;
	counter->wrap_windows.count = 0;
	if (counter->judged || counter->steps < STEPS_TO_JUDGE || counter->drops * 20 <= counter->steps)
		return;
	counter->judged = true;
	const bool is_mostly = counter->drops * 4 > counter->steps && !walk->plan->spec->has_series;
	walk_found(walk, (struct finding){ .kind = is_mostly ? MOSTLY_DROPS : MANY_DROPS,
	                                   .measure = measure,
	                                   .steps = counter->steps,
	                                   .drops = counter->drops });
}

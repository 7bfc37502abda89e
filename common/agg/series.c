#include "agg/series.h"

#include "agg/counter.h"
#include "agg/readings.h"
#include "base/lines.h"
#include "time/writer.h"
#include "value/arithmetic.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STEPS_TO_JUDGE = 20 };

/* One counter of one series. */
struct base {
	struct counter_state state;
	struct number latest; /* it differs from the base after jitter */
	instant time;
	struct number rise; /* of the latest step, with its span and window */
	duration span;
	instant window;
	uint64_t steps, drops;
	bool judged, has_just_wrapped;
	struct arena bigs;
};

struct series {
	uint64_t serial; /* ids change when stale series are dropped */
	instant newest;
	bool is_due;
	struct base bases[];
};

/* The first series, in the order of keys, about which something must be said. */
struct finding {
	enum { NOTHING, MANY_DROPS, MOSTLY_DROPS, CONFLICT } kind;
	struct span series;
	size_t counter;
	instant time;
	uint64_t steps, drops;
};

struct part {
	struct arena scratch;
	reading_order order;
	struct steps *pending; /* for each counter, in the window at hand */
	uint64_t steps, jitters, lost, negatives;
	int64_t likely_wraps;
	struct finding finding;
};

struct counter {
	const struct operand *operand;
	size_t slot; /* the index of one that reads it */
};

struct series_stage {
	const struct plan *plan;
	struct counter_bases *bases;
	LIST(struct counter) counters;
	size_t threads;
	struct readings *readings; /* these two for each thread */
	struct part *parts;
	struct keymap series;
	uint64_t serials;
	size_t series_after_drop;
	LIST(uint32_t) due;
	struct groups *groups;
	instant bound;
};

static void load_bases(struct series_stage *stage, const struct counter_bases *bases)
{
	for (struct span rest = buf_span(&bases->lines), line; next_line(&rest, &line);) {
		struct span name = line, cell;
		for (size_t counter = 0; counter < stage->counters.count; counter++)
			span_cut_last(&name, '\t');
		struct series *const series = keymap_value_of(&stage->series, name);
		line = span_after(line, MIN(name.len + 1, line.len));
		for (size_t counter = 0; counter < stage->counters.count && span_split(&line, '\t', &cell); counter++) {
			struct base *const base = &series->bases[counter];
			base->state = counter_state_parse(cell, &base->bigs);
			base->time = bases->before - 1;
		}
	}
}

static void save_bases(const struct series_stage *stage, struct counter_bases *bases)
{
	bases->lines.len = 0;
	bases->before = stage->plan->range.end;
	for (size_t id = 0; id < stage->series.keys.count; id++) {
		const struct series *const series = keymap_value(&stage->series, id);
		buf_add(&bases->lines, stage->series.keys.at[id]);
		for (size_t counter = 0; counter < stage->counters.count; counter++) {
			buf_add_byte(&bases->lines, '\t');
			counter_state_write(&bases->lines, &series->bases[counter].state);
		}
		buf_add_byte(&bases->lines, '\n');
	}
}

struct series_stage *series_new(const struct plan *plan, size_t threads, struct counter_bases *bases)
{
	struct series_stage *const stage = NEW(struct series_stage, 1);
	*stage = (struct series_stage){
		.plan = plan, .bases = bases, .threads = threads, .parts = NEW(struct part, threads)
	};
	bool *const is_listed = NEW(bool, plan->operands.count);
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		if (slot->ops->takes != TAKES_STEPS || is_listed[slot->operand->index])
			continue;
		is_listed[slot->operand->index] = true;
		LIST_ADD(stage->counters, (struct counter){ slot->operand, i });
	}
	free(is_listed);
	stage->readings = NEW(struct readings, threads);
	stage->series.value_size = sizeof(struct series) + stage->counters.count * sizeof(struct base);
	for (size_t i = 0; i < threads; i++) {
		stage->readings[i] = (struct readings){ .counters = stage->counters.count,
			                                .has_buckets = plan->bucket_column != NO_COLUMN };
		stage->parts[i].pending = NEW(struct steps, stage->counters.count);
	}
	if (bases)
		load_bases(stage, bases);
	return stage;
}

const struct span *series_keys(const struct series_stage *stage, const struct span *keys, struct evaluation at)
{
	const struct span *const parts[] = { keys, keys_join(&stage->plan->series, at) };
	if (!parts[0] || !parts[1])
		return batch_join(at.batch, parts[0] ? parts : parts + 1, parts[0] || parts[1], '\t');
	return batch_join(at.batch, parts, 2, '\t');
}

void series_add(struct series_stage *stage, const struct span *series, const struct agg_input *inputs,
                const instant *windows, struct batch *batch)
{
	const struct number **const values = arena_alloc(&batch->scratch, stage->counters.count * sizeof *values);
	for (size_t counter = 0; counter < stage->counters.count; counter++) {
		const struct agg_input *const input = &inputs[stage->counters.at[counter].slot];
		values[counter] = input->slot ? input->numbers : NULL;
	}
	readings_add(&stage->readings[batch->worker->index], batch,
	             (struct reading_rows){ series, values, windows, stage->plan->range.start });
}

static void found(struct part *part, struct finding finding)
{
	const struct finding *const old = &part->finding;
	if (finding.kind > old->kind ||
	    (finding.kind == old->kind && finding.kind != NOTHING && span_compare(finding.series, old->series) < 0))
		part->finding = finding;
}

/* Returns what a reading adds to its window, or NULL if it is no step. */
static struct number step(const struct series_stage *stage, struct part *part, struct base *base, instant time,
                          struct number value, duration *span)
{
	const duration stale_after = stage->plan->spec->stale_after;
	const bool counts = time >= stage->plan->range.start;
	const bool has_base = base->state.base.kind != NUMBER_NULL;
	*span = time - base->time;
	base->time = time;
	base->latest = value;
	if (!has_base || (stale_after > 0 && *span > stale_after)) {
		part->lost += counts && has_base;
		base->state = (struct counter_state){ .base = value };
		return (struct number){ 0 };
	}
	const struct counter_step step =
	        counter_step(&base->state, value, stage->plan->spec->wrap_bits, &part->scratch);
	base->has_just_wrapped = step.kind == STEP_WRAP;
	if (!counts)
		return (struct number){ 0 };
	part->steps++;
	base->steps++;
	if (UNLIKELY(step.kind != STEP_RISE)) {
		part->jitters += step.kind == STEP_JITTER || step.kind == STEP_AFTER_GLITCH;
		base->drops += step.kind == STEP_JITTER || step.kind == STEP_RESET;
		if (step.is_from_top_of_32_bits)
			part->likely_wraps += step.kind == STEP_RESET ? 1 : -1;
	}
	return step.rise;
}

static void add_pending(const struct series_stage *stage, size_t thread, struct span key, instant window)
{
	char *states = NULL;
	for (size_t counter = 0; counter < stage->counters.count; counter++) {
		struct steps *const steps = &stage->parts[thread].pending[counter];
		if (sum_count(&steps->rise) == 0)
			continue;
		states = states ? states : groups_find_one(&stage->groups[thread], key, window);
		for (const struct agg_slot *slot = stage->counters.at[counter].operand->slots; slot; slot = slot->next)
			if (slot->ops->add_steps)
				slot->ops->add_steps(states + slot->offset, steps);
		sum_release(&steps->rise);
		steps->span = 0;
	}
}

/* The readings are about to go, and the base must outlast them. */
static void keep_base(const struct series_stage *stage, struct part *part, struct base *base, struct finding about)
{
	struct counter_state *const state = &base->state;
	if (state->base.kind == NUMBER_BIG || state->before_zero.kind == NUMBER_BIG ||
	    base->latest.kind == NUMBER_BIG) {
		struct arena bigs = { 0 };
		state->base = number_copy(state->base, &bigs);
		state->before_zero = number_copy(state->before_zero, &bigs);
		base->latest = number_copy(base->latest, &bigs);
		arena_free(&base->bigs);
		base->bigs = bigs;
	}
	if (base->judged || base->steps < STEPS_TO_JUDGE || base->drops * 20 <= base->steps)
		return;
	base->judged = true;
	about.kind = base->drops * 4 > base->steps && !stage->plan->spec->has_series ? MOSTLY_DROPS : MANY_DROPS;
	about.steps = base->steps;
	about.drops = base->drops;
	found(part, about);
}

/* Among a counter's values at one time the first counts, and the order of threads must not decide which that is. */
static void put_highest_first(const struct part *part, size_t first, size_t counter)
{
	struct reading *const reading = part->order.at[first].item;
	if (first > 0 && ((const struct reading *)part->order.at[first - 1].item)->time == reading->time)
		return;
	for (size_t i = first + 1; i < part->order.count; i++) {
		struct reading *const other = part->order.at[i].item;
		const struct number value = other->values[counter];
		if (other->time != reading->time)
			break;
		if (number_compare(value, reading->values[counter]) > 0) {
			other->values[counter] = reading->values[counter];
			reading->values[counter] = value;
		}
	}
}

/* Adds a reading's step to what is pending for its window. False if it contradicts another at its time. */
ALWAYS_INLINE bool add_reading(const struct series_stage *stage, struct part *part, struct base *base, instant time,
                               struct number value, instant window, struct steps *pending)
{
	if (value.kind == NUMBER_NULL)
		return true;
	if (UNLIKELY(number_is_negative(value))) { /* only a tolerant run lets it get this far */
		part->negatives += time >= stage->plan->range.start;
		return true;
	}
	if (LIKELY(base->state.base.kind == NUMBER_NULL || time > base->time))
		base->rise = step(stage, part, base, time, value, &base->span);
	else if (time == base->time && number_compare(value, base->latest) != 0)
		return time < stage->plan->range.start;
	else if (time < base->time || window == base->window || stage->plan->spec->grid)
		return true; /* it counts once, but after tsbucket --hop once in each of its windows */
	base->window = window;
	pending->span += base->rise.kind != NUMBER_NULL ? base->span : 0;
	sum_add(&pending->rise, base->rise);
	return true;
}

/* After a fall to zero that may be a wrap, looks ahead, so that the rise counts in the window of that reading. */
static NEVER_INLINE void resolve_wrap(const struct series_stage *stage, struct part *part, struct base *base,
                                      size_t index, size_t counter)
{
	base->has_just_wrapped = false;
	if (base->state.before_zero.kind == NUMBER_NULL)
		return;
	struct number next = { 0 };
	for (size_t i = index + 1; i < part->order.count; i++) {
		const struct number value = ((const struct reading *)part->order.at[i].item)->values[counter];
		if (number_sign(value) > 0) {
			next = value;
			break;
		}
	}
	if (next.kind == NUMBER_NULL && (stage->bound != END_OF_TIME || stage->bases))
		return;
	const struct number rest =
	        counter_resolve_wrap(&base->state, next, stage->plan->spec->wrap_bits, &part->scratch);
	if (base->rise.kind == NUMBER_NULL)
		return;
	base->rise = rest;
	sum_add(&part->pending[counter].rise, rest);
}

static void step_series(void *context, size_t index, size_t thread)
{
	const struct series_stage *const stage = context;
	const struct plan *const plan = stage->plan;
	struct part *const part = &stage->parts[thread];
	const struct span name = stage->series.keys.at[stage->due.at[index]],
	                  key = span_first_cells(name, plan->keys.count);
	struct series *const series = keymap_value(&stage->series, stage->due.at[index]);
	series->is_due = false;
	readings_order(stage->readings, stage->threads, name, stage->bound, &part->order);
	for (size_t counter = 0; counter < stage->counters.count; counter++)
		part->pending[counter].series = series->serial;
	struct window window = { 0, plan->has_windows ? NO_TIME : END_OF_TIME };
	for (size_t i = 0; i < part->order.count; i++) {
		const struct reading *const reading = part->order.at[i].item;
		const instant time = reading->time;
		if (time >= window.end) {
			const struct window next =
			        plan->spec->grid ? grid_pane(plan->spec->grid, time)
			                         : (struct window){ reading_bucket(stage->readings, reading), NO_TIME };
			if (next.start != window.start)
				add_pending(stage, thread, key, window.start);
			window = next;
		}
		series->newest = MAX(series->newest, time);
		for (size_t counter = 0; counter < stage->counters.count; counter++) {
			if (plan->spec->tolerant || time < plan->range.start)
				put_highest_first(part, i, counter);
			if (!add_reading(stage, part, &series->bases[counter], time, reading->values[counter],
			                 window.start, &part->pending[counter]))
				found(part, (struct finding){ CONFLICT, name, counter, time, 0, 0 });
			if (UNLIKELY(series->bases[counter].has_just_wrapped))
				resolve_wrap(stage, part, &series->bases[counter], i, counter);
		}
	}
	add_pending(stage, thread, key, window.start);
	for (size_t counter = 0; counter < stage->counters.count; counter++)
		keep_base(stage, part, &series->bases[counter], (struct finding){ .series = name, .counter = counter });
	arena_reset(&part->scratch);
}

/* Returns whether the run may still succeed. */
static bool report_finding(const struct series_stage *stage, struct finding finding)
{
	const struct agg_spec *const spec = stage->plan->spec;
	const bool stops = finding.kind != MANY_DROPS && !spec->tolerant;
	if (spec->quiet && !stops && finding.kind != CONFLICT)
		return true;
	struct buf text = { 0 };
	buf_printf(&text, "counter %s",
	           show(expr_typing(stage->counters.at[finding.counter].operand->expr)->name).text);
	if (finding.series.len > 0)
		buf_printf(&text, " of \"%s\"", show(finding.series).text);
	if (finding.kind == CONFLICT) {
		struct time_writer *const writer = time_writer_new((struct time_style){ .zone = stage->plan->zone });
		buf_printf(&text, " has two different readings at %s",
		           show(time_writer_text(writer, finding.time + stage->plan->ending)).text);
		time_writer_free(writer);
	} else {
		buf_printf(&text, " drops in %" PRIu64 " of its %" PRIu64 " steps, as a gauge or mixed series would",
		           finding.drops, finding.steps);
	}
	buf_printf(&text, " (--series names the columns that tell sources apart)");
	if (stops && !spec->is_incremental)
		fail(EXIT_DATA, "%s", buf_string(&text));
	note("%s", buf_string(&text));
	buf_free(&text);
	return !stops;
}

/* Any reading still to come would find a stale series too old to be its base. */
static bool keep_fresh_series(void *context, void *value)
{
	const struct series_stage *const stage = context;
	struct series *const series = value;
	const bool is_fresh =
	        stage->bound != END_OF_TIME && stage->bound - series->newest <= stage->plan->spec->stale_after;
	for (size_t counter = 0; !is_fresh && counter < stage->counters.count; counter++)
		arena_free(&series->bases[counter].bigs);
	return is_fresh;
}

/* Returns how many readings the series have. */
static size_t list_due_series(struct series_stage *stage)
{
	size_t count = 0;
	stage->due.count = 0;
	for (size_t i = 0; i < stage->threads; i++) {
		const struct keymap *const readings = &stage->readings[i].series;
		count += stage->readings[i].count;
		for (size_t id = 0; id < readings->keys.count; id++) {
			const size_t series_id = keymap_add(&stage->series, readings->keys.at[id]);
			struct series *const series = keymap_value(&stage->series, series_id);
			if (series->serial == 0)
				*series = (struct series){ .serial = ++stage->serials, .newest = NO_TIME };
			if (!series->is_due)
				LIST_ADD(stage->due, (uint32_t)series_id);
			series->is_due = true;
		}
	}
	return count;
}

bool series_step(struct series_stage *stage, instant bound, struct groups *parts)
{
	enum { READINGS_WORTH_THREADS = 1 << 15 };
	stage->bound = bound;
	stage->groups = parts;
	const size_t threads = list_due_series(stage) >= READINGS_WORTH_THREADS ? stage->threads : 1;
	parallel_for(threads, stage->due.count, step_series, stage);
	for (size_t i = 0; i < stage->threads; i++) {
		readings_keep_from(&stage->readings[i], bound);
		found(stage->parts, stage->parts[i].finding);
	}
	const bool is_sound = stage->parts->finding.kind == NOTHING || report_finding(stage, stage->parts->finding);
	stage->parts->finding.kind = NOTHING;
	if (stage->bases)
		save_bases(stage, stage->bases);
	if (bound == END_OF_TIME || stage->series.keys.count > 2 * stage->series_after_drop) {
		keymap_retain(&stage->series, keep_fresh_series, stage);
		stage->series_after_drop = stage->series.keys.count;
	}
	return is_sound;
}

void series_report(struct series_stage *stage)
{
	uint64_t steps = 0, jitters = 0, lost = 0, negatives = 0;
	int64_t likely_wraps = 0;
	for (size_t i = 0; i < stage->threads; i++) {
		steps += stage->parts[i].steps;
		jitters += stage->parts[i].jitters;
		lost += stage->parts[i].lost;
		negatives += stage->parts[i].negatives;
		likely_wraps += stage->parts[i].likely_wraps;
	}
	const struct agg_spec *const spec = stage->plan->spec;
	if (jitters > 0 && !spec->quiet)
		note("%" PRIu64 " drop%s of less than a tenth, or to zero and back, taken as jitter and not as a reset",
		     jitters, jitters == 1 ? "" : "s");
	if (likely_wraps > 0 && spec->wrap_bits == 0 && !spec->quiet)
		note("%" PRId64
		     " drop%s from between 2^31 and 2^32 taken as a reset (--wrap 32 is for counters that wrap)",
		     likely_wraps, likely_wraps == 1 ? "" : "s");
	if (negatives > 0)
		note("%" PRIu64 " negative counter reading%s left out", negatives, negatives == 1 ? "" : "s");
	if (steps == 0 && lost > 0)
		note("every step was lost to --stale-after, which is shorter than the sources' period");
}

void series_free(struct series_stage *stage)
{
	if (!stage)
		return;
	for (struct part *part = stage->parts; part < stage->parts + stage->threads; part++) {
		arena_free(&part->scratch);
		free(part->order.at);
		free(part->pending);
	}
	keymap_free(&stage->series);
	free(stage->counters.at);
	free(stage->due.at);
	free(stage->parts);
	free(stage->readings);
	free(stage);
}

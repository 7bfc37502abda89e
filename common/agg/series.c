#include "agg/series.h"

#include "time/writer.h"
#include "value/arithmetic.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STEPS_TO_JUDGE = 20 };

/* Followed by its window, if that comes from a column. */
struct reading {
	instant time;
	struct number values[]; /* one for each counter */
};

typedef LIST(char) reading_list;

/* One counter of one series. */
struct base {
	struct number value, latest; /* they differ after jitter */
	instant time;
	struct number rise; /* of the latest step, with its span and window */
	duration span;
	instant window;
	uint64_t steps, drops;
	bool judged;
	struct arena bigs;
};

struct series {
	uint64_t serial; /* ids change when stale series are dropped */
	instant newest;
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
	struct keymap readings; /* of reading_list, by series */
	struct arena bigs, scratch;
	LIST(struct sort_item) order;
	struct steps *pending; /* for each counter, in the window at hand */
	uint64_t steps, jitters, lost;
	struct finding finding;
};

struct series_stage {
	const struct plan *plan;
	LIST(const struct operand *) counters;
	size_t stride, threads;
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
	for (struct span rest = buf_span(&bases->lines), line; take_line(&rest, &line);) {
		struct span name = line, cell;
		for (size_t tabs = 0; tabs < stage->counters.count && name.len > 0;)
			tabs += name.ptr[--name.len] == '\t';
		struct series *const series = keymap_value_of(&stage->series, name);
		line = span_after(line, name.len + 1);
		for (struct base *base = series->bases; span_split(&line, '\t', &cell); base++) {
			(void)number_parse(cell, LIMITS_OF_SUMS, &base->bigs, &base->value);
			base->time = bases->before - 1;
		}
	}
}

static void save_bases(const struct series_stage *stage, struct counter_bases *bases)
{
	bases->lines.len = 0;
	bases->before = stage->plan->input.settings->until;
	for (size_t id = 0; id < stage->series.keys.count; id++) {
		const struct series *const series = keymap_value(&stage->series, id);
		buf_add(&bases->lines, stage->series.keys.at[id]);
		for (size_t counter = 0; counter < stage->counters.count; counter++) {
			buf_add_byte(&bases->lines, '\t');
			number_write(&bases->lines, series->bases[counter].value);
		}
		buf_add_byte(&bases->lines, '\n');
	}
}

struct series_stage *series_new(const struct plan *plan, size_t threads)
{
	struct series_stage *const stage = NEW(struct series_stage, 1);
	*stage = (struct series_stage){ .plan = plan, .threads = threads, .parts = NEW(struct part, threads) };
	for (size_t i = 0; i < plan->operands.count; i++) {
		const struct term *term = plan->operands.at[i]->terms;
		while (term && term->family->takes != TAKES_STEPS)
			term = term->next;
		if (term)
			LIST_ADD(stage->counters, plan->operands.at[i]);
	}
	stage->stride = sizeof(struct reading) + stage->counters.count * sizeof(struct number) +
	                (plan->bucket_column != NO_COLUMN ? sizeof(instant) : 0);
	stage->series.value_size = sizeof(struct series) + stage->counters.count * sizeof(struct base);
	for (size_t i = 0; i < threads; i++) {
		stage->parts[i].readings = (struct keymap){ .value_size = sizeof(reading_list), .trims = true };
		stage->parts[i].pending = NEW(struct steps, stage->counters.count);
	}
	if (plan->call->bases)
		load_bases(stage, plan->call->bases);
	return stage;
}

const struct span *series_keys(const struct series_stage *stage, const struct span *keys, struct evaluation at)
{
	const struct span *const parts[] = { keys, keys_join(&stage->plan->series, at) };
	if (!parts[0] || !parts[1])
		return parts[0] ? parts[0] : parts[1] ? parts[1] : batch_join(at.batch, parts, 0, '\t');
	return batch_join(at.batch, parts, 2, '\t');
}

void series_take(struct series_stage *stage, const struct span *series, const struct feed *feeds,
                 const instant *windows, struct evaluation at)
{
	struct batch *const batch = at.batch;
	struct part *const part = &stage->parts[at.thread];
	const size_t counters = stage->counters.count, stride = stage->stride;
	const struct number **const numbers = arena_take(&batch->scratch, counters * sizeof *numbers);
	for (size_t counter = 0; counter < counters; counter++) {
		numbers[counter] = NULL;
		for (size_t i = 0; i < stage->plan->terms.count && !numbers[counter]; i++)
			if (feeds[i].term && feeds[i].term->operand == stage->counters.at[counter] &&
			    feeds[i].term->family->add_steps)
				numbers[counter] = feeds[i].numbers;
	}
	uint32_t *const ids = BATCH_VECTOR(batch, uint32_t);
	keymap_add_all(&part->readings, series, batch->count, ids);
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row] && batch->times[row] >= stage->plan->input.settings->since)
			continue;
		reading_list *const list = keymap_value(&part->readings, ids[row]);
		LIST_RESERVE(*list, stride);
		struct reading *const reading = (struct reading *)(void *)(list->at + list->count);
		list->count += stride;
		reading->time = batch->times[row];
		for (size_t counter = 0; counter < counters; counter++) {
			const struct number number = numbers[counter] ? numbers[counter][row] : (struct number){ 0 };
			reading->values[counter] =
			        number.kind == NUMBER_BIG ? number_copy(number, &part->bigs) : number;
		}
		if (stage->plan->bucket_column != NO_COLUMN)
			memcpy(&reading->values[counters], &windows[row], sizeof(instant));
	}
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
	const duration stale_after = stage->plan->call->stale_after;
	const bool counts = time >= stage->plan->input.settings->since;
	struct number rise = { 0 };
	*span = time - base->time;
	base->time = time;
	base->latest = value;
	if (base->value.kind == NUMBER_NULL || (stale_after > 0 && *span > stale_after)) {
		part->lost += counts && base->value.kind != NUMBER_NULL;
		base->value = value;
		return rise;
	}
	rise = number_subtract(value, base->value, &part->scratch);
	const bool is_drop = number_sign(rise) < 0;
	const bool is_jitter =
	        is_drop && number_compare(number_multiply(rise, number_small(-10, 0), &part->scratch), base->value) < 0;
	if (!is_jitter)
		base->value = value;
	if (!counts)
		return (struct number){ 0 };
	part->steps++;
	part->jitters += is_jitter;
	base->steps++;
	base->drops += is_drop;
	return is_jitter ? number_small(0, 0) : is_drop ? value : rise;
}

/* The keys of a series' group are its first cells. */
static struct span group_key(const struct plan *plan, struct span series)
{
	struct span rest = series, cell = { series.ptr, 0 };
	for (size_t i = 0; i < plan->keys.count; i++)
		span_split(&rest, '\t', &cell);
	return span_between(series.ptr, span_end(cell));
}

static void add_pending(const struct series_stage *stage, size_t thread, struct span key, instant window)
{
	char *states = NULL;
	for (size_t counter = 0; counter < stage->counters.count; counter++) {
		struct steps *const steps = &stage->parts[thread].pending[counter];
		if (sum_count(&steps->rise) == 0)
			continue;
		states = states ? states : groups_find_one(&stage->groups[thread], key, window);
		for (const struct term *term = stage->counters.at[counter]->terms; term; term = term->next)
			if (term->family->add_steps)
				term->family->add_steps(states + term->offset, steps);
		sum_release(&steps->rise);
		steps->span = 0;
	}
}

static instant bucket_of(const struct series_stage *stage, const struct reading *reading)
{
	instant bucket;
	memcpy(&bucket, &reading->values[stage->counters.count], sizeof bucket);
	return bucket;
}

static uint64_t time_word(const void *context, const void *item, size_t depth)
{
	const struct series_stage *const stage = context;
	const struct reading *const reading = item;
	if (depth >= 2)
		return wide_order_word(bucket_of(stage, reading), 0, depth - 2);
	return wide_order_word(reading->time, 0, depth) | (stage->plan->bucket_column != NO_COLUMN);
}

static reading_list *readings_in(const struct part *part, struct span series)
{
	const size_t id = keymap_find(&part->readings, series);
	return id != NO_KEY ? keymap_value(&part->readings, id) : NULL;
}

/* Lists a series' readings that are due, from every thread, in time order. */
static void order_readings(const struct series_stage *stage, struct part *part, struct span series)
{
	part->order.count = 0;
	for (size_t i = 0; i < stage->threads; i++) {
		const reading_list *const list = readings_in(&stage->parts[i], series);
		for (size_t at = 0; list && at < list->count; at += stage->stride)
			if (((const struct reading *)(void *)(list->at + at))->time < stage->bound)
				LIST_ADD(part->order, (struct sort_item){ .item = list->at + at });
	}
	sort_items(part->order.at, part->order.count, time_word, stage, 1);
}

/* The readings are about to go, and the base must outlast them. */
static void settle_base(const struct series_stage *stage, struct part *part, struct base *base, struct finding about)
{
	if (base->value.kind == NUMBER_BIG || base->latest.kind == NUMBER_BIG) {
		struct arena bigs = { 0 };
		base->value = number_copy(base->value, &bigs);
		base->latest = number_copy(base->latest, &bigs);
		arena_free(&base->bigs);
		base->bigs = bigs;
	}
	if (base->judged || base->steps < STEPS_TO_JUDGE || base->drops * 20 <= base->steps)
		return;
	base->judged = true;
	about.kind = base->drops * 4 > base->steps && !stage->plan->call->series ? MOSTLY_DROPS : MANY_DROPS;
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
ALWAYS_INLINE bool take_reading(const struct series_stage *stage, struct part *part, struct base *base, instant time,
                                struct number value, instant window, struct steps *pending)
{
	if (value.kind == NUMBER_NULL)
		return true;
	if (LIKELY(base->value.kind == NUMBER_NULL || time > base->time))
		base->rise = step(stage, part, base, time, value, &base->span);
	else if (time == base->time && number_compare(value, base->latest) != 0)
		return stage->plan->call->tolerant && time < stage->plan->input.settings->since;
	else if (time < base->time || window == base->window || stage->plan->call->grid)
		return true; /* it counts once, but after tsbucket --hop once in each of its windows */
	base->window = window;
	pending->span += base->rise.kind != NUMBER_NULL ? base->span : 0;
	sum_add(&pending->rise, base->rise);
	return true;
}

static void step_series(void *context, size_t index, size_t thread)
{
	const struct series_stage *const stage = context;
	const struct plan *const plan = stage->plan;
	struct part *const part = &stage->parts[thread];
	const struct span name = stage->series.keys.at[stage->due.at[index]], key = group_key(plan, name);
	struct series *const series = keymap_value(&stage->series, stage->due.at[index]);
	order_readings(stage, part, name);
	for (size_t counter = 0; counter < stage->counters.count; counter++)
		part->pending[counter].series = series->serial;
	struct window window = { 0, plan->has_windows ? NO_TIME : END_OF_TIME };
	for (size_t i = 0; i < part->order.count; i++) {
		const struct reading *const reading = part->order.at[i].item;
		const instant time = reading->time;
		if (time >= window.end) {
			const struct window next = plan->call->grid
			                                   ? grid_pane(plan->call->grid, time)
			                                   : (struct window){ bucket_of(stage, reading), NO_TIME };
			if (next.start != window.start)
				add_pending(stage, thread, key, window.start);
			window = next;
		}
		series->newest = MAX(series->newest, time);
		for (size_t counter = 0; counter < stage->counters.count; counter++) {
			if (plan->call->tolerant)
				put_highest_first(part, i, counter);
			if (!take_reading(stage, part, &series->bases[counter], time, reading->values[counter],
			                  window.start, &part->pending[counter]))
				found(part, (struct finding){ CONFLICT, name, counter, time, 0, 0 });
		}
	}
	add_pending(stage, thread, key, window.start);
	for (size_t counter = 0; counter < stage->counters.count; counter++)
		settle_base(stage, part, &series->bases[counter],
		            (struct finding){ .series = name, .counter = counter });
	arena_reset(&part->scratch);
}

static void report_finding(const struct series_stage *stage, struct finding finding)
{
	const struct run_settings *const settings = stage->plan->input.settings;
	const struct agg_call *const call = stage->plan->call;
	const bool stops = finding.kind != MANY_DROPS && !call->tolerant;
	if (call->quiet && !stops && finding.kind != CONFLICT)
		return;
	struct buf text = { 0 };
	buf_printf(&text, "counter %s", show(expr_typing(stage->counters.at[finding.counter]->expr)->name).text);
	if (finding.series.len > 0)
		buf_printf(&text, " of \"%s\"", show(finding.series).text);
	if (finding.kind == CONFLICT) {
		struct time_writer *const writer = time_writer_new((struct time_style){ .zone = settings->zone });
		buf_printf(&text, " has two different readings at %s",
		           show(time_writer_text(writer, finding.time + settings->ending)).text);
		time_writer_free(writer);
	} else {
		buf_printf(&text, " drops in %" PRIu64 " of its %" PRIu64 " steps, as a gauge or mixed series would",
		           finding.drops, finding.steps);
	}
	buf_printf(&text, " (--series names the columns that tell sources apart)");
	if (stops && !settings->live)
		fail(EXIT_DATA, "%s", buf_string(&text));
	note("%s", buf_string(&text));
	if (stops)
		run_mark_failed(stage->plan->input.run);
	buf_free(&text);
}

struct pruning {
	const struct series_stage *stage;
	struct arena *bigs;
};

static bool keep_later_readings(void *context, void *value)
{
	const struct pruning *const pruning = context;
	const struct series_stage *const stage = pruning->stage;
	reading_list *const list = value;
	size_t kept = 0;
	for (size_t at = 0; at < list->count && stage->bound != END_OF_TIME; at += stage->stride) {
		struct reading *const reading = (struct reading *)(void *)(list->at + at);
		if (reading->time < stage->bound)
			continue;
		for (size_t counter = 0; counter < stage->counters.count; counter++)
			reading->values[counter] = number_copy(reading->values[counter], pruning->bigs);
		memmove(list->at + kept, reading, stage->stride);
		kept += stage->stride;
	}
	if ((list->count = kept) == 0)
		free(list->at);
	return kept > 0;
}

/* Any reading still to come would find a stale series too old to be its base. */
static bool keep_fresh_series(void *context, void *value)
{
	const struct series_stage *const stage = context;
	struct series *const series = value;
	const bool is_fresh =
	        stage->bound != END_OF_TIME && stage->bound - series->newest <= stage->plan->call->stale_after;
	for (size_t counter = 0; !is_fresh && counter < stage->counters.count; counter++)
		arena_free(&series->bases[counter].bigs);
	return is_fresh;
}

/* Returns how many bytes of readings the series have. */
static size_t list_due_series(struct series_stage *stage)
{
	size_t bytes = 0;
	stage->due.count = 0;
	for (size_t i = 0; i < stage->threads; i++) {
		const struct keymap *const readings = &stage->parts[i].readings;
		for (size_t id = 0; id < readings->keys.count; id++) {
			const size_t series_id = keymap_add(&stage->series, readings->keys.at[id]);
			struct series *const series = keymap_value(&stage->series, series_id);
			const bool is_new = series->serial == 0;
			if (is_new)
				*series = (struct series){ ++stage->serials, NO_TIME };
			if (is_new || i == 0) /* only a live run comes here twice, and it has one thread */
				LIST_ADD(stage->due, (uint32_t)series_id);
			bytes += ((const reading_list *)keymap_value(readings, id))->count;
		}
	}
	return bytes;
}

void series_step(struct series_stage *stage, instant bound, struct groups *parts, size_t threads)
{
	enum { BYTES_WORTH_THREADS = 1 << 20 };
	stage->bound = bound;
	stage->groups = parts;
	threads = list_due_series(stage) >= BYTES_WORTH_THREADS ? threads : 1;
	parallel_for(threads, stage->due.count, step_series, stage);
	for (size_t i = 0; i < stage->threads; i++) {
		struct part *const part = &stage->parts[i];
		struct arena bigs = { 0 };
		keymap_retain(&part->readings, keep_later_readings, &(struct pruning){ stage, &bigs });
		arena_free(&part->bigs);
		part->bigs = bigs;
		found(stage->parts, part->finding);
	}
	if (stage->parts->finding.kind != NOTHING)
		report_finding(stage, stage->parts->finding);
	stage->parts->finding.kind = NOTHING;
	if (stage->plan->call->bases)
		save_bases(stage, stage->plan->call->bases);
	if (bound == END_OF_TIME || stage->series.keys.count > 2 * stage->series_after_drop) {
		keymap_retain(&stage->series, keep_fresh_series, stage);
		stage->series_after_drop = stage->series.keys.count;
	}
}

void series_report(struct series_stage *stage)
{
	uint64_t steps = 0, jitters = 0, lost = 0;
	for (size_t i = 0; i < stage->threads; i++) {
		steps += stage->parts[i].steps;
		jitters += stage->parts[i].jitters;
		lost += stage->parts[i].lost;
	}
	if (jitters > 0 && !stage->plan->call->quiet)
		note("%" PRIu64 " drop%s of less than a tenth taken as jitter, and not as a reset", jitters,
		     jitters == 1 ? "" : "s");
	if (steps == 0 && lost > 0)
		note("every step was lost to --stale-after, which is shorter than the sources' period");
}

void series_free(struct series_stage *stage)
{
	for (struct part *part = stage->parts; part < stage->parts + stage->threads; part++) {
		keymap_free(&part->readings);
		arena_free(&part->bigs);
		arena_free(&part->scratch);
		free(part->order.at);
		free(part->pending);
	}
	keymap_free(&stage->series);
	free(stage->counters.at);
	free(stage->due.at);
	free(stage->parts);
	free(stage);
}

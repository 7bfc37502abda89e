#include "agg/series/walk.h"
#include "time/writer.h"

#include <inttypes.h>
#include <stdlib.h>

static void list_measures(struct series_set *set)
{
	const struct plan *const plan = set->plan;
	bool *const is_listed = NEW(bool, 2 * plan->operands.count);
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		if (!slot->ops->add_steps)
			continue;
		bool *const listed = &is_listed[2 * slot->operand->index + (slot->ops->takes == TAKES_HOLDS)];
		if (!*listed)
			LIST_ADD(set->measures, (struct measure){ slot->operand, slot->ops->takes, i });
		*listed = true;
	}
	free(is_listed);
}

struct series_set *series_new(const struct plan *plan, struct run *run, struct group_tables *tables,
                              struct counter_bases *bases)
{
	enum { PARTITIONS_MAX = 8 };
	struct series_set *const set = NEW(struct series_set, 1);
	*set = (struct series_set){ .plan = plan, .tables = tables, .bases = bases };
	list_measures(set);
	const size_t threads = run_threads(run);
	set->shape =
	        (struct readings_shape){ .values = set->measures.count,
		                         .has_buckets = plan->bucket_column != NO_COLUMN,
		                         .threads = threads,
		                         .partitions = plan->spec->is_incremental ? 1 : MIN(threads, PARTITIONS_MAX),
		                         .spool = run_spool(run),
		                         .memory = run_memory(run) / 4 };
	set->readings = readings_new(set->shape);
	set->walks = NEW(struct walk, set->shape.partitions);
	for (size_t i = 0; i < set->shape.partitions; i++)
		set->walks[i] = (struct walk){ .set = set,
			                       .plan = plan,
			                       .series.value_size = sizeof(struct series) +
			                                            set->measures.count * sizeof(struct track) };
	if (bases)
		bases_read(set);
	return set;
}

void series_start_new(struct series_set *set, struct walk *walk, size_t first_new)
{
	for (size_t id = first_new; id < walk->series.keys.count; id++) {
		struct series *const series = keymap_value(&walk->series, id);
		*series = (struct series){ .serial = ++set->serials, .time = NO_TIME };
		for (size_t i = 0; i < set->measures.count; i++)
			series->tracks[i].pending.series = series->serial;
	}
}

struct series *series_named(struct series_set *set, struct span name)
{
	struct walk *const walk = &set->walks[readings_partition_of(set->readings, name)];
	const size_t known = walk->series.keys.count, id = keymap_add(&walk->series, name);
	series_start_new(set, walk, known);
	return keymap_value(&walk->series, id);
}

static void release_series(const struct series_set *set, struct series *series)
{
	for (size_t i = 0; i < set->measures.count; i++) {
		arena_free(&series->tracks[i].bigs);
		if (set->measures.at[i].takes == TAKES_STEPS)
			free(series->tracks[i].counter.wrap_windows.at);
	}
}

const struct span *series_keys(const struct series_set *set, const struct span *keys, struct evaluation at)
{
	const struct span *const own = keys_join(&set->plan->series, at);
	const struct span *const parts[] = { keys ? keys : own, own };
	return batch_join(at.batch, parts, (size_t)(keys != NULL) + (own != NULL), '\t');
}

void series_add(struct series_set *set, const struct span *series, const struct agg_input *inputs,
                const instant *windows, struct batch *batch)
{
	const struct number **const values = arena_alloc(&batch->scratch, set->measures.count * sizeof *values);
	for (size_t i = 0; i < set->measures.count; i++) {
		const struct agg_input *const input = &inputs[set->measures.at[i].slot];
		values[i] = input->slot ? input->numbers : NULL;
	}
	bool *const left_out = batch->any_dropped ? BATCH_VECTOR(batch, bool) : NULL;
	for (size_t row = 0; left_out && row < batch->count; row++)
		left_out[row] = batch->dropped[row] && batch->times[row] >= set->plan->range.start;
	readings_add(set->readings, batch->worker->index,
	             (struct reading_rows){ batch->count, series, batch->times, set->shape.has_buckets ? windows : NULL,
	                                    values, left_out });
}

/* Returns whether the run may still succeed. */
static bool report_finding(const struct series_set *set, struct finding finding)
{
	const struct agg_spec *const spec = set->plan->spec;
	const bool stops = finding.kind != MANY_DROPS && !spec->tolerant;
	if (spec->quiet && !stops && finding.kind != CONFLICT)
		return true;
	const struct measure *const measure = &set->measures.at[finding.measure];
	struct buf text = { 0 };
	buf_printf(&text, "%s%s", measure->takes == TAKES_STEPS ? "counter " : "",
	           show(expr_typing(measure->operand->expr)->name).text);
	if (finding.series.len > 0)
		buf_printf(&text, " of \"%s\"", show(finding.series).text);
	if (finding.kind == CONFLICT) {
		buf_printf(&text, " has two different readings at %s",
		           show_time(finding.time + set->plan->ending, set->plan->zone).text);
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

struct forgetting {
	const struct series_set *set;
	instant before;
};

static bool keep_fresh_series(void *context, void *value)
{
	const struct forgetting *const forgetting = context;
	struct series *const series = value;
	const bool is_fresh = series->time >= forgetting->before;
	if (!is_fresh)
		release_series(forgetting->set, series);
	return is_fresh;
}

/* Any reading still to come would find a stale series too old to be its base. Where none goes stale, a limit keeps
 * those that come and go from piling up. */
static void forget_old_series(struct series_set *set)
{
	const duration stale_after = set->plan->spec->stale_after, longest_silence = 35 * DAY;
	struct walk *const walk = set->walks;
	instant newest = NO_TIME;
	for (size_t id = 0; id < walk->series.keys.count; id++)
		newest = MAX(newest, ((const struct series *)keymap_value(&walk->series, id))->time);
	newest = MIN(newest, set->plan->now);
	struct forgetting forgetting = { set, newest - longest_silence };
	if (stale_after > 0)
		forgetting.before = (set->bound != END_OF_TIME ? set->bound : newest) - stale_after;
	keymap_retain(&walk->series, keep_fresh_series, &forgetting);
	walk->kept_series = walk->series.keys.count;
}

static void walk_job(void *set, size_t partition, size_t thread)
{
	walk_partition(set, partition, thread);
}

bool series_walk(struct series_set *set, instant bound)
{
	enum { READINGS_WORTH_THREADS = 1 << 15 };
	const size_t partitions = set->shape.partitions;
	set->bound = bound;
	set->later = readings_new(set->shape);
	for (size_t i = 0; i < partitions; i++) {
		const size_t known = set->walks[i].series.keys.count;
		readings_start(set->readings, i, &set->walks[i].series);
		series_start_new(set, &set->walks[i], known);
	}
	parallel_for(readings_count(set->readings) >= READINGS_WORTH_THREADS ? partitions : 1, partitions, walk_job,
	             set);
	readings_free(set->readings);
	set->readings = set->later;

	struct walk *const first = set->walks;
	for (size_t i = 1; i < partitions; i++)
		walk_found(first, set->walks[i].finding);
	const bool is_sound = first->finding.kind == NOTHING || report_finding(set, first->finding);
	first->finding.kind = NOTHING;
	if (set->bases)
		bases_write(set);
	/* Waiting until the table has doubled keeps the copying in proportion to the rows. */
	if (set->plan->spec->is_incremental && first->series.keys.count > 2 * first->kept_series)
		forget_old_series(set);
	return is_sound;
}

bool series_are_holding(const struct series_set *set)
{
	return set->walks->is_holding;
}

void series_report(const struct series_set *set)
{
	struct tallies all = { 0 };
	for (const struct walk *walk = set->walks; walk < set->walks + set->shape.partitions; walk++) {
		all.steps += walk->tallies.steps;
		all.jitters += walk->tallies.jitters;
		all.lost += walk->tallies.lost;
		all.negatives += walk->tallies.negatives;
		all.likely_wraps += walk->tallies.likely_wraps;
	}
	const struct agg_spec *const spec = set->plan->spec;
	if (all.jitters > 0 && !spec->quiet)
		note("%" PRIu64 " drop%s of less than a tenth, or to zero and back, taken as jitter and not as a reset",
		     all.jitters, all.jitters == 1 ? "" : "s");
	if (all.likely_wraps > 0 && spec->wrap_bits == 0 && !spec->quiet)
		note("%" PRId64
		     " drop%s from between 2^31 and 2^32 taken as a reset (--wrap 32 is for counters that wrap)",
		     all.likely_wraps, all.likely_wraps == 1 ? "" : "s");
	if (all.negatives > 0)
		note("%" PRIu64 " negative counter reading%s left out", all.negatives, all.negatives == 1 ? "" : "s");
	if (all.steps == 0 && all.lost > 0)
		note("every step was lost to --stale-after, which is shorter than the sources' period");
}

void series_free(struct series_set *set)
{
	if (!set)
		return;
	for (struct walk *walk = set->walks; walk < set->walks + set->shape.partitions; walk++) {
		for (size_t id = 0; id < walk->series.keys.count; id++)
			release_series(set, keymap_value(&walk->series, id));
		keymap_free(&walk->series);
		arena_free(&walk->scratch);
	}
	readings_free(set->readings);
	free(set->measures.at);
	free(set->walks);
	free(set);
}

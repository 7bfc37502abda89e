/* Takes one partition's readings in time order, and gives each to the tracks of its series. */
#include "agg/series/walk.h"

void walk_found(struct walk *walk, struct finding finding)
{
	const struct finding *const old = &walk->finding;
	if (finding.kind < old->kind || finding.kind == NOTHING)
		return;
	if (!finding.series.ptr)
		finding.series = walk->series.keys.at[walk->id];
	const int order = finding.kind > old->kind ? -1 : span_compare(finding.series, old->series);
	if (order < 0)
		walk->finding = finding;
}

void walk_add_pending(struct walk *walk, size_t measure, struct track *track)
{
	if (sum_count(&track->pending.amount) == 0)
		return;
	const struct measure *const added = &walk->set->measures.at[measure];
	const struct span key = span_first_cells(walk->series.keys.at[walk->id], walk->plan->keys.count);
	const instant window = walk->plan->has_windows ? track->window.start : 0;
	char *const states = groups_find_one(group_tables_parts(walk->set->tables) + walk->thread, key, window);
	for (const struct agg_slot *slot = added->operand->slots; slot; slot = slot->next)
		if (slot->ops->takes == added->takes)
			slot->ops->add_steps(states + slot->offset, &track->pending);
	sum_release(&track->pending.amount);
	track->pending.span = 0;
	if (++walk->groups_added % BATCH_ROWS == 0 && !walk->plan->spec->is_live) {
		const size_t grown = walk->plan->states_grow ? BATCH_ROWS * sizeof(struct steps) : 0;
		group_tables_trim(walk->set->tables, walk->thread, walk->plan->has_windows ? &window : NULL, 1, grown);
	}
}

void walk_change_window(struct walk *walk, size_t measure, struct track *track, instant time)
{
	const struct plan *const plan = walk->plan;
	struct window window = { NO_TIME, END_OF_TIME };
	if (plan->panes) {
		if (time < walk->pane.start || time >= walk->pane.end)
			walk->pane = grid_pane(plan->panes, time);
		window = walk->pane;
	} else if (plan->has_windows) {
		/* With no end, so that each reading comes here. */
		window = (struct window){ ((const struct series *)keymap_value(&walk->series, walk->id))->bucket,
			                  NO_TIME };
	}
	if (window.start != track->window.start)
		walk_add_pending(walk, measure, track);
	track->window = window;
}

/* Big numbers live in the walk's scratch, or with others that the track no longer needs. */
static NEVER_INLINE void keep_bigs(struct track *track, enum takes takes)
{
	struct arena kept = { 0 };
	if (takes == TAKES_HOLDS) {
		track->hold.value = number_copy(track->hold.value, &kept);
	} else {
		struct counter_track *const counter = &track->counter;
		counter->state.base = number_copy(counter->state.base, &kept);
		counter->state.before_zero = number_copy(counter->state.before_zero, &kept);
		counter->latest = number_copy(counter->latest, &kept);
		counter->rise = number_copy(counter->rise, &kept);
	}
	arena_free(&track->bigs);
	track->bigs = kept;
}

ALWAYS_INLINE void commit_reading(struct walk *walk, struct series *series, const struct measure *measures,
                                  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct track *const track = &series->tracks[i];
		const bool is_counter = measures[i].takes == TAKES_STEPS;
		if (is_counter)
			counter_track_read(walk, i, track, series->time);
		else
			hold_track_read(walk, i, track, series->time);
		track->reading = (struct number){ 0 };
		if (UNLIKELY(track->bigs.chunks || (is_counter && track->counter.rise.kind == NUMBER_BIG)))
			keep_bigs(track, measures[i].takes);
	}
	series->has_reading = false;
}

/* Of different readings at one time the highest counts, whichever thread read it. */
static NEVER_INLINE void keep_highest(struct walk *walk, size_t measure, struct track *track, struct number value,
                                      instant time)
{
	if (value.kind == NUMBER_NULL)
		return;
	const int order = number_compare(value, track->reading);
	if (order != 0 && track->reading.kind != NUMBER_NULL && time >= walk->plan->range.start)
		walk_found(walk, (struct finding){ .kind = CONFLICT, .measure = measure, .time = time });
	if (order > 0)
		track->reading = number_copy(value, &track->bigs);
}

static void walk_slab(struct walk *walk, struct slab slab)
{
	const struct measure *const measures = walk->set->measures.at;
	const size_t count = walk->set->measures.count;
	while (slab_has_more(&slab)) {
		walk->id = slab_next_series(&slab);
		struct series *const series = keymap_value(&walk->series, walk->id);
		if (series->has_reading && (series->time != slab.time || series->bucket != slab.bucket))
			commit_reading(walk, series, measures, count);
		/* Only a reading before --since can be older than an earlier walk's, as it is never late. */
		const bool is_outdated = slab.time < series->time;
		for (size_t i = 0; i < count; i++) {
			const struct number value = decode_number(&slab.rest, &walk->scratch);
			if (UNLIKELY(is_outdated))
				continue;
			if (UNLIKELY(series->has_reading || value.kind == NUMBER_BIG))
				keep_highest(walk, i, &series->tracks[i], value, slab.time);
			else
				series->tracks[i].reading = value;
		}
		if (UNLIKELY(is_outdated))
			continue;
		series->time = slab.time;
		series->bucket = slab.bucket;
		series->has_reading = true;
	}
}

void walk_copy_reading(struct walk *walk, struct span series, instant time, struct decoder *values, struct readings *to)
{
	const size_t count = walk->set->measures.count;
	struct number *const numbers = arena_alloc(&walk->scratch, count * sizeof *numbers);
	const struct number **const vectors = arena_alloc(&walk->scratch, count * sizeof *vectors);
	for (size_t i = 0; i < count; i++) {
		numbers[i] = decode_number(values, &walk->scratch);
		vectors[i] = &numbers[i];
	}
	readings_add(to, 0, (struct reading_rows){ .count = 1, .series = &series, .times = &time, .values = vectors });
	arena_reset(&walk->scratch);
}

static void leave_for_later(struct walk *walk, struct slab slab)
{
	while (slab_has_more(&slab)) {
		const struct span name = walk->series.keys.at[slab_next_series(&slab)];
		walk_copy_reading(walk, name, slab.time, &slab.rest, walk->set->later);
	}
}

void walk_partition(struct series_set *set, size_t partition, size_t thread)
{
	struct walk *const walk = &set->walks[partition];
	walk->thread = thread;
	walk->is_holding = false;
	struct slab slab;
	while (readings_next(set->readings, partition, &slab)) {
		if (slab.time < set->bound)
			walk_slab(walk, slab);
		else
			leave_for_later(walk, slab);
		if (UNLIKELY(walk->scratch.chunks != NULL))
			arena_reset(&walk->scratch);
	}
	for (walk->id = 0; walk->id < walk->series.keys.count; walk->id++) {
		struct series *const series = keymap_value(&walk->series, walk->id);
		if (series->has_reading)
			commit_reading(walk, series, set->measures.at, set->measures.count);
		for (size_t i = 0; i < set->measures.count; i++) {
			if (set->measures.at[i].takes == TAKES_STEPS)
				counter_track_end(walk, i, &series->tracks[i]);
			else
				hold_track_end(walk, i, &series->tracks[i]);
			walk_add_pending(walk, i, &series->tracks[i]);
		}
		arena_reset(&walk->scratch);
	}
}

/* Where the series stand, for a later run: as a store's bases, and in a state file. */
#include "agg/series/walk.h"
#include "base/lines.h"

#include <stdlib.h>

static void read_base(const struct series_set *set, enum takes takes, struct span cell, struct track *track)
{
	if (takes == TAKES_STEPS) {
		track->counter.state = counter_state_parse(cell, &track->bigs);
		track->counter.time = set->bases->before - 1;
		return;
	}
	track->hold = (struct hold_track){ .from = set->bases->before, .until = END_OF_TIME };
	(void)number_parse(cell, LIMITS_OF_SUMS, &track->bigs, &track->hold.value);
}

void bases_read(struct series_set *set)
{
	const size_t count = set->measures.count;
	struct span rest = buf_span(&set->bases->lines), line;
	while (next_line(&rest, &line)) {
		struct span name = line, cell;
		for (size_t i = 0; i < count; i++)
			span_cut_last(&name, '\t');
		struct series *const series = series_named(set, name);
		series->time = set->bases->before - 1;
		line = span_after(line, MIN(name.len + 1, line.len));
		for (size_t i = 0; i < count && span_split(&line, '\t', &cell); i++)
			read_base(set, set->measures.at[i].takes, cell, &series->tracks[i]);
	}
}

/* In the order of the names, which no thread count changes. */
void bases_write(const struct series_set *set)
{
	struct keymap all = { .value_size = sizeof(const struct series *) };
	for (const struct walk *walk = set->walks; walk < set->walks + set->shape.partitions; walk++)
		for (size_t id = 0; id < walk->series.keys.count; id++)
			*(const struct series **)keymap_value_of(&all, walk->series.keys.at[id]) =
			        keymap_value(&walk->series, id);
	struct sort_item *const order = keymap_sorted(&all);
	struct buf *const lines = &set->bases->lines;
	lines->len = 0;
	for (size_t place = 0; place < all.keys.count; place++) {
		const size_t id = keymap_id_of(&all, order[place]);
		const struct series *const series = *(const struct series **)keymap_value(&all, id);
		buf_add(lines, all.keys.at[id]);
		for (size_t i = 0; i < set->measures.count; i++) {
			buf_add_byte(lines, '\t');
			if (set->measures.at[i].takes == TAKES_STEPS)
				counter_state_write(lines, &series->tracks[i].counter.state);
			else
				number_write(lines, series->tracks[i].hold.value);
		}
		buf_add_byte(lines, '\n');
	}
	set->bases->before = set->plan->range.end;
	free(order);
	keymap_free(&all);
}

static void save_track(enum takes takes, const struct track *track, struct buf *out)
{
	if (takes == TAKES_HOLDS) {
		encode_number(out, track->hold.value);
		encode_wide(out, track->hold.from);
		encode_wide(out, track->hold.until);
		return;
	}
	const struct counter_track *const counter = &track->counter;
	encode_number(out, counter->state.base);
	encode_number(out, counter->state.before_zero);
	encode_number(out, counter->latest);
	encode_wide(out, counter->time);
	encode_uint(out, counter->steps);
	encode_uint(out, counter->drops);
	encode_uint(out, counter->judged);
}

static void load_track(enum takes takes, struct track *track, struct decoder *in)
{
	if (takes == TAKES_HOLDS) {
		track->hold.value = decode_number(in, &track->bigs);
		track->hold.from = decode_wide(in);
		track->hold.until = decode_wide(in);
		return;
	}
	struct counter_track *const counter = &track->counter;
	counter->state.base = decode_number(in, &track->bigs);
	counter->state.before_zero = decode_number(in, &track->bigs);
	counter->latest = decode_number(in, &track->bigs);
	counter->time = decode_wide(in);
	counter->steps = decode_uint(in);
	counter->drops = decode_uint(in);
	counter->judged = decode_uint(in) != 0;
}

/* The last serial; the number of series, and each one's name, serial, time and tracks; then each reading that is yet
 * to be walked, as its series' index plus one, its time and its values; then 0. */
void series_save(struct series_set *set, struct buf *out)
{
	struct walk *const walk = set->walks;
	const size_t known = walk->series.keys.count;
	readings_start(set->readings, 0, &walk->series);
	series_start_new(set, walk, known);
	encode_uint(out, set->serials);
	encode_uint(out, walk->series.keys.count);
	for (size_t id = 0; id < walk->series.keys.count; id++) {
		const struct series *const series = keymap_value(&walk->series, id);
		encode_text(out, walk->series.keys.at[id]);
		encode_uint(out, series->serial);
		encode_wide(out, series->time);
		for (size_t i = 0; i < set->measures.count; i++)
			save_track(set->measures.at[i].takes, &series->tracks[i], out);
	}
	struct slab slab;
	while (readings_next(set->readings, 0, &slab)) {
		while (slab_has_more(&slab)) {
			encode_uint(out, slab_next_series(&slab) + 1);
			encode_wide(out, slab.time);
			for (size_t i = 0; i < set->measures.count; i++)
				encode_number(out, decode_number(&slab.rest, &walk->scratch));
		}
	}
	encode_uint(out, 0);
}

void series_load(struct series_set *set, struct decoder *in)
{
	struct walk *const walk = set->walks;
	const uint64_t serials = decode_uint(in);
	for (size_t left = decode_count(in); left > 0; left--) {
		struct series *const series = series_named(set, decode_text(in));
		series->serial = decode_uint(in);
		series->time = decode_wide(in);
		for (size_t i = 0; i < set->measures.count; i++) {
			series->tracks[i].pending.series = series->serial;
			load_track(set->measures.at[i].takes, &series->tracks[i], in);
		}
	}
	set->serials = serials;
	for (uint64_t place = decode_uint(in); place > 0; place = decode_uint(in)) {
		if (place > walk->series.keys.count) {
			decoder_fail(in);
			return;
		}
		walk_copy_reading(walk, walk->series.keys.at[place - 1], decode_wide(in), in, set->readings);
	}
}

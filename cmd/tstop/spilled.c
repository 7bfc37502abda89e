/* A candidate is a record whose key is its own, a tab and the words of its rank, and whose tie is its position. Before
 * those of a key comes a heading, which has no words and the position of the key's first row.
 *
 * Where all rows compete there are no headings, and the first word is the record's time, which compares faster. */
#include "spilled.h"

#include "run/spill.h"

#include <stdlib.h>

struct spilled {
	const struct top_spec *spec;
	bool has_keys;
	const struct run *run;
	struct spill *by_rank, *by_appearance;

	/* Of the key that is being merged. */
	uint64_t first_position, taken;
	bool is_full;
	struct buf last_key; /* of the record before */
	instant last_time;
};

struct spilled *spilled_new(const struct top_spec *spec, bool has_keys, const struct run *run)
{
	struct spilled *const spilled = NEW(struct spilled, 1);
	*spilled = (struct spilled){ spec, has_keys, run,
		                     .by_rank = spill_new(run_spool(run), run_threads(run), run_memory(run) / 4),
		                     .last_time = NO_TIME };
	buf_reserve(&spilled->last_key, 1);
	return spilled;
}

void spilled_free(struct spilled *spilled)
{
	spill_free(spilled->by_rank);
	spill_free(spilled->by_appearance);
	buf_free(&spilled->last_key);
	free(spilled);
}

/* `key` holds the heading, if there is one. */
static void add_candidates(struct spilled *spilled, size_t thread, const struct top_k *top_k, struct ranking ranking,
                           struct buf *key)
{
	enum { AHEAD = 16 };
	const struct sort_item *const items = top_k->candidates.at;
	const size_t count = top_k->candidates.count, heading_len = key->len;
	for (size_t i = 0; i < count; i++) {
		const char *const ahead = items[MIN(i + AHEAD, count - 1)].item;
		prefetch(ahead);
		prefetch(ahead + CACHE_LINE);
		const struct candidate *const candidate = items[i].item;
		uint64_t word = rank_order_word(&ranking, candidate, 0);
		const instant time = spilled->has_keys ? 0 : (instant)word;
		key->len = heading_len;
		if (spilled->has_keys)
			record_key_add_word(key, word);
		for (size_t depth = 1; word & 1; depth++) {
			word = rank_order_word(&ranking, candidate, depth);
			record_key_add_word(key, word);
		}
		spill_add_sorted(
		        spilled->by_rank, thread,
		        &(struct record){ time, candidate->position, buf_span(key), candidate_row(candidate) });
	}
}

void spilled_add(struct spilled *spilled, size_t thread, struct candidates *table, enum type type)
{
	enum { AHEAD = 8 };
	const struct keymap *const by_key = &table->by_key;
	const size_t count = by_key->keys.count;
	struct sort_item *const sorted = keymap_sorted(by_key);
	struct buf key = { 0 };
	buf_reserve(&key, 1);
	for (size_t i = 0; i < count; i++) {
		prefetch(keymap_value(by_key, keymap_id_of(by_key, sorted[MIN(i + AHEAD, count - 1)])));
		const size_t id = keymap_id_of(by_key, sorted[i]);
		struct top_k *const top_k = keymap_value(by_key, id);
		if (top_k->candidates.count == 0)
			continue;
		top_k_cut(top_k, spilled->spec, type, 1);
		key.len = 0;
		if (spilled->has_keys) {
			buf_add(&key, by_key->keys.at[id]);
			buf_add_byte(&key, '\t');
			spill_add_sorted(spilled->by_rank, thread,
			                 &(struct record){ 0, top_k->first_position, buf_span(&key), EMPTY_SPAN });
		}
		add_candidates(spilled, thread, top_k, (struct ranking){ type, spilled->spec->reverse }, &key);
	}
	buf_free(&key);
	free(sorted);
}

bool spilled_is_empty(const struct spilled *spilled)
{
	return spill_is_empty(spilled->by_rank);
}

static bool is_heading(const struct record *record)
{
	return record->key.len > 0 && span_end(record->key)[-1] == '\t';
}

/* Notes the record as the last. */
static bool equals_last(struct spilled *spilled, const struct record *record)
{
	if (record->time == spilled->last_time && text_compare(record->key, buf_span(&spilled->last_key)) == 0)
		return true;
	spilled->last_time = record->time;
	spilled->last_key.len = 0;
	buf_add(&spilled->last_key, record->key);
	return false;
}

/* The next record that has a place, or NULL. */
static const struct record *next_winner(struct spilled *spilled)
{
	while (spilled->has_keys || !spilled->is_full) {
		const struct record *const record = spill_next(spilled->by_rank);
		if (!record)
			break;
		if (is_heading(record)) {
			if (!equals_last(spilled, record))
				spilled->first_position = record->tie;
			spilled->taken = 0;
			spilled->is_full = false;
		} else if (!spilled->is_full) {
			if (takes_place(spilled->spec, &spilled->taken, equals_last(spilled, record)))
				return record;
			spilled->is_full = true;
		}
	}
	return NULL;
}

static void sort_by_appearance(struct spilled *spilled)
{
	spilled->by_appearance = spill_new(run_spool(spilled->run), 1, run_memory(spilled->run) / 2);
	const struct record *winner;
	for (uint64_t place = 0; (winner = next_winner(spilled)); place++)
		spill_add(spilled->by_appearance, 0,
		          &(struct record){ spilled->first_position, place, EMPTY_SPAN, winner->payload });
}

bool spilled_next(struct spilled *spilled, struct span *row)
{
	if (spilled->has_keys && !spilled->by_appearance)
		sort_by_appearance(spilled);
	const struct record *const record =
	        spilled->has_keys ? spill_next(spilled->by_appearance) : next_winner(spilled);
	if (record)
		*row = record->payload;
	return record != NULL;
}

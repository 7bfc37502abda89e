#include "candidates.h"

#include "base/threads.h"

#include <stdlib.h>

struct candidates candidates_empty(const struct top_spec *spec)
{
	return (struct candidates){ spec, .by_key = { .value_size = sizeof(struct top_k), .trims = true } };
}

void candidates_free(struct candidates *table)
{
	for (size_t id = 0; id < table->by_key.keys.count; id++)
		free(((struct top_k *)keymap_value(&table->by_key, id))->candidates.at);
	keymap_free(&table->by_key);
	arena_free(&table->memory);
	*table = candidates_empty(table->spec);
}

size_t candidates_bytes(const struct candidates *table)
{
	/* A list may be half full, and the sort copies it. Each key has its own, and is sorted too. */
	return table->memory.bytes - table->memory.left + keymap_bytes(&table->by_key) +
	       3 * sizeof(struct sort_item) * (table->count - table->count_cut + table->by_key.keys.count);
}

static size_t candidate_size(size_t row_len)
{
	return offsetof(struct candidate, row) + row_len;
}

static struct candidate *new_candidate(struct candidates *table, struct span row, union rank rank, uint64_t position,
                                       enum type type)
{
	struct candidate *const candidate = arena_alloc(&table->memory, candidate_size(row.len));
	*candidate = (struct candidate){ .position = position, .len = (uint32_t)row.len };
	copy_padded(candidate->row, row);
	candidate->rank = rank_copy(type, rank, &table->memory);
	table->count++;
	table->bytes += candidate_size(row.len);
	return candidate;
}

void top_k_cut(struct top_k *top_k, const struct top_spec *spec, enum type type, size_t threads)
{
	struct sort_item *const items = top_k->candidates.at;
	const size_t count = top_k->candidates.count;
	sort_items(items, count, rank_order_word, &(struct ranking){ type, spec->reverse }, threads);
	size_t kept = spec->by ? (size_t)MIN(spec->limit, count) : 0;
	uint64_t taken = kept;
	for (; kept < count; kept++) {
		const bool is_tied = kept > 0 && items[kept].word == items[kept - 1].word &&
		                     rank_compare(type, items[kept].item, items[kept - 1].item) == 0;
		if (!takes_place(spec, &taken, is_tied))
			break;
	}
	top_k->candidates.count = top_k->kept = kept;
	top_k->threshold = taken == spec->limit ? items[kept - 1].item : NULL;
}

static NEVER_INLINE void add(struct candidates *table, struct top_k *top_k, struct candidate *candidate, enum type type,
                             size_t slack)
{
	if (top_k->candidates.count == 0)
		top_k->first_position = candidate->position;
	LIST_ADD(top_k->candidates, (struct sort_item){ .item = candidate });
	const size_t before = top_k->candidates.count;
	if (before < 2 * MAX(top_k->kept, table->spec->limit) + slack)
		return;
	top_k_cut(top_k, table->spec, type, 1);
	table->count_cut += before - top_k->kept;
	for (size_t i = top_k->kept; i < before; i++)
		table->bytes_cut += candidate_size(candidate_row(top_k->candidates.at[i].item).len);
}

/* Frees the memory of the candidates that were cut, once that pays, by moving the others. */
static void reclaim(struct candidates *table, enum type type)
{
	enum { BYTES_WORTH_MOVING = 1 << 18 };
	if (table->bytes_cut <= table->bytes / 2 + BYTES_WORTH_MOVING)
		return;
	struct arena old = table->memory;
	*table = (struct candidates){ table->spec, .by_key = table->by_key };
	for (size_t id = 0; id < table->by_key.keys.count; id++) {
		struct top_k *const top_k = keymap_value(&table->by_key, id);
		struct sort_item *const items = top_k->candidates.at;
		for (size_t i = 0; i < top_k->candidates.count; i++) {
			const struct candidate *const from = items[i].item;
			items[i].item = new_candidate(table, candidate_row(from), from->rank, from->position, type);
		}
		if (top_k->threshold && top_k->kept > 0)
			top_k->threshold = items[top_k->kept - 1].item;
	}
	arena_free(&old);
}

ALWAYS_INLINE void add_rows(struct candidates *table, struct batch *batch, const uint32_t *ids, const union rank *ranks,
                            enum type type)
{
	enum { SLACK_BYTES = 1 << 17 };
	const struct top_spec *const spec = table->spec;
	const int direction = spec->reverse ? -1 : 1, least_lead = spec->ties || !spec->by ? 0 : 1;
	const size_t slack = SLACK_BYTES / MAX(table->by_key.keys.count, 1) / candidate_size(batch->rows[0].len);
	struct top_k *const top_ks = keymap_value(&table->by_key, 0);
	for (size_t row = 0, count = batch->count; row < count; row++) {
		struct top_k *const top_k = &top_ks[ids[row]];
		if (LIKELY(top_k->threshold &&
		           rank_compare(type, &ranks[row], top_k->threshold) * direction < least_lead))
			continue;
		if (!batch->dropped[row])
			add(table, top_k,
			    new_candidate(table, batch->rows[row], ranks[row], batch->position + row, type), type,
			    slack);
	}
}

void candidates_add_batch(struct candidates *table, struct batch *batch, const struct span *keys,
                          const union rank *ranks, enum type type)
{
	uint32_t *const ids = memset(BATCH_VECTOR(batch, uint32_t), 0, batch->count * sizeof *ids);
	if (keys)
		keymap_add_all(&table->by_key, keys, batch->count, ids);
	else
		keymap_add(&table->by_key, EMPTY_SPAN);
	if (type == TYPE_NUMBER)
		add_rows(table, batch, ids, ranks, TYPE_NUMBER);
	else if (type == TYPE_TIME)
		add_rows(table, batch, ids, ranks, TYPE_TIME);
	else
		add_rows(table, batch, ids, ranks, TYPE_TEXT);
	reclaim(table, type);
}

void candidates_add_rank(struct candidates *table, union rank rank, enum type type)
{
	add(table, keymap_value_of(&table->by_key, EMPTY_SPAN), new_candidate(table, EMPTY_SPAN, rank, 0, type), type,
	    0);
	reclaim(table, type);
}

static uint64_t position_word(const void *context, const void *candidate, size_t depth)
{
	(void)context;
	(void)depth;
	return ((const struct candidate *)candidate)->position << 1;
}

static uint64_t appearance_word(const void *context, const void *top_k, size_t depth)
{
	(void)context;
	(void)depth;
	return ((const struct top_k *)top_k)->first_position << 1;
}

/* Leaves `from` empty. */
static void move_list(struct top_k *into, struct top_k *from)
{
	if (from->candidates.count == 0)
		return;
	if (into->candidates.count == 0) {
		*into = *from;
	} else {
		into->first_position = MIN(into->first_position, from->first_position);
		LIST_RESERVE(into->candidates, from->candidates.count);
		memcpy(into->candidates.at + into->candidates.count, from->candidates.at,
		       from->candidates.count * sizeof(struct sort_item));
		into->candidates.count += from->candidates.count;
		free(from->candidates.at);
	}
	*from = (struct top_k){ 0 };
}

struct choosing {
	const struct candidates *table;
	enum type type;
	size_t threads; /* for one key */
};

static void choose_for_key(void *context, size_t id, size_t thread)
{
	(void)thread;
	const struct choosing *const choosing = context;
	struct top_k *const top_k = keymap_value(&choosing->table->by_key, id);
	sort_items(top_k->candidates.at, top_k->candidates.count, position_word, NULL, choosing->threads);
	top_k_cut(top_k, choosing->table->spec, choosing->type, choosing->threads);
}

struct sort_item *candidates_choose(struct candidates *tables, size_t threads, enum type type, size_t *count)
{
	enum { BYTES_WORTH_THREADS = 1 << 20 };
	struct keymap *const by_key = &tables->by_key;
	for (struct candidates *table = tables + 1; table < tables + threads; table++)
		for (size_t id = 0; id < table->by_key.keys.count; id++)
			move_list(keymap_value_of(by_key, table->by_key.keys.at[id]), keymap_value(&table->by_key, id));
	const size_t key_count = by_key->keys.count;
	struct choosing choosing = { tables, type, key_count == 1 ? threads : 1 };
	parallel_for(tables->bytes > BYTES_WORTH_THREADS ? threads : 1, key_count, choose_for_key, &choosing);

	struct sort_item *const order = NEW(struct sort_item, key_count);
	for (size_t id = 0; id < key_count; id++)
		order[id].item = keymap_value(by_key, id);
	sort_items(order, key_count, appearance_word, NULL, threads);
	struct top_k all = { 0 };
	for (size_t i = 0; i < key_count; i++)
		move_list(&all, order[i].item);
	free(order);
	*count = all.candidates.count;
	return all.candidates.at;
}

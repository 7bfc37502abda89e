/* distinct: a set of cells for each group. There may be millions of sets, so each is a bare table, in which a
 * short cell is its own entry. */
#include "agg/aggregate.h"

#include <stdlib.h>

enum { SHORT_MAX = 15, LONG_TAG = 0xff, TAG_SHIFT = 56 };

struct long_cell {
	size_t len;
	char bytes[];
};

/* The top byte of `tail` is the length of a short cell, LONG_TAG, or 0 in a free entry. */
struct entry {
	union {
		uint64_t head;
		struct long_cell *cell;
	};
	uint64_t tail; /* for a long cell, its hash */
};

struct set {
	struct entry *entries;
	uint32_t count, mask;
	size_t long_bytes;
};

static bool is_long(struct entry entry)
{
	return entry.tail >> TAG_SHIFT == LONG_TAG;
}

static struct span long_text(struct entry entry)
{
	return (struct span){ entry.cell->bytes, entry.cell->len };
}

static uint32_t hash_entry(const struct hash_seed *seed, struct entry entry)
{
	return is_long(entry) ? (uint32_t)entry.tail
	                      : hash_finish(hash_mix(entry.head ^ seed->word[0], entry.tail ^ seed->word[1]));
}

static NEVER_INLINE void grow(struct set *set, const struct hash_seed *seed, size_t count)
{
	if (count > INT32_MAX / 2)
		fail(EXIT_DATA, "more than %d distinct values in a group", INT32_MAX / 2);
	size_t size = 4;
	while (size / 4 * 3 < count)
		size *= 2;
	const struct set grown = { NEW_RESIDENT(struct entry, size), set->count, (uint32_t)size - 1, set->long_bytes };
	for (size_t i = 0; set->entries && i <= set->mask; i++) {
		if (set->entries[i].tail == 0)
			continue;
		size_t slot = hash_entry(seed, set->entries[i]);
		while (grown.entries[slot & grown.mask].tail != 0)
			slot++;
		grown.entries[slot & grown.mask] = set->entries[i];
	}
	free(set->entries);
	*set = grown;
}

ALWAYS_INLINE void reserve(struct set *set, const struct hash_seed *seed, size_t count)
{
	if (UNLIKELY(count > ((size_t)set->mask + 1) / 4 * 3))
		grow(set, seed, count);
}

/* `text` is that of a long entry, whose own pointer is not used. */
ALWAYS_INLINE void insert(struct set *set, struct entry entry, uint32_t hash, struct span text)
{
	struct entry *found;
	for (size_t slot = hash; (found = &set->entries[slot & set->mask])->tail != 0; slot++)
		if (found->tail == entry.tail &&
		    (is_long(entry) ? span_equal(long_text(*found), text) : found->head == entry.head))
			return;
	if (is_long(entry)) {
		entry.cell = reallocate(NULL, sizeof *entry.cell + text.len, 1);
		entry.cell->len = text.len;
		set->long_bytes += sizeof *entry.cell + text.len;
		memcpy(entry.cell->bytes, text.ptr, text.len);
	}
	*found = entry;
	set->count++;
}

/* That of a long cell does not point to it yet. */
ALWAYS_INLINE struct entry entry_of(const struct hash_seed *seed, struct span text)
{
	if (text.len > SHORT_MAX)
		return (struct entry){ .tail = (uint64_t)LONG_TAG << TAG_SHIFT | hash_text(seed, text) };
	const size_t head_len = MIN(text.len, 8);
	return (struct entry){ .head = load_first(text.ptr, head_len),
		               .tail = load_first(text.ptr + 8, text.len - head_len) | text.len << TAG_SHIFT };
}

static void add(const struct agg_input *input)
{
	const struct hash_seed seed = hash_seed();
	struct entry *const entries = arena_alloc(input->scratch, input->count * sizeof *entries);
	uint32_t *const hashes = arena_alloc(input->scratch, input->count * sizeof *hashes);
	FOR_INPUT (input) {
		const struct span text = input->texts[row];
		entries[row] = entry_of(&seed, text);
		hashes[row] = hash_entry(&seed, entries[row]);
		const struct set *const set = ROW_STATE(input);
		if (set->entries)
			prefetch(&set->entries[hashes[row] & set->mask]);
	}
	FOR_INPUT (input) {
		struct set *const set = ROW_STATE(input);
		if (input->texts[row].len == 0)
			continue;
		reserve(set, &seed, set->count + 1);
		insert(set, entries[row], hashes[row], input->texts[row]);
	}
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	const struct hash_seed seed = hash_seed();
	struct set *const set = into;
	const struct set *const other = from;
	/* Entries come in the order of their hashes, and would pile up in a table that has yet to grow. */
	reserve(set, &seed, (size_t)set->count + other->count);
	for (size_t i = 0; other->entries && i <= other->mask; i++) {
		const struct entry entry = other->entries[i];
		if (entry.tail != 0)
			insert(set, entry, hash_entry(&seed, entry), is_long(entry) ? long_text(entry) : EMPTY_SPAN);
	}
}

static void release(void *state)
{
	struct set *const set = state;
	for (size_t i = 0; set->entries && i <= set->mask; i++)
		if (is_long(set->entries[i]))
			free(set->entries[i].cell);
	free(set->entries);
}

static size_t heap_bytes(const void *state)
{
	const struct set *const set = state;
	return set->entries ? ((size_t)set->mask + 1) * sizeof *set->entries + set->long_bytes : 0;
}

static void save_short_cell(struct entry entry, struct buf *out)
{
	const size_t len = entry.tail >> TAG_SHIFT;
	char *const to = put_uint(buf_reserve(out, 1 + SHORT_MAX), len);
	for (size_t i = 0; i < 8; i++) {
		to[i] = (char)(entry.head >> 8 * i);
		to[8 + i] = (char)(entry.tail >> 8 * i);
	}
	buf_commit(out, to + len);
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	const struct set *const set = state;
	encode_uint(out, set->count);
	for (size_t i = 0; set->entries && i <= set->mask; i++) {
		if (is_long(set->entries[i]))
			encode_text(out, long_text(set->entries[i]));
		else if (set->entries[i].tail != 0)
			save_short_cell(set->entries[i], out);
	}
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	const struct hash_seed seed = hash_seed();
	const size_t count = decode_count(in);
	reserve(state, &seed, count);
	for (size_t i = 0; i < count; i++) {
		const struct span text = decode_text(in);
		const struct entry entry = entry_of(&seed, text);
		if (text.len > 0)
			insert(state, entry, hash_entry(&seed, entry), text);
	}
}

static struct value finish(void *state, const struct finish_context *context)
{
	(void)context;
	return (struct value){ .number = number_small(((const struct set *)state)->count, 0) };
}

static const struct agg_ops sets = { sizeof(struct set), TAKES_VALUES,       .add = add,
	                             .merge = merge,     .release = release, .heap_bytes = heap_bytes,
	                             .grows = true,      .save = save,       .load = load };

const struct agg_function distinct_function = { "distinct", &sets, finish, SUITS_ANY, .gap = GAP_ZERO };

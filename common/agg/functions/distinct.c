/* distinct: a set of cells for each group. There may be millions of sets, so each is a bare table, in which a
 * short cell is its own entry.
 *
 * A set that outgrows its memory moves its cells to pages and starts again. Pages may then repeat cells, so they are
 * counted at the end: in one table if they fit, and otherwise by sorting. */
#include "agg/aggregate.h"
#include "run/spill.h"

#include <stdlib.h>

enum { SHORT_MAX = 15, LONG_TAG = 0xff, TAG_SHIFT = 56 };

enum { LONG_OVERHEAD = 24 }; /* its length, and what malloc adds */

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
	struct overflow *overflow; /* each page is a series of texts */
	struct entry *entries;
	size_t count, mask, long_bytes;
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

static size_t table_size(uint64_t count)
{
	size_t size = 4;
	while (size / 4 * 3 < count)
		size *= 2;
	return size;
}

static bool fits(const struct agg_slot *slot, uint64_t count, uint64_t long_bytes)
{
	return count <= INT32_MAX / 2 && table_size(count) * sizeof(struct entry) + long_bytes <= slot->memory;
}

static NEVER_INLINE void grow(struct set *set, const struct hash_seed *seed, size_t count)
{
	const size_t size = table_size(count);
	struct set grown = *set;
	grown.entries = NEW_RESIDENT(struct entry, size);
	grown.mask = size - 1;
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

static void free_cells(struct set *set)
{
	for (size_t i = 0; set->entries && set->long_bytes > 0 && i <= set->mask; i++)
		if (is_long(set->entries[i]))
			free(set->entries[i].cell);
	free(set->entries);
	*set = (struct set){ .overflow = set->overflow };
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

static void save_cell(struct entry entry, struct buf *out)
{
	if (is_long(entry))
		encode_text(out, long_text(entry));
	else
		save_short_cell(entry, out);
}

static void shed(const struct agg_slot *slot, void *state)
{
	struct set *const set = state;
	struct buf page = { 0 };
	size_t cells = 0;
	for (size_t i = 0; set->entries && i <= set->mask; i++) {
		const struct entry entry = set->entries[i];
		if (entry.tail == 0)
			continue;
		if (cells > 0 && page.len + VARINT_MAX + (is_long(entry) ? entry.cell->len : SHORT_MAX) > PAGE_BYTES) {
			overflow_add(&set->overflow, slot->spool, &page, cells);
			cells = 0;
		}
		save_cell(entry, &page);
		cells++;
	}
	if (cells > 0)
		overflow_add(&set->overflow, slot->spool, &page, cells);
	buf_free(&page);
	free_cells(set);
}

static NEVER_INLINE void make_room(struct set *set, const struct agg_slot *slot, const struct hash_seed *seed,
                                   size_t more)
{
	if (!fits(slot, set->count + more, set->long_bytes))
		shed(slot, set);
	grow(set, seed, set->count + more);
}

ALWAYS_INLINE void reserve(struct set *set, const struct agg_slot *slot, const struct hash_seed *seed, size_t more)
{
	if (UNLIKELY(set->count + more > (set->mask + 1) / 4 * 3 || set->long_bytes > slot->memory))
		make_room(set, slot, seed, more);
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
		set->long_bytes += LONG_OVERHEAD + text.len;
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
		reserve(set, input->slot, &seed, 1);
		insert(set, entries[row], hashes[row], input->texts[row]);
	}
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	const struct hash_seed seed = hash_seed();
	struct set *const set = into;
	const struct set *const other = from;
	overflow_share(&set->overflow, other->overflow);
	/* Entries come in the order of their hashes, and would pile up in a table that has yet to grow. */
	reserve(set, slot, &seed, other->count);
	for (size_t i = 0; other->entries && i <= other->mask; i++) {
		const struct entry entry = other->entries[i];
		if (entry.tail != 0)
			insert(set, entry, hash_entry(&seed, entry), is_long(entry) ? long_text(entry) : EMPTY_SPAN);
	}
}

static void release(void *state)
{
	struct set *const set = state;
	free_cells(set);
	overflow_free(set->overflow);
}

static size_t heap_bytes(const void *state)
{
	const struct set *const set = state;
	const size_t table_bytes = set->entries ? (set->mask + 1) * sizeof *set->entries : 0;
	return table_bytes + set->long_bytes + overflow_heap_bytes(set->overflow);
}

static void save_cells(const struct set *set, struct buf *out)
{
	for (size_t i = 0; set->entries && i <= set->mask; i++)
		if (set->entries[i].tail != 0)
			save_cell(set->entries[i], out);
}

static void save_held(const void *state, struct buf *out)
{
	encode_uint(out, ((const struct set *)state)->count);
	save_cells(state, out);
}

/* The count of the cells, and then those. They may repeat. */
static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	const struct set *const set = state;
	encode_uint(out, set->count + overflow_values(set->overflow));
	save_cells(set, out);
	struct buf page = { 0 };
	for (size_t i = 0; i < overflow_pages(set->overflow); i++) {
		overflow_read(set->overflow, i, &page);
		buf_add(out, buf_span(&page));
	}
	buf_free(&page);
}

ALWAYS_INLINE void insert_text(struct set *set, const struct hash_seed *seed, struct span text)
{
	const struct entry entry = entry_of(seed, text);
	if (text.len > 0)
		insert(set, entry, hash_entry(seed, entry), text);
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	const struct hash_seed seed = hash_seed();
	const size_t count = decode_count(in);
	if (fits(slot, count, 0))
		reserve(state, slot, &seed, count);
	for (size_t i = 0; i < count; i++) {
		reserve(state, slot, &seed, 1);
		insert_text(state, &seed, decode_text(in));
	}
}

/* Moves the cells of the pages into the spill or, without one, back into the table, which has room for them. */
static void drain_pages(struct set *set, struct spill *spill)
{
	enum { BELOW_FIRST_WORD = 20 }; /* the bits of a time that the sort looks at only in a second step */
	const struct hash_seed seed = hash_seed();
	struct buf page = { 0 };
	for (size_t i = 0; i < set->overflow->page_count; i++) {
		overflow_read(set->overflow, i, &page);
		for (struct decoder in = decoder_of(buf_span(&page)); in.at < in.end;) {
			const struct span text = decode_text(&in);
			if (!spill) {
				insert_text(set, &seed, text);
				continue;
			}
			const instant hash = (instant)hash_text(&seed, text) << BELOW_FIRST_WORD;
			spill_add(spill, 0, &(struct record){ hash, 0, text, EMPTY_SPAN });
		}
	}
	buf_free(&page);
	overflow_free(set->overflow);
	set->overflow = NULL;
}

static uint64_t count_by_sorting(struct set *set, const struct agg_slot *slot)
{
	shed(slot, set);
	struct spill *const spill = spill_new(slot->spool, 1, slot->memory);
	drain_pages(set, spill);
	uint64_t count = 0;
	struct buf last = { 0 };
	for (const struct record *record = spill_next(spill); record; record = spill_next(spill)) {
		if (count > 0 && span_equal(record->key, buf_span(&last)))
			continue;
		count++;
		last.len = 0;
		buf_add(&last, record->key);
	}
	buf_free(&last);
	spill_free(spill);
	return count;
}

/* Afterwards the set has its whole count, but maybe not its cells. */
static NEVER_INLINE void count_pages(struct set *set, const struct agg_slot *slot)
{
	const uint64_t count = set->count + set->overflow->value_count;
	/* Each long cell takes over SHORT_MAX bytes of a page. */
	const uint64_t most_long_bytes = set->long_bytes + set->overflow->bytes * (1 + LONG_OVERHEAD / SHORT_MAX);
	if (fits(slot, count, most_long_bytes)) {
		const struct hash_seed seed = hash_seed();
		grow(set, &seed, count);
		drain_pages(set, NULL);
	} else {
		set->count = count_by_sorting(set, slot);
	}
}

static struct value finish(void *state, const struct finish_context *context)
{
	struct set *const set = state;
	if (UNLIKELY(set->overflow))
		count_pages(set, context->slot);
	return (struct value){ .number = number_small((int64_t)set->count, 0) };
}

static const struct agg_ops sets = { sizeof(struct set), TAKES_VALUES,          .add = add,
	                             .merge = merge,     .release = release,    .heap_bytes = heap_bytes,
	                             .grows = true,      .save = save,          .load = load,
	                             .shed = shed,       .save_held = save_held };

const struct agg_function distinct_function = { "distinct", &sets, finish, SUITS_ANY, .gap = GAP_ZERO };

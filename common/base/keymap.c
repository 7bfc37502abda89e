#include "base/keymap.h"

#include <stdlib.h>

/* It does not read past the end of the map's own copy, where the next bytes may be a cache miss. */
ALWAYS_INLINE bool same_key(struct span key, struct span known)
{
	if (key.len != known.len)
		return false;
	if (key.len < 8)
		return load_first(key.ptr, key.len) == load_first(known.ptr, key.len);
	uint64_t difference = load_word(span_end(key) - 8) ^ load_word(span_end(known) - 8);
	for (size_t at = 0; at + 8 < key.len; at += 8)
		difference |= load_word(key.ptr + at) ^ load_word(known.ptr + at);
	return difference == 0;
}

/* The key's slot, or the free one where it belongs. */
ALWAYS_INLINE struct slot *locate(const struct keymap *map, struct span key, uint32_t hash)
{
	struct slot *slot = slots_first(&map->slots, hash);
	while (LIKELY(slot->id_plus_one != 0) && !same_key(key, map->keys.at[slot->id_plus_one - 1]))
		slot = slots_next(&map->slots, slot);
	return slot;
}

/* For a key that was not found as it is. Trimming only here costs clean keys nothing. */
static NEVER_INLINE uint32_t insert(struct keymap *map, struct span key, uint32_t hash)
{
	if (map->trims && span_trim(key).len < key.len)
		return (uint32_t)keymap_add(map, span_trim(key));
	map->longest = MAX(map->longest, key.len);
	const size_t id = map->keys.count, capacity = map->keys.capacity;
	LIST_ADD(map->keys, arena_copy_padded(&map->copies, key));
	if (map->keys.capacity != capacity)
		map->values = reallocate(map->values, map->keys.capacity, map->value_size);
	memset(keymap_value(map, id), 0, map->value_size);
	slots_reserve(&map->slots, id + 1);
	slots_insert(&map->slots, (struct slot){ hash, (uint32_t)id + 1 });
	return (uint32_t)id;
}

ALWAYS_INLINE uint32_t find_or_insert(struct keymap *map, struct span key, uint32_t hash)
{
	const uint32_t found = locate(map, key, hash)->id_plus_one;
	return LIKELY(found != 0) ? found - 1 : insert(map, key, hash);
}

enum { KEYS_AT_ONCE = 256 };

/* For a map that outgrows the CPU's cache. A lookup is three dependent loads, which are started one level at a time
 * for all keys, so that their misses overlap. */
static void add_with_prefetch(struct keymap *map, const struct span *keys, size_t count, uint32_t *ids)
{
	const struct hash_seed seed = map->seed;
	const struct slots slots = map->slots;
	uint32_t hashes[KEYS_AT_ONCE];
	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_text(&seed, keys[i]);
		slots_prefetch(&slots, hashes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		ids[i] = slots_guess(&slots, hashes[i]);
		prefetch(&map->keys.at[ids[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		prefetch(map->keys.at[ids[i]].ptr);
		prefetch(keymap_value(map, ids[i]));
	}
	for (size_t i = 0; i < count; i++)
		if (UNLIKELY(!same_key(keys[i], map->keys.at[ids[i]])))
			ids[i] = find_or_insert(map, keys[i], hashes[i]);
}

static NEVER_INLINE void add_by_index(struct keymap *map, const struct span *keys, size_t count, uint32_t *ids)
{
	if (map->keys.count > KEYS_IN_CPU_CACHE && count > 1) {
		for (size_t first = 0; first < count; first += KEYS_AT_ONCE)
			add_with_prefetch(map, keys + first, MIN(count - first, KEYS_AT_ONCE), ids + first);
		return;
	}
	const struct hash_seed seed = map->seed;
	for (size_t i = 0; i < count; i++)
		ids[i] = hash_text(&seed, keys[i]);
	for (size_t i = 0; i < count; i++)
		ids[i] = find_or_insert(map, keys[i], ids[i]);
}

/* Few and short keys are the usual case. For them a cache holds each key whole, in words, where one probe finds it.
 * Keys that collide there fall back on the index. */
enum { CACHE_BITS = 12, CACHED_KEYS_MAX = 1024, ENTRY_WORDS = PIECE / 8 };

struct cached_key {
	uint64_t words[ENTRY_WORDS];
	size_t len_plus_one;
	uint32_t id;
};

static NEVER_INLINE void cache_key(struct keymap *map, struct span key, struct cached_key *entry)
{
	for (size_t i = 0; i < ENTRY_WORDS; i++)
		entry->words[i] = piece_word(key.ptr, piece_mask(key.len), i);
	entry->len_plus_one = key.len + 1;
	/* Many misses mean collisions, so try another hash. Old entries stay valid, as each holds its whole key. */
	if (++map->cache_misses > 16 * map->keys.count) {
		map->cache_misses = 0;
		for (size_t i = 0; i < ENTRY_WORDS; i++)
			map->weights.word[i] = hash_mix(map->weights.word[i], map->seed.word[i]) | 1;
	}
	add_by_index(map, &key, 1, &entry->id);
}

ALWAYS_INLINE void add_by_cache(struct keymap *map, const struct span *keys, size_t count, uint32_t *ids,
                                size_t word_count)
{
	struct cached_key *const cache = map->cache;
	const struct hash_seed weights = map->weights;
	for (const struct span *key = keys; key < keys + count; key++, ids++) {
		const size_t len = key->len;
		if (UNLIKELY(len > 8 * word_count)) {
			add_by_index(map, key, 1, ids);
			continue;
		}
		uint64_t words[ENTRY_WORDS] = { 0 }, hash = 0;
#pragma GCC unroll 4
		for (size_t i = 0; i < word_count; i++) {
			words[i] = piece_word(key->ptr, piece_mask(len), i);
			hash += words[i] * weights.word[i];
		}
		struct cached_key *const entry = &cache[hash >> (64 - CACHE_BITS)];
		bool same = entry->len_plus_one == len + 1;
#pragma GCC unroll 4
		for (size_t i = 0; i < word_count; i++)
			same = LIKELY(same) && entry->words[i] == words[i];
		if (UNLIKELY(!same))
			cache_key(map, *key, entry);
		*ids = entry->id;
	}
}

void keymap_reserve(struct keymap *map, size_t count)
{
	if (!map->slots.at)
		map->weights = map->seed = hash_seed();
	slots_reserve(&map->slots, MAX(count, 1));
}

void keymap_add_all(struct keymap *map, const struct span *keys, size_t count, uint32_t *ids)
{
	enum { WORTH_CACHE = 256 };
	if (!map->slots.at)
		keymap_reserve(map, 1);
	map->lookups += count;
	if (!map->cache && map->lookups >= WORTH_CACHE + 2 * map->keys.count && map->keys.count > 0 &&
	    map->keys.count <= CACHED_KEYS_MAX)
		map->cache = NEW(struct cached_key, 1 << CACHE_BITS);
	if (!map->cache || map->keys.count > CACHED_KEYS_MAX || map->longest > PIECE)
		add_by_index(map, keys, count, ids);
	else if (map->longest <= 8)
		add_by_cache(map, keys, count, ids, 1);
	else if (map->longest <= 16)
		add_by_cache(map, keys, count, ids, 2);
	else
		add_by_cache(map, keys, count, ids, ENTRY_WORDS);
}

size_t keymap_add(struct keymap *map, struct span key)
{
	uint32_t id;
	keymap_add_all(map, &key, 1, &id);
	return id;
}

size_t keymap_find(const struct keymap *map, struct span key)
{
	return map->slots.at ? (size_t)locate(map, key, hash_text(&map->seed, key))->id_plus_one - 1 : NO_KEY;
}

void keymap_retain(struct keymap *map, bool (*keep)(void *context, void *value), void *context)
{
	struct keymap retained = { .value_size = map->value_size, .trims = map->trims };
	for (size_t id = 0; id < map->keys.count; id++)
		if (keep(context, keymap_value(map, id)))
			memcpy(keymap_value_of(&retained, map->keys.at[id]), keymap_value(map, id), map->value_size);
	keymap_free(map);
	*map = retained;
}

void keymap_drop_index(struct keymap *map)
{
	free(map->values);
	free(map->slots.at);
	map->values = NULL;
	map->slots = (struct slots){ 0 };
}

void keymap_free(struct keymap *map)
{
	free(map->keys.at);
	free(map->values);
	free(map->cache);
	free(map->slots.at);
	arena_free(&map->copies);
	*map = (struct keymap){ .value_size = map->value_size, .trims = map->trims };
}

struct sort_item *keymap_sorted(const struct keymap *map)
{
	struct sort_item *const items = NEW(struct sort_item, map->keys.count);
	for (size_t id = 0; id < map->keys.count; id++)
		items[id].item = &map->keys.at[id];
	sort_items(items, map->keys.count, span_order_word, NULL, 1);
	return items;
}

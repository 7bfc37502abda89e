/* Gives each different key a dense id, from 0 in order of first appearance, and a value of a fixed size.
 *
 * Keys are padded bytes. The map owns a copy of each, which never moves; values start zeroed, and move when a key
 * is added. It has no lock. A zeroed map with its value_size set is empty. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/slots.h"
#include "base/sort.h"

struct keymap {
	size_t value_size;
	bool trims; /* spaces around a key that is added do not count */
	size_t longest;
	LIST(struct span) keys;
	char *values;
	struct slots slots;
	struct arena copies;
	struct hash_seed seed;

	struct cached_key *cache; /* in front of the index, for few and short keys */
	struct hash_seed weights; /* of the cache's hash */
	size_t lookups, cache_misses;
};

#define NO_KEY SIZE_MAX

enum { KEYS_IN_CPU_CACHE = 8192 }; /* with more keys than this, prefetching pays */

void keymap_reserve(struct keymap *map, size_t count); /* room in the index for so many keys in all */
void keymap_add_all(struct keymap *map, const struct span *keys, size_t count, uint32_t *ids);
size_t keymap_add(struct keymap *map, struct span key);
size_t keymap_find(const struct keymap *map, struct span key); /* or NO_KEY */

static inline void *keymap_value(const struct keymap *map, size_t id)
{
	return map->values + id * map->value_size;
}

static inline void *keymap_value_of(struct keymap *map, struct span key)
{
	return keymap_value(map, keymap_add(map, key));
}

static inline size_t keymap_bytes(const struct keymap *map) /* that are in use */
{
	return map->copies.bytes - map->copies.left + map->slots.mask * sizeof(struct slot) +
	       map->keys.count * (sizeof(struct span) + map->value_size);
}

/* An item for each key, in the order of their bytes. The caller frees them. */
struct sort_item *keymap_sorted(const struct keymap *map);

static inline size_t keymap_id_of(const struct keymap *map, struct sort_item sorted)
{
	return (size_t)((const struct span *)sorted.item - map->keys.at);
}

/* Keeps only the keys that `keep` accepts, in their order, under new ids. It releases what the others hold. */
void keymap_retain(struct keymap *map, bool (*keep)(void *context, void *value), void *context);
void keymap_drop_index(struct keymap *map); /* frees the values too; only the list of keys is left */
void keymap_free(struct keymap *map);       /* leaves it empty and usable */

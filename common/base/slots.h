/* The index of a hash table: open addressing from a hash to the ids of entries that are kept elsewhere. */
#pragma once

#include "base/compiler.h"

struct slot {
	uint32_t hash;
	uint32_t id_plus_one; /* 0 in a free slot */
};

/* Empty when zeroed; free `at`. */
struct slots {
	struct slot *at;
	size_t mask, room;
};

void slots_grow(struct slots *slots, size_t entries);

/* Call before probing for, or adding, up to this many entries in all. */
static inline void slots_reserve(struct slots *slots, size_t entries)
{
	if (UNLIKELY(entries > slots->room))
		slots_grow(slots, entries);
}

/* From `slot` on, the first that is free or has this hash. */
static inline struct slot *slots_probe(const struct slots *slots, size_t slot, uint32_t hash)
{
	for (;; slot++) {
		struct slot *const found = &slots->at[slot & slots->mask];
		if (LIKELY(found->hash == hash) || found->id_plus_one == 0)
			return found;
	}
}

static inline struct slot *slots_first(const struct slots *slots, uint32_t hash)
{
	return slots_probe(slots, hash, hash);
}

static inline struct slot *slots_next(const struct slots *slots, const struct slot *slot)
{
	return slots_probe(slots, (size_t)(slot - slots->at) + 1, slot->hash);
}

static inline void slots_prefetch(const struct slots *slots, uint32_t hash)
{
	prefetch(&slots->at[hash & slots->mask]);
}

/* Adds an entry that is known to be new. */
static inline void slots_insert(struct slots *slots, struct slot entry)
{
	size_t slot = entry.hash;
	while (slots->at[slot & slots->mask].id_plus_one != 0)
		slot++;
	slots->at[slot & slots->mask] = entry;
}

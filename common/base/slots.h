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

enum { SLOTS_NEAR = 4 }; /* how many a guess looks at */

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

/* The id of an entry with this hash near its first slot, or else 0. It has no branch to mispredict, and is right for
 * most entries, so a batch of lookups can prefetch what it guesses and then check that. */
static inline uint32_t slots_guess(const struct slots *slots, uint32_t hash)
{
	uint32_t id_plus_one = 1;
#pragma GCC unroll 4
	for (size_t step = 0; step < SLOTS_NEAR; step++) {
		const struct slot slot = slots->at[(hash + step) & slots->mask];
		const uint32_t if_equal = slot.id_plus_one & -(uint32_t)(slot.hash == hash);
		id_plus_one = MAX(id_plus_one, if_equal);
	}
	return id_plus_one - 1;
}

static inline void slots_prefetch(const struct slots *slots, uint32_t hash)
{
	prefetch(&slots->at[hash & slots->mask]);
	prefetch(&slots->at[(hash + SLOTS_NEAR - 1) & slots->mask]);
}

/* Adds an entry that is known to be new. */
static inline void slots_insert(struct slots *slots, struct slot entry)
{
	size_t slot = entry.hash;
	while (slots->at[slot & slots->mask].id_plus_one != 0)
		slot++;
	slots->at[slot & slots->mask] = entry;
}

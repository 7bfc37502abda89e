/* Hashes for tables in memory. They are seeded anew for each run, so keys cannot be chosen to collide. */
#pragma once

#include "base/span.h"

struct hash_seed {
	uint64_t word[4];
};

struct hash_seed hash_seed(void); /* the same for every call in a process */

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
	const uint128 product = (uint128)a * b;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The final mixing step. Without it, keys that differ in only one word would hash to patterns. */
static inline uint32_t hash_finish(uint64_t mixed)
{
	return (uint32_t)((mixed * 0x9e3779b97f4a7c15) >> 32);
}

/* Padded keys are hashed in pieces of this size, so that most need no branch on their length. */
enum { PIECE = 32 };

/* Which bytes of a piece belong to a key with `len` bytes left. */
static inline const char *piece_mask(size_t len)
{
	static const signed char ones_then_zeros[2 * PIECE] = { -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
		                                                -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
		                                                -1, -1, -1, -1, -1, -1, -1, -1, -1, -1 };
	return (const char *)ones_then_zeros + PIECE - MIN(len, PIECE);
}

ALWAYS_INLINE uint64_t piece_word(const char *piece, const char *mask, size_t index)
{
	return load_word(piece + 8 * index) & load_word(mask + 8 * index);
}

ALWAYS_INLINE uint32_t hash_text(const struct hash_seed *seed, struct span key)
{
	uint64_t state = key.len;
	for (;; key = span_after(key, PIECE)) {
		const char *const mask = piece_mask(key.len);
		state = hash_mix(piece_word(key.ptr, mask, 0) ^ seed->word[0],
		                 piece_word(key.ptr, mask, 1) ^ seed->word[1]) +
		        hash_mix(piece_word(key.ptr, mask, 2) ^ seed->word[2],
		                 piece_word(key.ptr, mask, 3) ^ seed->word[3] ^ state);
		if (LIKELY(key.len <= PIECE))
			return hash_finish(state);
	}
}

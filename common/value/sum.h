/* An exact sum, empty when zeroed. The order of adding, merging and removing never changes its value. */
#pragma once

#include "value/number.h"

struct sum {
	int128 digits;
	struct wide_sum *wide;    /* owned: what does not fit in `digits`, and the counts of infinities */
	uint64_t count_and_scale; /* count * SUM_ONE + scale, packed since every group has a sum */
};

enum { SUM_ONE = 1 << 20 };

static inline uint64_t sum_count(const struct sum *sum)
{
	return sum->count_and_scale / SUM_ONE;
}

static inline int32_t sum_scale(const struct sum *sum)
{
	return (int32_t)(sum->count_and_scale % SUM_ONE);
}

void sum_add_slow(struct sum *sum, struct number number);

/* Skips NULL. */
static inline void sum_add(struct sum *sum, struct number number)
{
	const uint32_t shift = (uint32_t)(sum_scale(sum) - number.scale);
	int128 total;
	if (LIKELY(number.kind == NUMBER_SMALL && shift < COUNT_OF(powers_of_ten) &&
	           !__builtin_add_overflow(sum->digits, (int128)number.digits * powers_of_ten[shift], &total))) {
		sum->digits = total;
		sum->count_and_scale += SUM_ONE;
	} else if (number.kind != NUMBER_NULL) {
		sum_add_slow(sum, number);
	}
}

void sum_add_square(struct sum *sum, struct number number); /* skips NULL */
void sum_merge(struct sum *into, const struct sum *from);
void sum_remove(struct sum *from, const struct sum *part); /* undoes sum_merge(from, part) */

/* NULL if it holds no number, or both infinities. */
struct number sum_total(const struct sum *sum, struct arena *arena);
void sum_release(struct sum *sum); /* leaves it empty */

/* An exact sum, empty when zeroed. The order of adding, merging and removing never changes its value. */
#pragma once

#include "value/number.h"

struct sum {
	int128 digits;
	struct spill *spill; /* owned: what does not fit in `digits`, and the counts of infinities */
	uint64_t count;      /* of the numbers in it */
	int32_t scale;
};

void sum_add_unlike(struct sum *sum, struct number number);

/* Skips NULL. */
static inline void sum_add(struct sum *sum, struct number number)
{
	const uint32_t shift = (uint32_t)(sum->scale - number.scale);
	int128 total;
	if (LIKELY(number.kind == NUMBER_SMALL && shift < COUNT_OF(powers_of_ten) &&
	           !__builtin_add_overflow(sum->digits, (int128)number.digits * powers_of_ten[shift], &total))) {
		sum->digits = total;
		sum->count++;
	} else if (number.kind != NUMBER_NULL) {
		sum_add_unlike(sum, number);
	}
}

void sum_add_square(struct sum *sum, struct number number); /* skips NULL */
void sum_merge(struct sum *into, const struct sum *from);
void sum_remove(struct sum *from, const struct sum *part); /* undoes sum_merge(from, part) */

/* NULL if it holds no number, or both infinities. */
struct number sum_total(const struct sum *sum, struct arena *arena);
void sum_release(struct sum *sum); /* leaves it empty */

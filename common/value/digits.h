/* Private: helpers for small numbers. A digit at *place* p is worth 10^p. */
#pragma once

#include "value/number.h"

enum { SMALL_DIGITS = 19, LAST_POWER = 18 }; /* the most that a small number has; of powers_of_ten */

#define NULL_NUMBER ((struct number){ 0 })

static inline bool is_finite(struct number number)
{
	return number.kind == NUMBER_SMALL || number.kind == NUMBER_BIG;
}

static inline bool both_small(struct number a, struct number b)
{
	return a.kind == NUMBER_SMALL && b.kind == NUMBER_SMALL;
}

static inline uint128 wide_magnitude_of(int128 digits)
{
	return digits < 0 ? -(uint128)digits : (uint128)digits;
}

/* Without a branch, since signs in data are a coin toss. */
static inline int64_t with_sign(uint64_t magnitude, bool negative)
{
	return (int64_t)((magnitude ^ -(uint64_t)negative) + negative);
}

/* Two small numbers at one scale. */
struct aligned {
	int128 a, b;
	int32_t scale;
};

/* False unless both are small and their scales are near. */
static inline bool align_small(struct number a, struct number b, struct aligned *aligned)
{
	if (!both_small(a, b) || (uint32_t)(a.scale - b.scale + LAST_POWER) > 2 * LAST_POWER)
		return false;
	aligned->scale = MAX(a.scale, b.scale);
	aligned->a = (int128)a.digits * powers_of_ten[aligned->scale - a.scale];
	aligned->b = (int128)b.digits * powers_of_ten[aligned->scale - b.scale];
	return true;
}

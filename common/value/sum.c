#include "value/sum.h"

#include "value/arithmetic.h"
#include "value/wide_sum.h"

#include <stdlib.h>

/* Multiplies by 10^shift, unless the product might not fit with a bit to spare. 851 / 256 is just over log2(10). */
ALWAYS_INLINE bool scale_up(int128 *digits, int32_t shift)
{
	const int32_t bits_left = 126 - (shift * 851 + 255) / 256;
	if (bits_left < 0 || wide_magnitude_of(*digits) >> bits_left)
		return *digits == 0;
	for (; shift > LAST_POWER; shift -= LAST_POWER)
		*digits *= powers_of_ten[LAST_POWER];
	*digits *= powers_of_ten[shift];
	return true;
}

/* Adds to the sum's own digits, at the finer of the two scales. False if they cannot hold the result. */
static bool add_in_place(struct sum *sum, int128 digits, int32_t scale, int sign)
{
	if (digits == 0)
		return true;
	const int32_t finer = sum->digits == 0 ? MAX(scale, 0) : MAX(scale, sum_scale(sum));
	int128 own = sum->digits;
	if (!scale_up(&digits, finer - scale))
		return false;
	if (own != 0 && !scale_up(&own, finer - sum_scale(sum)))
		return false;
	sum->digits = sign < 0 ? own - digits : own + digits;
	sum->count_and_scale = sum_count(sum) * SUM_ONE + (uint64_t)finer;
	return true;
}

/* Most big numbers still fit in 128 bits, and then need no wide part. */
static bool add_big_in_place(struct sum *sum, const struct big *big)
{
	enum { MOST_LIMBS = 4 };
	if (big->count > MOST_LIMBS)
		return false;
	int128 magnitude = 0;
	for (int32_t i = big->count; i-- > 0;)
		magnitude = magnitude * LIMB_BASE + big->limbs[i];
	return add_in_place(sum, magnitude, -big->low * LIMB_DIGITS, big->negative ? -1 : 1);
}

/* Once there is a wide part, adding to it is cheaper than finding out whether a number needs it. */
void sum_add_slow(struct sum *sum, struct number number)
{
	sum->count_and_scale += number.kind != NUMBER_NULL ? SUM_ONE : 0;
	if (number.kind == NUMBER_SMALL && sum->count_and_scale == SUM_ONE && sum->digits == 0 && number.scale > 0) {
		sum->digits = number.digits; /* the first of a group */
		sum->count_and_scale += (uint64_t)number.scale;
	} else if (number.kind == NUMBER_SMALL) {
		if (sum->wide || !add_in_place(sum, number.digits, number.scale, 1))
			wide_sum_add_small(&sum->wide, number.digits, number.scale);
	} else if (number.kind == NUMBER_BIG) {
		if (sum->wide || !add_big_in_place(sum, number.big))
			wide_sum_add_big(&sum->wide, number.big, 1);
	} else if (number.kind == NUMBER_INFINITE) {
		wide_sum_add_infinity(&sum->wide, number.digits < 0);
	}
}

static NEVER_INLINE void add_square_slow(struct sum *sum, struct number number)
{
	if (number.kind == NUMBER_SMALL) {
		if (!add_in_place(sum, (int128)number.digits * number.digits, 2 * number.scale, 1))
			wide_sum_add_small_square(&sum->wide, number.digits, number.scale);
	} else if (number.kind == NUMBER_BIG) {
		wide_sum_add_big_square(&sum->wide, number.big);
	} else if (number.kind == NUMBER_INFINITE) {
		wide_sum_add_infinity(&sum->wide, false);
	}
}

void sum_add_square(struct sum *sum, struct number number)
{
	const uint32_t shift = (uint32_t)(sum_scale(sum) - 2 * number.scale);
	int64_t shifted;
	int128 total;
	sum->count_and_scale += number.kind != NUMBER_NULL ? SUM_ONE : 0;
	if (number.kind == NUMBER_SMALL && sum->wide)
		wide_sum_add_small_square(&sum->wide, number.digits, number.scale);
	else if (LIKELY(number.kind == NUMBER_SMALL && shift <= LAST_POWER &&
	                !__builtin_mul_overflow(number.digits, powers_of_ten[shift], &shifted) &&
	                !__builtin_add_overflow(sum->digits, (int128)shifted * number.digits, &total)))
		sum->digits = total;
	else
		add_square_slow(sum, number);
}

static void combine(struct sum *sum, const struct sum *other, int sign)
{
	if (!add_in_place(sum, other->digits, sum_scale(other), sign)) {
		struct big_storage storage;
		wide_sum_add_big(&sum->wide, big_of_wide(other->digits, sum_scale(other), &storage), sign);
	}
	if (other->wide)
		wide_sum_merge(&sum->wide, other->wide, sign);
}

void sum_merge(struct sum *into, const struct sum *from)
{
	int128 total;
	if (sum_scale(into) == sum_scale(from) && !from->wide &&
	    !__builtin_add_overflow(into->digits, from->digits, &total))
		into->digits = total;
	else
		combine(into, from, 1);
	into->count_and_scale += sum_count(from) * SUM_ONE;
}

void sum_remove(struct sum *from, const struct sum *part)
{
	int128 rest;
	if (sum_scale(from) == sum_scale(part) && !part->wide &&
	    !__builtin_sub_overflow(from->digits, part->digits, &rest))
		from->digits = rest;
	else
		combine(from, part, -1);
	from->count_and_scale -= sum_count(part) * SUM_ONE;
}

struct number sum_total(const struct sum *sum, struct arena *arena)
{
	if (sum_count(sum) == 0)
		return NULL_NUMBER;
	const struct number own = number_wide(sum->digits, sum_scale(sum), arena);
	return LIKELY(!sum->wide) ? own : number_add(own, wide_sum_total(sum->wide, arena), arena);
}

void sum_release(struct sum *sum)
{
	free(sum->wide);
	*sum = (struct sum){ 0 };
}

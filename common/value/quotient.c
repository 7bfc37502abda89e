/* Quotients and their roots, cut off at WORKING_DIGITS.
 *
 * So few digits need no long division. The dividend's first digits over the divisor's first 19 give them exactly
 * where the divisor is small. Where it is big they may be a unit or two too high, which multiplying back shows. */
#include "value/arithmetic.h"
#include "value/big.h"

_Static_assert(WORKING_DIGITS == SMALL_DIGITS - 1, "a first quotient has WORKING_DIGITS, or one more");

/* The first 19 digits of a number that is not 0, and the place above them. */
struct leading_digits {
	uint64_t digits;
	int32_t top;
};

ALWAYS_INLINE struct leading_digits leading_digits_of(struct number number)
{
	if (UNLIKELY(number.kind == NUMBER_BIG)) {
		const int32_t top = big_top(number.big);
		return (struct leading_digits){ big_digits(number.big, top - SMALL_DIGITS, SMALL_DIGITS), top };
	}
	const uint64_t magnitude = magnitude_of(number.digits);
	const int32_t count = digit_count(magnitude);
	return (struct leading_digits){ magnitude * ten_to(SMALL_DIGITS - count), count - number.scale };
}

/* A division of magnitudes that yields WORKING_DIGITS more digits at each step. */
struct division {
	struct number dividend;
	uint64_t remainder, divisor;
	int32_t place; /* of the last digit taken from the dividend */
	int32_t scale; /* of the quotient so far */
};

ALWAYS_INLINE struct division division_start(struct number a, struct number b)
{
	const struct leading_digits dividend = leading_digits_of(a), divisor = leading_digits_of(b);
	return (struct division){ a, dividend.digits, divisor.digits, dividend.top - SMALL_DIGITS,
		                  divisor.top - dividend.top };
}

ALWAYS_INLINE uint64_t division_step(struct division *division)
{
	division->place -= WORKING_DIGITS;
	division->scale += WORKING_DIGITS;
	uint128 part = (uint128)division->remainder * ten_to(WORKING_DIGITS);
	if (UNLIKELY(division->dividend.kind == NUMBER_BIG))
		part += big_digits(division->dividend.big, division->place, WORKING_DIGITS);
	const uint64_t digits = (uint64_t)(part / division->divisor);
	division->remainder = (uint64_t)part - digits * division->divisor;
	return digits;
}

/* Lowers a positive estimate until estimate * |b|, or its square * |b|, is no more than |a|. */
static struct number lower_to_fit(struct number estimate, bool squared, struct number a, struct number b,
                                  struct arena *arena)
{
	for (;;) {
		struct big_storage storage, a_storage;
		const int128 factor = (int128)estimate.digits * (squared ? estimate.digits : 1);
		const struct number product =
		        big_multiply(big_of_wide(factor, estimate.scale * (squared ? 2 : 1), &storage), b.big, arena);
		if (big_compare_magnitudes(big_of(product, &storage), big_of(a, &a_storage)) <= 0)
			return estimate;
		if (estimate.digits == powers_of_ten[WORKING_DIGITS - 1])
			estimate = number_small(estimate.digits * 10, estimate.scale + 1);
		estimate.digits--;
	}
}

static bool is_finite_nonzero(struct number number)
{
	return number.kind == NUMBER_SMALL ? number.digits != 0 : number.kind == NUMBER_BIG;
}

/* One of them is NULL, 0 or infinite, and so is the result. */
static struct number divide_special(struct number a, struct number b)
{
	if (a.kind == NUMBER_NULL || number_sign(b) == 0)
		return NULL_NUMBER;
	if (a.kind != NUMBER_INFINITE)
		return number_small(0, 0);
	return b.kind == NUMBER_INFINITE ? NULL_NUMBER : number_infinite(number_sign(a) * number_sign(b));
}

struct number number_divide(struct number a, struct number b, struct arena *arena)
{
	if (UNLIKELY(!is_finite_nonzero(a) || !is_finite_nonzero(b)))
		return divide_special(a, b);
	/* The mean of one value, which is most of them where groups are many. */
	if (both_small(a, b) && b.digits == 1 && b.scale == 0 && magnitude_of(a.digits) < ten_to(WORKING_DIGITS))
		return a;
	struct division division = division_start(a, b);
	const uint64_t digits = division_step(&division), too_long = digits >= ten_to(WORKING_DIGITS);
	const uint64_t truncated = digits - ((digits - digits / 10) & -too_long);
	struct number quotient = number_small((int64_t)truncated, division.scale - (int32_t)too_long);
	if (UNLIKELY(b.kind == NUMBER_BIG))
		quotient = lower_to_fit(quotient, false, a, b, arena);
	if (UNLIKELY(magnitude_of(quotient.scale) > MOST_PLACES - WORKING_DIGITS))
		check_places(WORKING_DIGITS - quotient.scale, -quotient.scale);
	quotient.digits = with_sign((uint64_t)quotient.digits, number_is_negative(a) != number_is_negative(b));
	return quotient;
}

/* The floor of the root of a square from 10^34 to 10^36. A step of Newton's method never lands below that floor, and
 * doubles the digits that are right: five give the upper 30 bits, and one more all but the last unit or two. */
static uint64_t integer_sqrt(uint128 square)
{
	const uint64_t upper = (uint64_t)(square >> 56);
	uint64_t root = (upper >> 31) + (1 << 29);
	for (int step = 0; step < 5; step++)
		root = (root + upper / root) / 2;
	root <<= 28;
	root = (root + (uint64_t)(square / root)) / 2;
	while ((uint128)root * root > square)
		root--;
	return root;
}

struct number number_root_of_ratio(struct number a, struct number b, struct arena *arena)
{
	if (UNLIKELY(!is_finite_nonzero(a) || !is_finite_nonzero(b))) {
		const struct number ratio = divide_special(a, b);
		return number_sign(ratio) < 0 ? NULL_NUMBER : ratio;
	}
	if (number_is_negative(a) != number_is_negative(b))
		return NULL_NUMBER;
	struct division division = division_start(a, b);
	const uint64_t upper = division_step(&division), lower = division_step(&division);
	/* Leaves 35 or 36 digits, at an even scale. */
	int32_t dropped = 0;
	if (division.scale % 2 != 0)
		dropped = 1;
	else if (upper >= ten_to(WORKING_DIGITS))
		dropped = 2;
	const uint128 square = (uint128)upper * ten_to(WORKING_DIGITS - dropped) + lower / ten_to(dropped);
	const struct number root = number_small((int64_t)integer_sqrt(square), (division.scale - dropped) / 2);
	return b.kind == NUMBER_BIG ? lower_to_fit(root, true, a, b, arena) : root;
}

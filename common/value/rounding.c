/* Keeping only a number's first digits. */
#include "value/arithmetic.h"
#include "value/big.h"

static NEVER_INLINE struct number round_big(struct number number, int32_t most_digits, int32_t most_decimals,
                                            struct arena *arena)
{
	const struct big *const big = number.big;
	const int32_t top = big_top(big);
	const int64_t last_place = MAX((int64_t)top - most_digits, -(int64_t)most_decimals);
	if (last_place <= big_bottom(big))
		return number;
	if (last_place > top)
		return number_small(0, 0);
	const int32_t place = (int32_t)last_place;
	const struct number truncated = big_truncate(big, place, arena);
	if (big_digits(big, place - 1, 1) < 5)
		return truncated;
	return number_add(truncated, number_small(number_sign(number), -place), arena);
}

struct number number_round(struct number number, int32_t most_digits, int32_t most_decimals, struct arena *arena)
{
	if (UNLIKELY(number.kind != NUMBER_SMALL))
		return number.kind == NUMBER_BIG ? round_big(number, most_digits, most_decimals, arena) : number;
	const uint64_t magnitude = magnitude_of(number.digits);
	const int64_t dropped =
	        MAX((int64_t)digit_count(magnitude) - most_digits, (int64_t)number.scale - most_decimals);
	if (dropped <= 0)
		return number;
	if (dropped > SMALL_DIGITS)
		return number_small(0, 0);
	/* Every quotient comes this way, and dividing by a constant is several times faster. */
	_Static_assert(WORKING_DIGITS - SHOWN_DIGITS == 3, "a quotient loses three digits");
	const uint64_t rounded =
	        dropped == 3 ? (magnitude + 500) / 1000 : (magnitude / ten_to((int32_t)dropped - 1) + 5) / 10;
	return number_small(with_sign(rounded, number.digits < 0), number.scale - (int32_t)dropped);
}

/* floor(digits / 10^dropped), where C's division would round toward zero. */
static int64_t floor_digits(int64_t digits, int64_t dropped)
{
	if (dropped > LAST_POWER)
		return -(digits < 0);
	return digits / powers_of_ten[dropped] - (digits % powers_of_ten[dropped] < 0);
}

/* Whether the floor at a place is one unit further from zero than the digits down to it. */
static bool floor_borrows(const struct big *big, int32_t place)
{
	return big->negative && big_bottom(big) < place;
}

struct number number_floor(struct number number, struct arena *arena)
{
	if (number.kind == NUMBER_BIG)
		return number_add(big_truncate(number.big, 0, arena), number_small(-floor_borrows(number.big, 0), 0),
		                  arena);
	if (number.kind == NUMBER_SMALL && number.scale > 0)
		return number_small(floor_digits(number.digits, number.scale), 0);
	return number;
}

int number_first_digit(struct number number)
{
	if (number.kind == NUMBER_BIG)
		return (int)big_digits(number.big, big_top(number.big) - 1, 1);
	if (number.kind != NUMBER_SMALL || number.digits == 0)
		return 0;
	const uint64_t magnitude = magnitude_of(number.digits);
	return (int)(magnitude / ten_to(digit_count(magnitude) - 1));
}

static bool big_to_fixed(const struct big *big, int32_t scale, int128 *fixed)
{
	if (big->count > 0 && big_top(big) + scale > LAST_POWER + SMALL_DIGITS)
		return false;
	const int128 unit = powers_of_ten[LAST_POWER];
	const int128 magnitude = big_digits(big, LAST_POWER - scale, SMALL_DIGITS) * unit +
	                         big_digits(big, -scale, LAST_POWER) + floor_borrows(big, -scale);
	*fixed = big->negative ? -magnitude : magnitude;
	return magnitude <= unit * unit;
}

bool number_to_fixed(struct number number, int32_t scale, int128 *fixed)
{
	const int64_t shift = (int64_t)scale - number.scale;
	if (LIKELY(number.kind == NUMBER_SMALL && shift < LAST_POWER)) {
		*fixed = shift < 0 ? floor_digits(number.digits, -shift) : (int128)number.digits * powers_of_ten[shift];
		return true;
	}
	struct big_storage storage;
	return is_finite(number) && big_to_fixed(big_of(number, &storage), scale, fixed);
}

/* The order of numbers, by comparison and as words to sort by. */
#include "value/arithmetic.h"
#include "value/big.h"

/* NULL, -inf, the negative numbers, 0, the positive numbers, inf. */
static int rank(struct number number)
{
	if (number.kind == NUMBER_NULL)
		return -3;
	return number_sign(number) * (number.kind == NUMBER_INFINITE ? 2 : 1);
}

static NEVER_INLINE int compare_far_apart(struct number a, struct number b)
{
	const int a_rank = rank(a), b_rank = rank(b);
	if (a_rank != b_rank || !is_finite(a))
		return COMPARE(a_rank, b_rank);
	struct big_storage a_storage, b_storage;
	return a_rank * big_compare_magnitudes(big_of(a, &a_storage), big_of(b, &b_storage));
}

int number_compare_slow(struct number a, struct number b)
{
	struct aligned aligned;
	return align_small(a, b, &aligned) ? COMPARE(aligned.a, aligned.b) : compare_far_apart(a, b);
}

/* The first word holds the place of the first digit and FIRST_DIGITS digits; a later one holds LATER_DIGITS.
 * PLACE_OFFSET is beyond any number's reach, and twice that many places still fit beside the digits. */
enum { FIRST_DIGITS = 13, LATER_DIGITS = 18, PLACE_OFFSET = 230000 };

/* Words lie on either side of zero's. Subtracting mirrors the order and keeps the lowest bit. */
static uint64_t word_of(uint64_t size, bool more, bool negative)
{
	return (UINT64_C(1) << 63) + (uint64_t)with_sign(size * 2 + more, negative);
}

static uint64_t first_word(int32_t top, uint64_t digits, bool more, bool negative)
{
	return word_of((uint64_t)(top + PLACE_OFFSET) * ten_to(FIRST_DIGITS) + digits, more, negative);
}

static uint64_t small_word(struct number number, size_t depth)
{
	const uint64_t magnitude = magnitude_of(number.digits), cut = ten_to(SMALL_DIGITS - FIRST_DIGITS);
	if (magnitude == 0)
		return word_of(0, false, false);
	const int32_t count = digit_count(magnitude);
	const uint64_t digits = magnitude * ten_to(SMALL_DIGITS - count), rest = digits % cut;
	if (depth == 0)
		return first_word(count - number.scale, digits / cut, rest > 0, number.digits < 0);
	return word_of(depth == 1 ? rest * (ten_to(LATER_DIGITS) / cut) : 0, false, number.digits < 0);
}

static NEVER_INLINE uint64_t big_word(const struct big *big, size_t depth)
{
	const int32_t top = big_top(big), place = top - FIRST_DIGITS - (int32_t)depth * LATER_DIGITS;
	const bool more = big_bottom(big) < place;
	if (depth == 0)
		return first_word(top, big_digits(big, place, FIRST_DIGITS), more, big->negative);
	return word_of(big_digits(big, place, LATER_DIGITS), more, big->negative);
}

uint64_t number_order_word(struct number number, size_t depth)
{
	if (LIKELY(number.kind == NUMBER_SMALL))
		return small_word(number, depth);
	if (number.kind == NUMBER_BIG)
		return big_word(number.big, depth);
	return number.kind == NUMBER_NULL ? 0 : word_of(INT64_MAX / 2, false, number.digits < 0);
}

/* The exact operations. Each tries 128 bits first. */
#include "value/arithmetic.h"

#include "value/big.h"

int number_sign(struct number number)
{
	if (number.kind == NUMBER_BIG)
		return number.big->negative ? -1 : 1;
	return number.kind == NUMBER_NULL ? 0 : COMPARE(number.digits, 0);
}

struct number number_negate(struct number number, struct arena *arena)
{
	if (number.kind == NUMBER_BIG) {
		struct big *const negated = big_copy(number.big, arena);
		negated->negative = !negated->negative;
		number.big = negated;
	} else {
		number.digits = -number.digits;
	}
	return number;
}

static NEVER_INLINE struct number add_any(struct number a, struct number b, struct arena *arena)
{
	if (a.kind == NUMBER_NULL || b.kind == NUMBER_NULL)
		return NULL_NUMBER;
	if (a.kind == NUMBER_INFINITE)
		return b.kind == NUMBER_INFINITE && a.digits != b.digits ? NULL_NUMBER : a;
	if (b.kind == NUMBER_INFINITE)
		return b;
	struct big_storage a_storage, b_storage;
	return big_add(big_of(a, &a_storage), big_of(b, &b_storage), arena);
}

struct number number_add(struct number a, struct number b, struct arena *arena)
{
	struct aligned aligned;
	if (LIKELY(align_small(a, b, &aligned)))
		return number_wide(aligned.a + aligned.b, aligned.scale, arena);
	return add_any(a, b, arena);
}

struct number number_subtract(struct number a, struct number b, struct arena *arena)
{
	return number_add(a, number_negate(b, arena), arena);
}

static NEVER_INLINE struct number multiply_any(struct number a, struct number b, struct arena *arena)
{
	const int sign = number_sign(a) * number_sign(b);
	if (!is_finite(a) || !is_finite(b))
		return sign == 0 ? NULL_NUMBER : number_infinite(sign);
	if (sign == 0)
		return number_small(0, 0);
	struct big_storage a_storage, b_storage;
	const struct number product = big_multiply(big_of(a, &a_storage), big_of(b, &b_storage), arena);
	const struct big *const big = big_of(product, &a_storage);
	check_places(big_top(big), big_bottom(big));
	return product;
}

struct number number_multiply(struct number a, struct number b, struct arena *arena)
{
	const int32_t scale = a.scale + b.scale;
	if (LIKELY(both_small(a, b) && magnitude_of(scale) <= MOST_PLACES - 2 * SMALL_DIGITS))
		return number_wide((int128)a.digits * b.digits, scale, arena);
	return multiply_any(a, b, arena);
}

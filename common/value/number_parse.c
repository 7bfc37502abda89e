/* Reading a number in any of its forms. */
#include "value/big.h"
#include "value/numeral.h"

enum { MOST_EXPONENT = 999 };

static const struct {
	size_t most;
	const char *problem;
} digit_limits[] = {
	[LIMITS_OF_INPUT] = { 1000, "is past the limit of 1,000 digits for a number" },
	/* MOST_PLACES on both sides of the point, and room for what adding carries. */
	[LIMITS_OF_SUMS] = { 2 * MOST_PLACES + 1000, "is past the limit of 101,000 digits for a sum" },
};

/* True for a minus. */
static bool consume_sign(struct cursor *cursor)
{
	return !consume_byte(cursor, '+') && consume_byte(cursor, '-');
}

int32_t consume_exponent(struct cursor *cursor)
{
	struct cursor after = *cursor;
	if (!consume_byte(&after, 'e') && !consume_byte(&after, 'E'))
		return 0;
	const bool negative = consume_sign(&after);
	const struct span digits = consume_digits(&after);
	const int32_t exponent = (int32_t)digits_value_up_to(digits, MOST_EXPONENT);
	if (digits.len > 0)
		*cursor = after;
	return negative ? -exponent : exponent;
}

bool numeral_scan(struct span text, struct numeral *numeral)
{
	struct cursor cursor = cursor_over(text);
	numeral->negative = consume_sign(&cursor);
	numeral->infinite = lower_case(peek(&cursor, 0)) == 'i';
	if (numeral->infinite)
		return spells_infinity(cursor_rest(&cursor));
	numeral->whole = consume_digits(&cursor);
	consume_byte(&cursor, '.');
	numeral->fraction = consume_digits(&cursor);
	numeral->exponent = cursor_at_end(&cursor) ? 0 : consume_exponent(&cursor);
	return cursor_at_end(&cursor) && numeral->whole.len + numeral->fraction.len > 0;
}

/* Adds digits to the limbs, the last of them at that place. */
static void place_digits(struct big *big, struct span digits, int32_t place)
{
	const int32_t position = position_of(place);
	uint32_t *limb = big->limbs + (position - big->low);
	for (int32_t filled = place - position * LIMB_DIGITS; digits.len > 0; filled = 0) {
		const size_t left = digits.len - MIN(digits.len, (size_t)(LIMB_DIGITS - filled));
		*limb++ += (uint32_t)(digits_append(0, span_after(digits, left)) * ten_to(filled));
		digits.len = left;
	}
}

static struct number value_of(const struct numeral *numeral, struct arena *arena)
{
	const int32_t scale = (int32_t)numeral->fraction.len - numeral->exponent;
	if (numeral->whole.len + numeral->fraction.len < SMALL_DIGITS) {
		const uint64_t magnitude = digits_append(digits_append(0, numeral->whole), numeral->fraction);
		return number_small(with_sign(magnitude, numeral->negative), scale);
	}
	const int32_t low = position_of(-scale), high = position_of(numeral->exponent + (int32_t)numeral->whole.len);
	struct big *const big = big_new(low, high + 1 - low, numeral->negative, arena);
	memset(big->limbs, 0, (size_t)big->count * sizeof *big->limbs);
	place_digits(big, numeral->fraction, -scale);
	place_digits(big, numeral->whole, numeral->exponent);
	return big_finish(big);
}

const char *number_parse(struct span text, enum number_limits limits, struct arena *arena, struct number *number)
{
	struct numeral numeral;
	*number = NULL_NUMBER;
	if (!numeral_scan(span_trim(text), &numeral))
		return "is not a number";
	if (numeral.infinite) {
		*number = number_infinite(numeral.negative ? -1 : 1);
		return NULL;
	}
	if (numeral.whole.len + numeral.fraction.len > digit_limits[limits].most)
		return digit_limits[limits].problem;
	if (numeral.exponent > MOST_EXPONENT || numeral.exponent < -MOST_EXPONENT)
		return "is past the limit of 999 for an exponent";
	*number = value_of(&numeral, arena);
	return NULL;
}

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
static bool take_sign(struct span *rest)
{
	return !consume_byte(rest, '+') && consume_byte(rest, '-');
}

int32_t take_exponent(struct span *rest)
{
	struct span after = *rest;
	if (!consume_byte(&after, 'e') && !consume_byte(&after, 'E'))
		return 0;
	const bool negative = take_sign(&after);
	const struct span digits = take_digits(&after);
	int32_t exponent = 0;
	for (size_t i = 0; i < digits.len && exponent <= MOST_EXPONENT; i++)
		exponent = exponent * 10 + (digits.ptr[i] - '0');
	if (digits.len > 0)
		*rest = after;
	return negative ? -exponent : exponent;
}

bool numeral_scan(struct span text, struct numeral *numeral)
{
	numeral->negative = take_sign(&text);
	numeral->infinite = text.len > 0 && lower_case(text.ptr[0]) == 'i';
	if (numeral->infinite)
		return span_equal_folded(text, SPAN("inf")) || span_equal_folded(text, SPAN("infinity"));
	numeral->whole = take_digits(&text);
	consume_byte(&text, '.');
	numeral->fraction = take_digits(&text);
	numeral->exponent = text.len > 0 ? take_exponent(&text) : 0;
	return text.len == 0 && numeral->whole.len + numeral->fraction.len > 0;
}

static uint64_t append_digits(uint64_t value, struct span digits)
{
	for (size_t i = 0; i < digits.len; i++)
		value = value * 10 + (uint64_t)(digits.ptr[i] - '0');
	return value;
}

/* Adds digits to the limbs, the last of them at that place. */
static void place_digits(struct big *big, struct span digits, int32_t place)
{
	const int32_t position = position_of(place);
	uint32_t *limb = big->limbs + (position - big->low);
	for (int32_t taken = place - position * LIMB_DIGITS; digits.len > 0; taken = 0) {
		const size_t kept = digits.len - MIN(digits.len, (size_t)(LIMB_DIGITS - taken));
		*limb++ += (uint32_t)(append_digits(0, span_after(digits, kept)) * ten_to(taken));
		digits.len = kept;
	}
}

static struct number value_of(const struct numeral *numeral, struct arena *arena)
{
	const int32_t scale = (int32_t)numeral->fraction.len - numeral->exponent;
	if (numeral->whole.len + numeral->fraction.len < SMALL_DIGITS) {
		const uint64_t magnitude = append_digits(append_digits(0, numeral->whole), numeral->fraction);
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

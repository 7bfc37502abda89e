/* Writing a number, eight digits at a time. */
#include "value/big.h"

enum { WORD = 8, WORD_BASE = 100000000 };

/* The eight digits of a value, one in each byte and the first lowest: halves, then quarters, then eighths. */
static uint64_t spread_digits(uint64_t value)
{
	const uint64_t fours = value / 10000 | value % 10000 << 32;
	const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	const uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
	const uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
	return tens | (pairs - tens * 10) << 8;
}

static void store_digits(char *to, uint64_t spread)
{
	uint64_t word = spread | EACH_BYTE('0');
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	memcpy(to, &word, sizeof word);
}

/* Writes `count` digits, from 1 to 8, over a whole word. *significant moves past the last that is not 0. */
ALWAYS_INLINE char *put_word(char *to, uint64_t value, int32_t count, char **significant)
{
	const uint64_t spread = spread_digits(value) >> (WORD - count) * 8;
	store_digits(to, spread);
	*significant = spread ? to + WORD - __builtin_clzll(spread) / 8 : *significant;
	return to + count;
}

/* The same for 1 to 19 digits, with zeros in front as needed. */
ALWAYS_INLINE char *put_digits(char *to, uint64_t value, int32_t count, char **significant)
{
	if (count <= WORD)
		return put_word(to, value, count, significant);
	const uint64_t upper = value / WORD_BASE;
	if (count <= 2 * WORD) {
		to = put_word(to, upper, count - WORD, significant);
	} else {
		to = put_word(to, upper / WORD_BASE, count - 2 * WORD, significant);
		to = put_word(to, upper % WORD_BASE, WORD, significant);
	}
	return put_word(to, value % WORD_BASE, WORD, significant);
}

static char *put_zeros(char *to, int32_t count)
{
	for (int32_t done = 0; done < count; done += WORD)
		store_digits(to + done, 0);
	return to + count;
}

static char *put_sign(char *to, bool negative)
{
	*to = '-';
	return to + negative;
}

static void write_small(struct buf *out, int64_t digits, int32_t scale)
{
	const uint64_t magnitude = magnitude_of(digits);
	const int32_t count = digit_count(magnitude), whole = count - scale;
	char *to = put_sign(buf_reserve(out, SMALL_DIGITS + 3 + magnitude_of(scale)), digits < 0), *end = to;
	if (scale <= 0) {
		to = put_digits(to, magnitude, count, &end);
		end = put_zeros(to, -scale);
	} else if (whole <= 0) {
		memcpy(to, "0.", 2);
		put_digits(put_zeros(to + 2, -whole), magnitude, count, &end);
	} else {
		put_digits(to, magnitude, count, &end);
		char *const point = to + whole, fraction[3 * WORD];
		memcpy(fraction, point, sizeof fraction);
		memcpy(point + 1, fraction, sizeof fraction);
		*point = '.';
		end = end > point ? end + 1 : point;
	}
	buf_commit(out, end);
}

static NEVER_INLINE void write_big(struct buf *out, const struct big *big)
{
	const int32_t high = MAX(big_end(big) - 1, 0), low = MIN(big->low, 0);
	const uint32_t first = big_limb(big, high);
	char *to = put_sign(buf_reserve(out, (size_t)(high + 1 - low) * LIMB_DIGITS + 2), big->negative), *end = to;
	to = put_digits(to, first, digit_count(first | 1), &end);
	for (int32_t position = high - 1; position >= low; position--) {
		if (position == -1)
			*to++ = '.';
		to = put_digits(to, big_limb(big, position), LIMB_DIGITS, &end);
	}
	buf_commit(out, low < 0 ? end : to);
}

void number_write(struct buf *out, struct number number)
{
	if (LIKELY(number.kind == NUMBER_SMALL && number.digits != 0))
		write_small(out, number.digits, number.scale);
	else if (number.kind == NUMBER_SMALL)
		buf_add_byte(out, '0');
	else if (number.kind == NUMBER_BIG)
		write_big(out, number.big);
	else if (number.kind == NUMBER_INFINITE)
		buf_add(out, number.digits < 0 ? SPAN("-inf") : SPAN("inf"));
}

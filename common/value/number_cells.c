/* Reading a column of numbers, eight bytes at a time.
 *
 * A batch goes through passes that do not branch on a number's sign, length or scale. Each takes one common form, and leaves a set
 * of the cells that it missed to the next. The last is number_parse, which alone says what a number is. */
#include "value/digits.h"

typedef uint64_t cell_set; /* a bit for each cell of a batch */
enum { BATCH = 64, WORD = 8, MOST_WORDS = 3 };

static size_t take_first(cell_set *set)
{
	const size_t first = (size_t)__builtin_ctzll(*set);
	*set &= *set - 1;
	return first;
}

/* In a word here '0' is taken off every byte by xor, so that a digit is its own value. */
ALWAYS_INLINE uint64_t load_digits(const char *text)
{
	return load_word(text) ^ EACH_BYTE('0');
}

/* Keeps the first `len` bytes of a word, with zeros in front. Multiplying can shift by all eight, as `<<` cannot. */
ALWAYS_INLINE uint64_t align_right(uint64_t word, size_t len)
{
	static const uint64_t shifts[WORD + 1] = { 0,          1ULL << 56, 1ULL << 48, 1ULL << 40, 1ULL << 32,
		                                   1ULL << 24, 1ULL << 16, 1ULL << 8,  1 };
	return word * shifts[len];
}

/* The top bit of each byte that is above 9, or above 0 where `zeros` has a 1. A carry can flag the next byte too, but
 * only after one that no number has. */
ALWAYS_INLINE uint64_t out_of_range(uint64_t word, uint64_t zeros)
{
	return ((word + EACH_BYTE(0x76) + zeros * 9) | word) & EACH_BYTE(0x80);
}

/* Joins neighbouring digits into pairs, fours and one eight. */
ALWAYS_INLINE uint64_t value_of_word(uint64_t word)
{
	word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
	return word * (10000ULL << 32 | 1) >> 32;
}

/* Reads digits with an optional minus and point, which fill `words` words at most. The point is looked for in the
 * first `pointed` of them. */
ALWAYS_INLINE bool read_decimal(struct span cell, size_t words, size_t pointed, int32_t exponent, struct arena *arena,
                                struct number *number)
{
	if (words == MOST_WORDS && UNLIKELY(cell.len > MOST_WORDS * WORD))
		return false;
	const bool negative = cell.ptr[0] == '-';
	uint128 magnitude = 0;
	uint64_t wrong = 0, points = 0, decimals = 0;
	size_t left = cell.len;
#pragma GCC unroll 3
	for (size_t i = 0; i < words; i++) {
		const size_t len = i + 1 < words ? MIN(left, WORD) : left;
		const uint64_t minus = i == 0 ? negative * (uint64_t)('-' ^ '0') : 0;
		uint64_t word = align_right(load_digits(cell.ptr + i * WORD) ^ minus, len);
		const uint64_t point = i < pointed ? word >> 4 & EACH_BYTE(1) : 0; /* a bit that no digit has */
		const uint64_t has_point = point != 0, before_point = point - has_point;
		word ^= point * ('.' ^ '0');
		wrong |= out_of_range(word, point) | (point & before_point) | (points & has_point);
		word += (word & before_point) * 0xff; /* moves those digits over the point */
		magnitude = (uint128)(uint64_t)magnitude * ten_to((int32_t)(len - has_point)) + value_of_word(word);
		decimals += (len & -points) + (point * 0x0706050403020100 >> 56);
		points |= has_point;
		left -= len;
	}
	if (UNLIKELY(wrong) || UNLIKELY(cell.len <= points + negative))
		return false;
	const int32_t scale = (int32_t)decimals - exponent;
	if (words == MOST_WORDS && magnitude > INT64_MAX)
		*number = number_widest(negative ? -(int128)magnitude : (int128)magnitude, scale, arena);
	else
		*number = number_small(with_sign((uint64_t)magnitude, negative), scale);
	return true;
}

/* Every cell is read in as many words as the longest needs, since a branch on each length would often be missed.
 * The `reach` of several cells is the `or` of theirs. */
ALWAYS_INLINE size_t reach_of(struct span cell)
{
	return cell.len - (cell.len > 0);
}

ALWAYS_INLINE cell_set read_plain_in(size_t words, size_t pointed, const struct span *cells, size_t count,
                                     struct arena *arena, struct number *numbers)
{
	cell_set missed = 0;
	for (size_t i = 0; i < count; i++)
		if (!read_decimal(cells[i], words, pointed, 0, arena, &numbers[i]))
			missed |= (cell_set)1 << i;
	return missed;
}

/* No exponent, and the point of a long number among its first bytes. */
static cell_set read_plain(const struct span *cells, size_t count, struct arena *arena, struct number *numbers)
{
	size_t reach = 0;
	for (size_t i = 0; i < count; i++)
		reach |= reach_of(cells[i]);
	if (reach < WORD)
		return read_plain_in(1, 1, cells, count, arena, numbers);
	if (reach < 2 * WORD)
		return read_plain_in(2, 2, cells, count, arena, numbers);
	return read_plain_in(MOST_WORDS, 1, cells, count, arena, numbers);
}

/* Cuts an exponent of up to three digits off the end of a cell. Returns 0, and cuts nothing, if it has none. */
ALWAYS_INLINE int32_t cut_exponent(struct span *cell)
{
	const size_t len = MIN(cell->len, WORD);
	const uint64_t word = align_right(load_digits(span_end(*cell) - len), len);
	const unsigned digit_bits = (unsigned)__builtin_clzll(out_of_range(word, 0) | 0x80);
	const uint64_t rest = word << digit_bits;
	const bool negative = rest >> 56 == ('-' ^ '0'), has_sign = negative | (rest >> 56 == ('+' ^ '0'));
	const uint64_t letter = rest << has_sign * 8 >> 56;
	const uint64_t found = -(uint64_t)(((letter | 0x20) == (('e' ^ '0') | 0x20)) & (digit_bits - 8 < 24));
	cell->len -= (digit_bits / 8 + has_sign + 1) & found;
	return (int32_t)with_sign(value_of_word(word & ~(UINT64_MAX >> digit_bits) & found), negative);
}

struct scientific {
	struct span mantissa;
	int32_t exponent;
	uint32_t at; /* in the batch */
};

ALWAYS_INLINE cell_set read_scientific_in(size_t words, const struct scientific *cells, size_t count,
                                          struct arena *arena, struct number *numbers)
{
	cell_set missed = 0;
	for (const struct scientific *cell = cells; cell < cells + count; cell++)
		if (!read_decimal(cell->mantissa, words, words, cell->exponent, arena, &numbers[cell->at]))
			missed |= (cell_set)1 << cell->at;
	return missed;
}

/* An exponent or none, and the point anywhere. */
static cell_set read_scientific(const struct span *cells, cell_set set, struct arena *arena, struct number *numbers)
{
	struct scientific parts[BATCH];
	size_t count = 0, reach = 0;
	while (set) {
		const size_t at = take_first(&set);
		struct span mantissa = cells[at];
		const int32_t exponent = cut_exponent(&mantissa);
		parts[count++] = (struct scientific){ mantissa, exponent, (uint32_t)at };
		reach |= reach_of(mantissa);
	}
	if (reach < WORD)
		return read_scientific_in(1, parts, count, arena, numbers);
	if (reach < 2 * WORD)
		return read_scientific_in(2, parts, count, arena, numbers);
	return read_scientific_in(MOST_WORDS, parts, count, arena, numbers);
}

/* No usual spelling of NULL does. */
ALWAYS_INLINE bool ends_like_number(struct span cell)
{
	static const bool ends_number[256] = {
		['0'] = 1, ['1'] = 1, ['2'] = 1, ['3'] = 1, ['4'] = 1, ['5'] = 1, ['6'] = 1, ['7'] = 1,
		['8'] = 1, ['9'] = 1, ['.'] = 1, [' '] = 1, ['f'] = 1, ['F'] = 1, ['y'] = 1, ['Y'] = 1,
	};
	return (cell.len > 0) & ends_number[(unsigned char)cell.ptr[reach_of(cell)]];
}

/* Makes these cells NULL, and returns those that may yet be numbers. */
static cell_set drop_nulls(const struct span *cells, cell_set set, struct number *numbers, size_t *refused)
{
	cell_set kept = 0;
	size_t dropped = 0;
	while (set) {
		const size_t at = take_first(&set);
		const bool keep = ends_like_number(cells[at]);
		numbers[at] = NULL_NUMBER;
		kept |= (cell_set)keep << at;
		dropped += (cells[at].len > 0) & !keep;
	}
	*refused += dropped;
	return kept;
}

static size_t read_batch(const struct span *cells, size_t count, enum number_limits limits, struct arena *arena,
                         struct number *numbers)
{
	size_t refused = 0;
	cell_set missed = UINT64_MAX >> (BATCH - count);
	/* The first cell tells whether the cheapest pass is worth a try. */
	if (!read_plain(cells, 1, arena, numbers) || !ends_like_number(cells[0]))
		missed = drop_nulls(cells, read_plain(cells, count, arena, numbers), numbers, &refused);
	if (missed)
		missed = drop_nulls(cells, read_scientific(cells, missed, arena, numbers), numbers, &refused);
	while (missed) {
		const size_t at = take_first(&missed);
		refused += number_parse(cells[at], limits, arena, &numbers[at]) != NULL;
	}
	return refused;
}

size_t number_parse_cells(const struct span *cells, size_t count, enum number_limits limits, struct arena *arena,
                          struct number *numbers)
{
	size_t refused = 0;
	for (size_t done = 0; done < count; done += BATCH)
		refused += read_batch(cells + done, MIN(count - done, BATCH), limits, arena, numbers + done);
	return refused;
}

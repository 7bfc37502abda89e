/* Reading a column of numbers, eight bytes at a time.
 *
 * A batch goes through passes that do not branch on what a cell holds. Each takes one common form, and leaves a set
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

/* The eight bytes before `end` with '0' taken off by xor, and zeros for any that lie before the text. */
ALWAYS_INLINE uint64_t word_before(const char *text, size_t end)
{
	/* Multiplying shifts by 0 to 8 whole bytes, the last of which `<<` cannot do. */
	static const uint64_t shifts[WORD + 1] = { 0,          1ULL << 56, 1ULL << 48, 1ULL << 40, 1ULL << 32,
		                                   1ULL << 24, 1ULL << 16, 1ULL << 8,  1 };
	const size_t len = MIN(end, WORD);
	return (load_word(text + end - len) ^ EACH_BYTE('0')) * shifts[len];
}

/* 1 in each byte that is above 9. A carry can flag the next byte too, but only after one that no number has. */
ALWAYS_INLINE uint64_t non_digits(uint64_t word)
{
	return ((word + EACH_BYTE(0x76)) | word) >> 7 & EACH_BYTE(1);
}

/* Joins neighbouring digits into pairs, fours and one eight. */
ALWAYS_INLINE uint64_t value_of_word(uint64_t word)
{
	word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
	return word * (10000ULL << 32 | 1) >> 32;
}

/* Reads an optional minus and up to `words` words of digits, with a point or without. */
ALWAYS_INLINE bool read_decimal(struct span cell, size_t words, int32_t exponent, struct arena *arena,
                                struct number *number)
{
	const bool negative = (cell.ptr[0] == '-') & (cell.len > 0);
	const struct span text = span_after(cell, negative);
	const size_t len = MIN(text.len, words * WORD);
	uint128 magnitude = 0;
	uint64_t wrong = 0, points = 0, decimals = 0;
#pragma GCC unroll 3
	for (size_t later = words; later-- > 0;) {
		uint64_t word = word_before(text.ptr, MAX(len, later * WORD) - later * WORD);
		const uint64_t point = non_digits(word), has_point = point != 0, before_point = point - has_point;
		word ^= point * ('.' ^ '0');
		wrong |= (word & point * 0xff) | (point & before_point);
		word += (word & before_point) * 0xff; /* moves the digits before the point over it */
		magnitude = (uint128)(uint64_t)magnitude * ten_to(WORD - (int32_t)has_point) + value_of_word(word);
		decimals += points * WORD + (point * 0x0706050403020100 >> 56);
		points += has_point;
	}
	const bool read = (wrong == 0) & (points <= 1) & (len > points) & (len == text.len);
	const int32_t scale = (int32_t)decimals - exponent;
	if (words == MOST_WORDS && magnitude > INT64_MAX && read)
		*number = number_widest(negative ? -(int128)magnitude : (int128)magnitude, scale, arena);
	else
		*number = number_small(with_sign((uint64_t)magnitude, negative), scale);
	return read;
}

/* `exponents` may be NULL. */
ALWAYS_INLINE cell_set read_decimals_in(size_t words, const struct span *cells, const int32_t *exponents, size_t count,
                                        struct arena *arena, struct number *numbers)
{
	cell_set missed = 0;
	for (size_t i = count; i-- > 0;)
		missed = missed * 2 + !read_decimal(cells[i], words, exponents ? exponents[i] : 0, arena, &numbers[i]);
	return missed;
}

/* Every cell is read in as many words as the longest needs, since a branch on each length would often be missed. */
ALWAYS_INLINE cell_set read_decimals(const struct span *cells, const int32_t *exponents, size_t count,
                                     struct arena *arena, struct number *numbers)
{
	size_t last_bytes = 0;
	for (size_t i = 0; i < count; i++)
		last_bytes |= cells[i].len - (cells[i].len > 0);
	if (last_bytes < WORD)
		return read_decimals_in(1, cells, exponents, count, arena, numbers);
	if (last_bytes < 2 * WORD)
		return read_decimals_in(2, cells, exponents, count, arena, numbers);
	return read_decimals_in(MOST_WORDS, cells, exponents, count, arena, numbers);
}

/* Cuts an exponent of up to three digits off the end of a cell. Returns 0, and cuts nothing, if it has none. */
ALWAYS_INLINE int32_t cut_exponent(struct span *cell)
{
	const uint64_t word = word_before(cell->ptr, cell->len);
	const unsigned digit_bits = (unsigned)__builtin_clzll(non_digits(word) | 1) & 56;
	const uint64_t rest = word << digit_bits;
	const bool negative = rest >> 56 == ('-' ^ '0'), has_sign = negative | (rest >> 56 == ('+' ^ '0'));
	const uint64_t letter = rest << has_sign * 8 >> 56;
	const uint64_t found = -(uint64_t)(((letter | 0x20) == (('e' ^ '0') | 0x20)) & (digit_bits - 8 < 24));
	cell->len -= (digit_bits / 8 + has_sign + 1) & found;
	return (int32_t)with_sign(value_of_word(word & ~(UINT64_MAX >> digit_bits)) & found, negative);
}

static bool has_exponent(struct span cell)
{
	const size_t len = cell.len;
	cut_exponent(&cell);
	return cell.len < len;
}

static cell_set read_with_exponents(const struct span *cells, cell_set set, struct arena *arena, struct number *numbers)
{
	struct span mantissas[BATCH];
	int32_t exponents[BATCH];
	struct number values[BATCH];
	size_t count = 0;
	for (cell_set rest = set; rest; count++) {
		mantissas[count] = cells[take_first(&rest)];
		exponents[count] = cut_exponent(&mantissas[count]);
	}
	cell_set missed_values = read_decimals(mantissas, exponents, count, arena, values), missed = 0;
	for (size_t i = 0; i < count; i++, missed_values >>= 1) {
		const size_t at = take_first(&set);
		numbers[at] = values[i];
		missed |= (missed_values & 1) << at;
	}
	return missed;
}

/* Makes these cells NULL, and returns those that may yet be numbers: no spelling of NULL ends as a number does. */
static cell_set drop_nulls(const struct span *cells, cell_set set, struct number *numbers, size_t *refused)
{
	static const bool ends_number[256] = {
		['0'] = 1, ['1'] = 1, ['2'] = 1, ['3'] = 1, ['4'] = 1, ['5'] = 1, ['6'] = 1, ['7'] = 1,
		['8'] = 1, ['9'] = 1, ['.'] = 1, [' '] = 1, ['f'] = 1, ['F'] = 1, ['y'] = 1, ['Y'] = 1,
	};
	cell_set kept = 0;
	while (set) {
		const size_t at = take_first(&set);
		const bool filled = cells[at].len > 0;
		const bool keep = filled & ends_number[(unsigned char)cells[at].ptr[cells[at].len - filled]];
		numbers[at] = NULL_NUMBER;
		kept |= (cell_set)keep << at;
		*refused += filled & !keep;
	}
	return kept;
}

static size_t read_batch(const struct span *cells, size_t count, enum number_limits limits, struct arena *arena,
                         struct number *numbers)
{
	size_t refused = 0;
	cell_set missed = UINT64_MAX >> (BATCH - count);
	if (has_exponent(cells[0])) {
		missed = drop_nulls(cells, read_with_exponents(cells, missed, arena, numbers), numbers, &refused);
	} else {
		missed = drop_nulls(cells, read_decimals(cells, NULL, count, arena, numbers), numbers, &refused);
		if (missed)
			missed = read_with_exponents(cells, missed, arena, numbers);
	}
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

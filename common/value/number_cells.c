/* Reading a column of numbers, eight bytes at a time.
 *
 * A batch goes through passes that do not branch on a number's sign, length or scale. Each takes some common forms,
 * and leaves a set of the cells that it missed to the next. The last is number_parse, which alone says what a number
 * is. A pass is several short loops and not one long one, so that the processor can work on many cells at once. */
#include "value/digits.h"
#include "value/short_decimals.h"

typedef uint64_t cell_set; /* a bit for each cell of a batch */
enum { BATCH = 64, WORD = 8, MOST_WORDS = 3 };

/* The compiler turns these into whatever vectors every processor of the target has. */
typedef uint64_t two_words __attribute__((vector_size(16)));
typedef uint32_t four_halves __attribute__((vector_size(16)));
typedef uint16_t eight_pairs __attribute__((vector_size(16)));
typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));

/* One word from each cell of a batch, and a spare to make their count even. */
struct slice {
	uint64_t digits[BATCH + 1];
	/* 1 in the byte of a point; INVALID in some byte if the word is no part of a number. */
	uint64_t marks[BATCH + 1];
};

#define INVALID EACH_BYTE(0x80)
#define BYTES_AFTER UINT64_C(0x0706050403020100) /* times a mark, its top byte counts the bytes after that */

static size_t pop_first(cell_set *set)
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

/* How many bytes of a cell are in one of its words: what is left of it there, from 0 to 8. */
ALWAYS_INLINE size_t bytes_in_word(size_t len, size_t word, size_t words)
{
	static const uint8_t clamped[] = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4,
		                           5, 6, 7, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8 };
	if (words == 1)
		return len;
	if (words == MOST_WORDS)
		len = MIN(len, MOST_WORDS * WORD);
	return clamped[len + (MOST_WORDS - 1 - word) * WORD];
}

/* A minus becomes a leading zero. */
ALWAYS_INLINE void load_slices(const struct span *cells, size_t count, size_t words, struct slice *slices)
{
	static const uint8_t minus_mark[256] = { ['-'] = '-' ^ '0' };
	for (size_t i = 0; i < count; i++) {
		const struct span cell = cells[i];
#pragma GCC unroll 3
		for (size_t w = 0; w < words; w++) {
			const uint64_t minus = w == 0 ? minus_mark[(unsigned char)cell.ptr[0]] : 0;
			slices[w].digits[i] = align_right(load_digits(cell.ptr + w * WORD) ^ minus,
			                                  bytes_in_word(cell.len, w, words));
		}
	}
}

/* Takes the point out of each word and joins its digits into pairs, and those into two fours. Returns whether it
 * made any mark. */
static bool join_digits(struct slice *slice, size_t count)
{
	two_words all_marks = { 0 };
	slice->digits[count] = 0;
	for (size_t i = 0; i < count; i += 2) {
		two_words word;
		memcpy(&word, &slice->digits[i], sizeof word);
		const two_words is_point = (two_words)((sixteen_bytes)word == ('.' ^ '0')),
		                point = is_point & EACH_BYTE(1);
		const two_words before = point - 1 + ((point - 1) >> 63); /* no bytes where there is no point */
		word &= ~is_point;
		const two_words invalid = (two_words)((sixteen_bytes)word > 9) | (is_point & before) << 7;
		const two_words marks = point | (invalid & INVALID);
		word = (word & ~before) | (word & before) << 8;
		const eight_pairs pairs = (eight_pairs)word * (10 << 8 | 1) >> 8;
		const four_halves weighed = (four_halves)(pairs * (eight_pairs)((four_halves){ 0 } + (1 << 16 | 100)));
		const four_halves fours = (weighed & 0xffff) + (weighed >> 16);
		memcpy(&slice->digits[i], &fours, sizeof fours);
		memcpy(&slice->marks[i], &marks, sizeof marks);
		all_marks |= marks;
	}
	return all_marks[0] | all_marks[1];
}

/* Puts the words of one cell together; only the first `marked` of them have marks. False if it is no number. */
ALWAYS_INLINE bool assemble(const struct slice *slices, size_t at, size_t words, size_t marked, struct span cell,
                            int32_t exponent, struct arena *arena, struct number *number)
{
	uint64_t magnitude = 0, overflow = 0, marks = 0, points = 0, decimals = 0;
#pragma GCC unroll 3
	for (size_t w = 0; w < words; w++) {
		const size_t len = bytes_in_word(cell.len, w, words);
		const uint64_t mark = w < marked ? slices[w].marks[at] : 0, has_point = mark != 0;
		const uint64_t value = slices[w].digits[at] * (10000ULL << 32 | 1) >> 32;
		const uint64_t shift = (uint64_t)powers_of_ten[len - has_point];
		if (w + 1 < MOST_WORDS) {
			magnitude = magnitude * shift + value;
		} else {
			const uint128 wide = (uint128)magnitude * shift + value;
			magnitude = (uint64_t)wide;
			overflow = (uint64_t)(wide >> 64);
		}
		decimals += (len & -points) + (mark * BYTES_AFTER >> 56);
		points += has_point;
		marks |= mark;
	}
	const bool negative = cell.ptr[0] == '-', fits = words < MOST_WORDS || cell.len <= MOST_WORDS * WORD;
	const bool read = !(marks & INVALID) & (points <= 1) & (cell.len > points + negative) & fits;
	const int32_t scale = (int32_t)decimals - exponent;
	*number = number_small(with_sign(magnitude, negative), scale);
	if (words == MOST_WORDS && UNLIKELY(overflow | magnitude >> 63) && read)
		*number = number_widest(((int128)overflow << 64 | magnitude) * (negative ? -1 : 1), scale, arena);
	return read;
}

ALWAYS_INLINE cell_set read_in_words(size_t words, const struct span *cells, const int32_t *exponents, size_t count,
                                     struct arena *arena, struct number *numbers)
{
	struct slice slices[MOST_WORDS];
	load_slices(cells, count, words, slices);
	join_digits(&slices[0], count);
	bool later_marks = false;
	for (size_t w = 1; w < words; w++)
		later_marks |= join_digits(&slices[w], count);
	cell_set read = 0;
	if (later_marks)
		for (size_t i = count; i-- > 0;)
			read = read * 2 + assemble(slices, i, words, words, cells[i], exponents[i], arena, &numbers[i]);
	else
		for (size_t i = count; i-- > 0;)
			read = read * 2 + assemble(slices, i, words, 1, cells[i], exponents[i], arena, &numbers[i]);
	return ~read & UINT64_MAX >> (BATCH - count);
}

ALWAYS_INLINE size_t last_index(struct span cell)
{
	return cell.len - (cell.len > 0);
}

/* Digits with an optional minus and point. Every cell is read in as many words as the longest needs. */
static cell_set read_decimals(const struct span *cells, const int32_t *exponents, size_t count, struct arena *arena,
                              struct number *numbers)
{
	size_t last_indexes = 0;
	for (size_t i = 0; i < count; i++)
		last_indexes |= last_index(cells[i]);
	if (last_indexes < WORD)
		return read_in_words(1, cells, exponents, count, arena, numbers);
	if (last_indexes < 2 * WORD)
		return read_in_words(2, cells, exponents, count, arena, numbers);
	return read_in_words(MOST_WORDS, cells, exponents, count, arena, numbers);
}

/* Cuts an exponent of up to three digits off the end of a cell. Returns 0, and cuts nothing, if it has none. */
ALWAYS_INLINE int32_t cut_exponent(struct span *cell)
{
	const size_t len = MIN(cell->len, WORD);
	const uint64_t word = align_right(load_digits(span_end(*cell) - len), len);
	const uint64_t non_digits = (((word & ~INVALID) + EACH_BYTE(0x76)) | word) & INVALID;
	const unsigned digit_bits = (unsigned)__builtin_clzll(non_digits | 0x80);
	const uint64_t rest = word << digit_bits, last_four = (word & ~(UINT64_MAX >> digit_bits)) >> 32;
	const bool negative = rest >> 56 == ('-' ^ '0'), has_sign = negative | (rest >> 56 == ('+' ^ '0'));
	const uint64_t letter = rest << has_sign * 8 >> 56;
	const uint64_t found = -(uint64_t)(((letter | 0x20) == (('e' ^ '0') | 0x20)) & (digit_bits - 8 < 24));
	const uint64_t pairs = (last_four * (10 << 8 | 1) >> 8) & 0x00ff00ff;
	cell->len -= (digit_bits / 8 + has_sign + 1) & found;
	return (int32_t)with_sign((pairs * (100 << 16 | 1) >> 16) & 0xffff & found, negative);
}

static cell_set read_with_exponents(const struct span *cells, cell_set set, struct arena *arena, struct number *numbers)
{
	struct span mantissas[BATCH];
	int32_t exponents[BATCH];
	struct number values[BATCH];
	size_t count = 0;
	cell_set rest = set;
	do {
		struct span cell = cells[pop_first(&rest)];
		exponents[count] = cut_exponent(&cell);
		mantissas[count++] = cell;
	} while (rest);
	if (count == BATCH)
		return read_decimals(mantissas, exponents, count, arena, numbers);
	cell_set missed_values = read_decimals(mantissas, exponents, count, arena, values), missed = 0;
	for (size_t i = 0; i < count; i++, missed_values >>= 1) {
		const size_t at = pop_first(&set);
		numbers[at] = values[i];
		missed |= (missed_values & 1) << at;
	}
	return missed;
}

/* False for every usual spelling of NULL, which spares those cells the slower passes. */
ALWAYS_INLINE bool ends_like_number(struct span cell)
{
	static const bool ends_number[256] = {
		['0'] = 1, ['1'] = 1, ['2'] = 1, ['3'] = 1, ['4'] = 1, ['5'] = 1, ['6'] = 1, ['7'] = 1,
		['8'] = 1, ['9'] = 1, ['.'] = 1, [' '] = 1, ['f'] = 1, ['F'] = 1, ['y'] = 1, ['Y'] = 1,
	};
	return (cell.len > 0) & ends_number[(unsigned char)cell.ptr[last_index(cell)]];
}

/* Makes these cells NULL, and returns those that may yet be numbers. */
static cell_set drop_nulls(const struct span *cells, cell_set set, struct number *numbers, size_t *invalid_count)
{
	cell_set candidates = 0;
	size_t dropped = 0;
	while (set) {
		const size_t at = pop_first(&set);
		const bool is_candidate = ends_like_number(cells[at]);
		numbers[at] = NULL_NUMBER;
		candidates |= (cell_set)is_candidate << at;
		dropped += (cells[at].len > 0) & !is_candidate;
	}
	*invalid_count += dropped;
	return candidates;
}

static size_t read_batch(const struct span *cells, size_t count, enum number_limits limits, struct arena *arena,
                         struct number *numbers)
{
	static const int32_t no_exponents[BATCH];
	size_t invalid_count = 0;
	cell_set missed = UINT64_MAX >> (BATCH - count);
	struct span first = cells[0];
	/* A pass is skipped where it is likely to miss most. */
	if (first.len <= WORD)
		missed = drop_nulls(cells, read_short_decimals(cells, count, numbers), numbers, &invalid_count);
	if (missed && (size_t)__builtin_popcountll(missed) > count / 3 && cut_exponent(&first) == 0) {
		invalid_count = 0;
		missed = drop_nulls(cells, read_decimals(cells, no_exponents, count, arena, numbers), numbers,
		                    &invalid_count);
	}
	if (missed)
		missed = drop_nulls(cells, read_with_exponents(cells, missed, arena, numbers), numbers, &invalid_count);
	while (missed) {
		const size_t at = pop_first(&missed);
		invalid_count += number_parse(cells[at], limits, arena, &numbers[at]) != NULL;
	}
	return invalid_count;
}

size_t number_parse_cells(const struct span *cells, size_t count, enum number_limits limits, struct arena *arena,
                          struct number *numbers)
{
	size_t invalid_count = 0;
	for (size_t done = 0; done < count; done += BATCH)
		invalid_count += read_batch(cells + done, MIN(count - done, BATCH), limits, arena, numbers + done);
	return invalid_count;
}

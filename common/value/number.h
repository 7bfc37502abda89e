/* Exact decimal numbers: reading, writing and order. A big one lives in the arena that was passed to make it. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/digits.h"

enum number_kind { NUMBER_NULL, NUMBER_SMALL, NUMBER_BIG, NUMBER_INFINITE };

/* NULL when zeroed. A small number is digits / 10^scale; the scale may be negative, and zeros may trail. */
struct number {
	union {
		int64_t digits; /* never INT64_MIN; 1 or -1 for an infinity */
		const struct big *big;
	};
	int32_t scale;
	enum number_kind kind;
};

static inline struct number number_infinite(int sign)
{
	return (struct number){ .digits = sign, .kind = NUMBER_INFINITE };
}

static inline struct number number_small(int64_t digits, int32_t scale)
{
	return (struct number){ .digits = digits, .scale = scale, .kind = NUMBER_SMALL };
}

struct number number_widest(int128 digits, int32_t scale, struct arena *arena); /* digits that pass INT64_MAX */

static inline struct number number_wide(int128 digits, int32_t scale, struct arena *arena)
{
	if (LIKELY(digits == (int64_t)digits && (int64_t)digits != INT64_MIN))
		return number_small((int64_t)digits, scale);
	return number_widest(digits, scale, arena);
}

struct number number_copy(struct number number, struct arena *arena); /* only a big one takes memory */

enum number_limits {
	LIMITS_OF_INPUT, /* 1,000 digits, and an exponent up to 999 */
	LIMITS_OF_SUMS,  /* any sum that the tools write, for --merge */
};

/* Reads all of the text, spaces around it aside. Returns NULL, or what is wrong, to follow the quoted text in a
 * message (`is not a number`), with *number NULL. */
const char *number_parse(struct span text, enum number_limits limits, struct arena *arena, struct number *number);

static inline bool spells_infinity(struct span word) /* without a sign */
{
	return span_equal_folded(word, SPAN("inf")) || span_equal_folded(word, SPAN("infinity"));
}

/* number_parse for padded cells. One that is no number gives NULL. Returns how many of those were not empty. */
size_t number_parse_cells(const struct span *cells, size_t count, enum number_limits limits, struct arena *arena,
                          struct number *numbers);

/* With no exponent and no trailing zeros; `inf` or `-inf`; nothing for NULL. */
void number_write(struct buf *out, struct number number);

int number_compare_slow(struct number a, struct number b);

/* NULL is below every number. */
static inline int number_compare(struct number a, struct number b)
{
	if (a.kind == NUMBER_SMALL && b.kind == NUMBER_SMALL && a.scale == b.scale)
		return COMPARE(a.digits, b.digits);
	return number_compare_slow(a, b);
}

/* Numbers order as their sequences of words do, from depth 0, and equal numbers have equal words. The lowest bit
 * of a word is set if the number has another. NULL is the one word 0. */
uint64_t number_order_word(struct number number, size_t depth);

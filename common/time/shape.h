/* What a reader has learned from the parser. Private to this folder.
 *
 * A *shape* says where a text has the digits of its time of day and its fraction. All of its other bytes (the date,
 * the zone, the punctuation) are its *stem*. A text whose stem the parser has seen before needs no parsing: its time
 * is the stem's plus what those digits say. So there is one grammar, and every form is fast. */
#pragma once

#include "time/fields.h"

enum { STEM_WORDS = 5, LONGEST_SHAPE = STEM_WORDS * 8 };

/* Up to eight digits in a row. */
struct digit_run {
	uint8_t at, count;
};

struct shape {
	uint64_t stem_mask[STEM_WORDS];
	uint64_t clock_mask; /* of the word that shape_clock puts together */
	uint8_t hour_at, minute_at, second_at;
	struct digit_run count, fraction;
	bool ninth_digit; /* of the fraction, after its run */
	uint32_t serial;  /* 0 until there is a shape */
};

struct stem {
	uint64_t words[STEM_WORDS];
	int64_t base;         /* the Unix second that it gives with digits of zero */
	uint32_t least, span; /* the seconds that the digits may say */
	uint32_t shape;       /* its serial; 0 in a free slot */
	bool off_utc;
};

/* Empty when zeroed. */
struct shapes {
	struct shape by_length[LONGEST_SHAPE + 1];
	uint32_t serial;
	struct stem *stems; /* a hash table, emptied when it gets crowded */
	size_t count, capacity;
};

/* Takes note of a padded text that the parser accepted, if it can. */
void shapes_learn(struct shapes *shapes, struct span text, const struct digit_places *places,
                  const struct timestamp *stamp);
void shapes_free(struct shapes *shapes);

/* The functions below set bits in *wrong for digits that are not digits, or too large. */

ALWAYS_INLINE uint64_t over_nine(uint64_t digits)
{
	return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

ALWAYS_INLINE uint64_t run_value(struct digit_run run, const char *text, uint64_t *wrong)
{
	uint64_t digits = (load_word(text + run.at) ^ EACH_BYTE('0')) << (64 - 8 * run.count);
	*wrong |= over_nine(digits);
	digits = (digits * (10 * 0x100 + 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * (100 * 0x10000 + 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
	return digits * (10000 * UINT64_C(0x100000000) + 1) >> 32;
}

ALWAYS_INLINE uint64_t shape_nanos(const struct shape *shape, const char *text, uint64_t *wrong)
{
	const uint64_t ninth = shape->ninth_digit ? (uint8_t)(text[shape->fraction.at + 8] ^ '0') : 0;
	*wrong |= ninth > 9;
	return run_value(shape->fraction, text, wrong) *
	               (uint32_t)powers_of_ten[FRACTION_DIGITS - shape->fraction.count] +
	       ninth;
}

/* A value for each of the hour, the minute and the second, where HH:MM:SS has them. */
#define CLOCK_LANES(hour, minute, second) ((uint64_t)(hour) | (uint64_t)(minute) << 24 | (uint64_t)(second) << 48)

/* The seconds of the day in a word laid out like HH:MM:SS. */
ALWAYS_INLINE uint64_t clock_value(uint64_t word, uint64_t mask, uint64_t *wrong)
{
	const uint64_t digits = (word ^ EACH_BYTE('0')) & mask;
	const uint64_t pairs = (digits * 10 + (digits >> 8)) & CLOCK_LANES(0xff, 0xff, 0xff);
	*wrong |= over_nine(digits) | ((pairs + CLOCK_LANES(128 - 24, 128 - 60, 128 - 60)) & EACH_BYTE(0x80));
	const uint64_t minutes = (pairs * (60 << 24 | 1) >> 24) & 0xffff;
	return minutes * 60 + (pairs >> 48);
}

ALWAYS_INLINE uint64_t shape_clock(const struct shape *shape, const char *text)
{
	return CLOCK_LANES(load_first(text + shape->hour_at, 2), load_first(text + shape->minute_at, 2),
	                   load_first(text + shape->second_at, 2));
}

ALWAYS_INLINE uint64_t shape_seconds(const struct shape *shape, const char *text, uint64_t *wrong)
{
	if (shape->count.count > 0)
		return run_value(shape->count, text, wrong);
	return clock_value(shape_clock(shape, text), shape->clock_mask, wrong);
}

/* `words` may leave out those that the shape's mask has nothing of. */
ALWAYS_INLINE bool stem_matches(const struct stem *stem, const struct shape *shape, const char *text, size_t words)
{
	uint64_t differences = 0;
#pragma GCC unroll 5
	for (size_t i = 0; i < words; i++)
		differences |= (load_word(text + 8 * i) & shape->stem_mask[i]) ^ stem->words[i];
	return differences == 0;
}

/* The slot that holds the text's stem, or else the free one where it belongs. */
ALWAYS_INLINE struct stem *shapes_slot(const struct shapes *shapes, const struct shape *shape, const char *text,
                                       size_t words)
{
	static const uint64_t odd[STEM_WORDS] = { 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb,
		                                  0xd6e8feb86659fd93, 0xff51afd7ed558ccd };
	uint64_t hash = shape->serial;
#pragma GCC unroll 5
	for (size_t i = 0; i < words; i++)
		hash += (load_word(text + 8 * i) & shape->stem_mask[i]) * odd[i];
	for (size_t slot = (hash ^ hash >> 32) * odd[0] >> 40;; slot++) {
		struct stem *const stem = &shapes->stems[slot & (shapes->capacity - 1)];
		if (LIKELY(stem->shape == shape->serial && stem_matches(stem, shape, text, words)) || stem->shape == 0)
			return stem;
	}
}

ALWAYS_INLINE bool stem_allows(const struct stem *stem, uint64_t seconds)
{
	return (uint32_t)seconds - stem->least < stem->span;
}

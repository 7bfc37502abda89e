/* The reader's cache of parsed times. Private to this folder.
 *
 * A *layout* says where a text has the digits of its time of day and its fraction. All of its other bytes (the date,
 * the zone, the punctuation) are its *key*. A text whose key is cached needs no parsing: its time is the entry's base
 * plus what those digits say. So there is one grammar, and every form is fast. */
#pragma once

#include "time/fields.h"

enum { KEY_WORDS = 5, KEY_BYTES = KEY_WORDS * 8, LONGEST_CACHED = 2 * KEY_BYTES };

/* The flags of struct timestamp that a reader reports. */
enum { TIME_OFF_UTC = 1, TIME_ZONELESS = 2, TIME_YEARLESS = 4 };

static inline uint8_t timestamp_flags(const struct timestamp *stamp)
{
	return (uint8_t)(stamp->off_utc * TIME_OFF_UTC | stamp->zoneless * TIME_ZONELESS |
	                 stamp->yearless * TIME_YEARLESS);
}

/* Up to eight digits in a row. */
struct digit_run {
	uint8_t at, count;
};

struct digit_layout {
	uint64_t key_mask[KEY_WORDS];
	uint64_t clock_mask; /* of the word that layout_clock puts together */
	uint8_t hour_at, minute_at, second_at;
	struct digit_run unix_seconds, fraction;
	bool ninth_digit; /* of the fraction, after its run */
	uint32_t serial;  /* 0 until there is a layout */
};

struct cache_entry {
	uint64_t words[KEY_WORDS];
	int64_t base;         /* the Unix second that it gives with digits of zero */
	uint32_t least, span; /* the seconds that the digits may say */
	uint32_t layout;      /* its serial; 0 in a free slot */
	uint8_t flags;
};

/* Empty when zeroed. */
struct time_cache {
	struct digit_layout by_length[LONGEST_CACHED + 1];
	/* What follows the key in a longer text, such as a zone's name. It is part of the layout. */
	char tails[LONGEST_CACHED - KEY_BYTES][LONGEST_CACHED - KEY_BYTES];
	uint32_t serial;
	struct cache_entry *entries; /* a hash table, emptied when it gets crowded */
	size_t count, capacity;
};

/* Adds a padded text that the parser accepted, unless it cannot be cached. */
void time_cache_add(struct time_cache *cache, struct span text, const struct variable_digits *digits,
                    const struct timestamp *stamp);
void time_cache_free(struct time_cache *cache);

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

ALWAYS_INLINE uint64_t layout_nanos(const struct digit_layout *layout, const char *text, uint64_t *wrong)
{
	const uint64_t ninth = layout->ninth_digit ? (uint8_t)(text[layout->fraction.at + 8] ^ '0') : 0;
	*wrong |= ninth > 9;
	return run_value(layout->fraction, text, wrong) *
	               (uint32_t)powers_of_ten[FRACTION_DIGITS - layout->fraction.count] +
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

ALWAYS_INLINE uint64_t layout_clock(const struct digit_layout *layout, const char *text)
{
	return CLOCK_LANES(load_first(text + layout->hour_at, 2), load_first(text + layout->minute_at, 2),
	                   load_first(text + layout->second_at, 2));
}

ALWAYS_INLINE uint64_t layout_seconds(const struct digit_layout *layout, const char *text, uint64_t *wrong)
{
	if (layout->unix_seconds.count > 0)
		return run_value(layout->unix_seconds, text, wrong);
	return clock_value(layout_clock(layout, text), layout->clock_mask, wrong);
}

/* `words` may leave out those that the layout's mask has nothing of. */
ALWAYS_INLINE bool entry_matches(const struct cache_entry *entry, const struct digit_layout *layout, const char *text,
                                 size_t words)
{
	uint64_t differences = 0;
#pragma GCC unroll 5
	for (size_t i = 0; i < words; i++)
		differences |= (load_word(text + 8 * i) & layout->key_mask[i]) ^ entry->words[i];
	return differences == 0;
}

/* The slot that holds the text's key, or else the free one where it belongs. */
ALWAYS_INLINE struct cache_entry *time_cache_slot(const struct time_cache *cache, const struct digit_layout *layout,
                                                  const char *text, size_t words)
{
	static const uint64_t odd[KEY_WORDS] = { 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb,
		                                 0xd6e8feb86659fd93, 0xff51afd7ed558ccd };
	uint64_t hash = layout->serial;
#pragma GCC unroll 5
	for (size_t i = 0; i < words; i++)
		hash += (load_word(text + 8 * i) & layout->key_mask[i]) * odd[i];
	for (size_t slot = (hash ^ hash >> 32) * odd[0] >> 40;; slot++) {
		struct cache_entry *const entry = &cache->entries[slot & (cache->capacity - 1)];
		if (LIKELY(entry->layout == layout->serial && entry_matches(entry, layout, text, words)) ||
		    entry->layout == 0)
			return entry;
	}
}

ALWAYS_INLINE bool entry_allows(const struct cache_entry *entry, uint64_t seconds)
{
	return (uint32_t)seconds - entry->least < entry->span;
}

/* Whether there is a layout for the text's length, and the text has its tail. */
ALWAYS_INLINE bool time_cache_has_layout(const struct time_cache *cache, struct span text)
{
	if (text.len > LONGEST_CACHED || cache->by_length[text.len].serial == 0)
		return false;
	return text.len <= KEY_BYTES ||
	       memcmp(text.ptr + KEY_BYTES, cache->tails[text.len - KEY_BYTES - 1], text.len - KEY_BYTES) == 0;
}

/* The entry of one padded text, and its time; or NULL. */
ALWAYS_INLINE const struct cache_entry *time_cache_find(const struct time_cache *cache, struct span text, instant *time)
{
	if (!time_cache_has_layout(cache, text))
		return NULL;
	const struct digit_layout *const layout = &cache->by_length[text.len];
	uint64_t wrong = 0;
	const uint64_t seconds = layout_seconds(layout, text.ptr, &wrong);
	const uint64_t nanos = layout->fraction.count > 0 ? layout_nanos(layout, text.ptr, &wrong) : 0;
	if (wrong)
		return NULL;
	const struct cache_entry *const entry = time_cache_slot(cache, layout, text.ptr, KEY_WORDS);
	*time = (instant)(entry->base + (int64_t)seconds) * NANOS_IN_SECOND + nanos;
	return entry_allows(entry, seconds) ? entry : NULL;
}

#include "time/cache.h"

#include "base/memory.h"

#include <stdlib.h>

/* The larger table holds the days of forty years. */
enum { FEWEST_ENTRIES = 64, MOST_ENTRIES = 32768 };

/* Removes the digits from the key, and returns where they are. */
static uint8_t unmask(struct digit_layout *layout, struct span text, struct span digits)
{
	if (digits.len == 0)
		return 0;
	const size_t at = (size_t)(digits.ptr - text.ptr);
	for (size_t i = at; i < at + digits.len; i++)
		layout->key_mask[i / 8] &= ~(UINT64_C(0xff) << i % 8 * 8);
	return (uint8_t)at;
}

static struct span pair_at(const char *digits)
{
	return (struct span){ digits, digits ? 2 : 0 };
}

static struct digit_layout layout_of(struct span text, const struct variable_digits *digits)
{
	struct digit_layout layout = { 0 };
	for (size_t at = 0; at < MIN(text.len, KEY_BYTES); at += 8)
		layout.key_mask[at / 8] = UINT64_MAX >> (64 - 8 * MIN(text.len - at, 8));
	layout.clock_mask =
	        CLOCK_LANES(digits->hour ? 0xffff : 0, digits->minute ? 0xffff : 0, digits->second ? 0xffff : 0);
	layout.hour_at = unmask(&layout, text, pair_at(digits->hour));
	layout.minute_at = unmask(&layout, text, pair_at(digits->minute));
	layout.second_at = unmask(&layout, text, pair_at(digits->second));
	layout.unix_seconds =
	        (struct digit_run){ unmask(&layout, text, digits->unix_seconds), (uint8_t)digits->unix_seconds.len };
	layout.fraction =
	        (struct digit_run){ unmask(&layout, text, digits->fraction), (uint8_t)MIN(digits->fraction.len, 8) };
	layout.ninth_digit = digits->fraction.len == FRACTION_DIGITS;
	return layout;
}

static bool same_layout(const struct digit_layout *a, const struct digit_layout *b)
{
	return a->clock_mask == b->clock_mask && a->hour_at == b->hour_at && a->minute_at == b->minute_at &&
	       a->second_at == b->second_at && a->unix_seconds.at == b->unix_seconds.at &&
	       a->unix_seconds.count == b->unix_seconds.count && a->fraction.at == b->fraction.at &&
	       a->fraction.count == b->fraction.count && a->ninth_digit == b->ninth_digit;
}

/* Forgets every entry, which is simpler than moving them and costs each only one more parse. */
static void make_room(struct time_cache *cache)
{
	const size_t most_used = cache->capacity < MOST_ENTRIES ? cache->capacity / 8 : cache->capacity / 2;
	if (cache->count < most_used)
		return;
	free(cache->entries);
	cache->capacity = MIN(MAX(cache->capacity * 8, FEWEST_ENTRIES), MOST_ENTRIES);
	cache->entries = NEW(struct cache_entry, cache->capacity);
	cache->count = 0;
}

static bool lies_within_key(struct span text, struct span digits)
{
	return digits.len == 0 || span_end(digits) - text.ptr <= KEY_BYTES;
}

static bool is_cacheable(struct span text, const struct variable_digits *digits, const struct timestamp *stamp)
{
	if (text.len > LONGEST_CACHED || digits->fraction.len > FRACTION_DIGITS || digits->slack_before < 0 ||
	    digits->slack_after < 0 || stamp->repeated)
		return false;
	return lies_within_key(text, pair_at(digits->hour)) && lies_within_key(text, pair_at(digits->minute)) &&
	       lies_within_key(text, pair_at(digits->second)) && lies_within_key(text, digits->unix_seconds) &&
	       lies_within_key(text, digits->fraction);
}

void time_cache_add(struct time_cache *cache, struct span text, const struct variable_digits *digits,
                    const struct timestamp *stamp)
{
	if (!is_cacheable(text, digits, stamp))
		return;
	struct digit_layout *const layout = &cache->by_length[text.len];
	struct digit_layout found = layout_of(text, digits);
	/* 6/10/2026 9:05 and 6/9/2026 10:05 can share a layout, if the hour is left in the key. */
	if (layout->serial != 0 && digits->hour && !same_layout(layout, &found)) {
		struct variable_digits fixed_hour = *digits;
		fixed_hour.hour = NULL;
		const struct digit_layout shared = layout_of(text, &fixed_hour);
		if (same_layout(layout, &shared))
			found = shared;
	}
	uint64_t unused = 0;
	const int64_t seconds = (int64_t)layout_seconds(&found, text.ptr, &unused);

	make_room(cache);
	if (!time_cache_has_layout(cache, text) || !same_layout(layout, &found)) {
		if (text.len > KEY_BYTES)
			memcpy(cache->tails[text.len - KEY_BYTES - 1], text.ptr + KEY_BYTES, text.len - KEY_BYTES);
		*layout = found;
		layout->serial = cache->serial = cache->serial % UINT32_MAX + 1;
	}
	struct cache_entry *const entry = time_cache_slot(cache, layout, text.ptr, KEY_WORDS);
	cache->count += entry->layout == 0;
	const int64_t least = MAX(seconds - digits->slack_before, 0);
	*entry = (struct cache_entry){ .base = whole_seconds(stamp->time) - seconds,
		                       .least = (uint32_t)least,
		                       .span = (uint32_t)(seconds + digits->slack_after + 1 - least),
		                       .layout = layout->serial,
		                       .flags = timestamp_flags(stamp) };
	for (size_t i = 0; i < KEY_WORDS; i++)
		entry->words[i] = load_word(text.ptr + 8 * i) & layout->key_mask[i];
}

void time_cache_free(struct time_cache *cache)
{
	free(cache->entries);
}

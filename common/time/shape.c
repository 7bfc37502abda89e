#include "time/shape.h"

#include "base/memory.h"

#include <stdlib.h>

/* The larger table holds the days of forty years. */
enum { FEWEST_STEMS = 64, MOST_STEMS = 32768 };

/* Takes the digits out of the stem, and returns where they are. */
static uint8_t unmask(struct shape *shape, struct span text, struct span digits)
{
	if (digits.len == 0)
		return 0;
	const size_t at = (size_t)(digits.ptr - text.ptr);
	for (size_t i = at; i < at + digits.len; i++)
		shape->stem_mask[i / 8] &= ~(UINT64_C(0xff) << i % 8 * 8);
	return (uint8_t)at;
}

static struct span pair_at(const char *digits)
{
	return (struct span){ digits, digits ? 2 : 0 };
}

static struct shape shape_of(struct span text, const struct digit_places *places)
{
	struct shape shape = { 0 };
	for (size_t at = 0; at < text.len; at += 8)
		shape.stem_mask[at / 8] = UINT64_MAX >> (64 - 8 * MIN(text.len - at, 8));
	shape.clock_mask =
	        CLOCK_LANES(places->hour ? 0xffff : 0, places->minute ? 0xffff : 0, places->second ? 0xffff : 0);
	shape.hour_at = unmask(&shape, text, pair_at(places->hour));
	shape.minute_at = unmask(&shape, text, pair_at(places->minute));
	shape.second_at = unmask(&shape, text, pair_at(places->second));
	shape.count = (struct digit_run){ unmask(&shape, text, places->count), (uint8_t)places->count.len };
	shape.fraction =
	        (struct digit_run){ unmask(&shape, text, places->fraction), (uint8_t)MIN(places->fraction.len, 8) };
	shape.ninth_digit = places->fraction.len == FRACTION_DIGITS;
	return shape;
}

static bool same_shape(const struct shape *a, const struct shape *b)
{
	return a->clock_mask == b->clock_mask && a->hour_at == b->hour_at && a->minute_at == b->minute_at &&
	       a->second_at == b->second_at && a->count.at == b->count.at && a->count.count == b->count.count &&
	       a->fraction.at == b->fraction.at && a->fraction.count == b->fraction.count &&
	       a->ninth_digit == b->ninth_digit;
}

/* Forgets every stem, which is simpler than moving them and costs each only one more parse. */
static void make_room(struct shapes *shapes)
{
	const size_t roomy = shapes->capacity < MOST_STEMS ? shapes->capacity / 8 : shapes->capacity / 2;
	if (shapes->count < roomy)
		return;
	free(shapes->stems);
	shapes->capacity = MIN(MAX(shapes->capacity * 8, FEWEST_STEMS), MOST_STEMS);
	shapes->stems = NEW(struct stem, shapes->capacity);
	shapes->count = 0;
}

void shapes_learn(struct shapes *shapes, struct span text, const struct digit_places *places,
                  const struct timestamp *stamp)
{
	if (text.len > LONGEST_SHAPE || places->fraction.len > FRACTION_DIGITS || places->earlier < 0 ||
	    places->later < 0 || stamp->repeated)
		return;
	struct shape *const shape = &shapes->by_length[text.len];
	struct shape found = shape_of(text, places);
	/* 6/10/2026 9:05 and 6/9/2026 10:05 can share a shape, if the hour is left in the stem. */
	if (shape->serial != 0 && places->hour && !same_shape(shape, &found)) {
		struct digit_places fixed_hour = *places;
		fixed_hour.hour = NULL;
		const struct shape shared = shape_of(text, &fixed_hour);
		if (same_shape(shape, &shared))
			found = shared;
	}
	uint64_t unused = 0;
	const int64_t seconds = (int64_t)shape_seconds(&found, text.ptr, &unused);

	make_room(shapes);
	if (shape->serial == 0 || !same_shape(shape, &found)) {
		*shape = found;
		shape->serial = shapes->serial = shapes->serial % UINT32_MAX + 1;
	}
	struct stem *const stem = shapes_slot(shapes, shape, text.ptr, STEM_WORDS);
	shapes->count += stem->shape == 0;
	const int64_t least = MAX(seconds - places->earlier, 0);
	*stem = (struct stem){ .base = whole_seconds(stamp->time) - seconds,
		               .least = (uint32_t)least,
		               .span = (uint32_t)(seconds + places->later + 1 - least),
		               .shape = shape->serial,
		               .off_utc = stamp->off_utc };
	for (size_t i = 0; i < STEM_WORDS; i++)
		stem->words[i] = load_word(text.ptr + 8 * i) & shape->stem_mask[i];
}

void shapes_free(struct shapes *shapes)
{
	free(shapes->stems);
}

/* Timestamps that are bare numbers: Unix times, and dates spelled in digits. */
#include "time/fields.h"

enum {
	UNIT_COUNT = UNIT_NANOSECONDS - UNIT_SECONDS + 1,
	MOST_SECOND_DIGITS = 11, /* seconds lie below 1e11, and each finer unit has three digits more */
	LEAST_SURE_DIGITS = 10,  /* among written times a number counts from 1e9 up */
};

/* Far out of range in every unit, and far from overflow. */
#define COUNT_LIMIT ((int128)1 << 80)

#define UNIT_HINT "-F s, ms, us or ns sets the unit"
static const struct time_fault too_small = { "is too small for a Unix time among written ones", NULL };
static const struct time_fault not_spelled = { "does not spell a date, as the column's first value does", UNIT_HINT };
static const struct time_fault other_unit[UNIT_COUNT] = {
	{ "is not in seconds, as the column's first value is", UNIT_HINT },
	{ "is not in milliseconds, as the column's first value is", UNIT_HINT },
	{ "is not in microseconds, as the column's first value is", UNIT_HINT },
	{ "is not in nanoseconds, as the column's first value is", UNIT_HINT },
};

enum time_unit time_unit_named(const char *format)
{
	static const char *const names[UNIT_COUNT] = { "s", "ms", "us", "ns" };
	for (int i = 0; i < UNIT_COUNT; i++)
		if (format[0] == names[i][0] && strcmp(format, names[i]) == 0)
			return (enum time_unit)(UNIT_SECONDS + i);
	return UNIT_WRITTEN;
}

int time_unit_decimals(enum time_unit unit)
{
	return 3 * (int)(unit - UNIT_SECONDS);
}

static struct span without_leading_zeros(struct span digits)
{
	while (digits.len > 0 && digits.ptr[0] == '0')
		digits = span_after(digits, 1);
	return digits;
}

/* The leading digit is never among those that may vary, so that the number keeps its size, and with it its unit. */
static void lay_out_count(struct span digits, size_t decimals, struct digit_places *places)
{
	if (digits.len < decimals + 2 || (decimals > 0 && places->fraction.len > 0)) {
		places_limit(places, -1, -1);
		return;
	}
	const char *const seconds_end = span_end(digits) - decimals;
	places->count = span_between(seconds_end - MIN(digits.len - decimals - 1, 8), seconds_end);
	if (decimals > 0)
		places->fraction = (struct span){ seconds_end, decimals };
}

bool time_scan_count(struct cursor *cursor, enum time_unit unit, bool with_fraction, struct fields *fields)
{
	const bool before_1970 = consume_byte(cursor, '-');
	const struct span written = consume_digits(cursor), digits = without_leading_zeros(written);
	if (written.len == 0)
		return false;
	if (with_fraction && is_digit(peek(cursor, 1)) && consume_byte(cursor, '.'))
		fields_take_fraction(cursor, SIZE_MAX, fields);

	int128 count = digits_value_up_to(digits, COUNT_LIMIT);
	const int decimals = time_unit_decimals(unit);
	count = count * (uint32_t)powers_of_ten[FRACTION_DIGITS - decimals] +
	        fields->nanos / (uint32_t)powers_of_ten[decimals];
	fields->count = before_1970 ? -count : count;
	fields->is_count = true;
	fields->unit = unit;
	lay_out_count(digits, (size_t)decimals, &fields->places);
	if (before_1970)
		places_limit(&fields->places, -1, -1);
	return true;
}

bool time_is_bare_number(struct span text)
{
	struct cursor cursor = cursor_over(text);
	consume_byte(&cursor, '-');
	return consume_digits(&cursor).len > 0 && (!consume_byte(&cursor, '.') || consume_digits(&cursor).len > 0) &&
	       cursor_at_end(&cursor);
}

static bool has_spelled_length(const struct cursor *cursor)
{
	const size_t digits = digits_ahead(cursor);
	return cursor->at + digits == cursor->end && (digits == 8 || digits == 12 || digits == 14);
}

static void take_spelled(struct cursor *cursor, struct fields *fields)
{
	fields->unit = UNIT_SPELLED;
	time_take_basic_date(cursor, fields);
	time_take_basic_clock(cursor, fields);
}

static bool spells_recent_date(struct cursor cursor)
{
	struct fields fields;
	fields_init(&fields);
	take_spelled(&cursor, &fields);
	const struct time_form form = { .zone = zone_utc() };
	struct timestamp stamp;
	return fields.date.year >= 1900 && fields.date.year <= 2099 && !fields_resolve(&fields, &form, &stamp);
}

const struct time_fault *time_scan_bare_number(struct cursor *cursor, enum time_unit column, struct fields *fields)
{
	struct cursor digits = *cursor;
	const bool is_negative = consume_byte(&digits, '-');
	const size_t size = without_leading_zeros((struct span){ digits.at, digits_ahead(&digits) }).len;
	if (column == UNIT_WRITTEN && (size < LEAST_SURE_DIGITS || is_negative))
		return &too_small;
	const bool decided = column >= UNIT_SECONDS;
	if (!decided && !is_negative && has_spelled_length(cursor)) {
		if (column == UNIT_SPELLED || spells_recent_date(*cursor)) {
			take_spelled(cursor, fields);
			return NULL;
		}
		/* With other digits it might spell one. */
		places_limit(&fields->places, -1, -1);
	}
	if (column == UNIT_SPELLED)
		return &not_spelled;
	const size_t steps = size <= MOST_SECOND_DIGITS ? 0 : MIN((size - MOST_SECOND_DIGITS + 2) / 3, UNIT_COUNT - 1);
	const enum time_unit unit = (enum time_unit)(UNIT_SECONDS + steps);
	if (decided && unit != column)
		return &other_unit[column - UNIT_SECONDS];
	time_scan_count(cursor, unit, true, fields);
	return NULL;
}

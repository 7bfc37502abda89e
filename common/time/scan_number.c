/* Timestamps that are bare numbers: Unix times, dates spelled in digits, and a spreadsheet's serial days. */
#include "time/fields.h"

enum {
	UNIT_COUNT = UNIT_NANOSECONDS - UNIT_SECONDS + 1,
	MOST_SECOND_DIGITS = 11, /* seconds lie below 1e11, and each finer unit has three digits more */
	LEAST_SURE_DIGITS = 10,  /* among other times a number counts from 1e9 up */
};

/* In nanoseconds: far out of range, and far from overflow. */
#define VALUE_LIMIT ((int128)1 << 80)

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
	return UNIT_NONE;
}

bool time_format_is_serial(const char *format)
{
	return format[0] == 's' && strcmp(format, "serial") == 0;
}

int time_unit_decimals(enum time_unit unit)
{
	return 3 * (int)(unit - UNIT_SECONDS);
}

struct decimal {
	bool negative;
	struct span whole, fraction; /* the whole part has no leading zeros */
	bool has_exponent;
	int exponent; /* never negative */
};

static bool scan_integer(struct cursor *cursor, struct decimal *number)
{
	*number = (struct decimal){ .negative = consume_byte(cursor, '-') };
	if (!is_digit(peek(cursor, 0)))
		return false;
	while (consume_byte(cursor, '0'))
		;
	number->whole = consume_digits(cursor);
	return true;
}

static bool scan_decimal(struct cursor *cursor, struct decimal *number)
{
	if (!scan_integer(cursor, number))
		return false;
	if (is_digit(peek(cursor, 1)) && consume_byte(cursor, '.'))
		number->fraction = consume_digits(cursor);
	struct cursor after = *cursor;
	if (number->whole.len > 0 && (consume_byte(&after, 'e') || consume_byte(&after, 'E'))) {
		consume_byte(&after, '+');
		number->has_exponent = digits_ahead(&after) <= 3 && consume_int(&after, 1, 3, &number->exponent);
		if (number->has_exponent)
			*cursor = after;
	}
	return true;
}

/* The magnitude times 10^shift, cut to a whole number; or some value above VALUE_LIMIT. */
static int128 scaled_magnitude(const struct decimal *number, int shift)
{
	int128 value = digits_value_up_to(number->whole, VALUE_LIMIT);
	const size_t places = (size_t)shift + (size_t)number->exponent;
	for (size_t i = 0; i < places && value <= VALUE_LIMIT; i++)
		value = value * 10 + (i < number->fraction.len ? number->fraction.ptr[i] - '0' : 0);
	return value;
}

/* The leading digit is never variable, so that the number keeps its size, and with it its unit. */
static void mark_variable_digits(const struct decimal *number, size_t decimals, struct time_fields *fields)
{
	const struct span whole = number->whole;
	if (number->negative || number->has_exponent || whole.len < decimals + 2 ||
	    (decimals > 0 && number->fraction.len > 0)) {
		fields_forbid_caching(fields);
		return;
	}
	const char *const seconds_end = span_end(whole) - decimals;
	fields->digits.unix_seconds = span_between(seconds_end - MIN(whole.len - decimals - 1, 8), seconds_end);
	fields->digits.fraction = decimals > 0 ? (struct span){ seconds_end, decimals } : number->fraction;
}

static void set_unix_time(const struct decimal *number, enum time_unit unit, struct time_fields *fields)
{
	const int decimals = time_unit_decimals(unit);
	const int128 nanos = scaled_magnitude(number, FRACTION_DIGITS - decimals);
	fields->unix_time = number->negative ? -nanos : nanos;
	fields->is_unix_time = true;
	fields->unit = unit;
	mark_variable_digits(number, (size_t)decimals, fields);
}

bool scan_unix_time(struct cursor *cursor, enum time_unit unit, struct time_fields *fields)
{
	struct decimal number;
	if (!scan_decimal(cursor, &number))
		return false;
	set_unix_time(&number, unit, fields);
	return true;
}

bool scan_unix_seconds(struct cursor *cursor, struct time_fields *fields)
{
	struct decimal number;
	if (!scan_integer(cursor, &number))
		return false;
	set_unix_time(&number, UNIT_SECONDS, fields);
	return true;
}

/* A fraction of a day is rounded: 01:00 is .041666666664 or .04167. So it is read to the millisecond, and as a whole
 * second if it could be one that was rounded to its five or more decimals. */
static int64_t milliseconds_of_day(struct span fraction)
{
	enum { MOST_DECIMALS = 11, LEAST_ROUNDED_DECIMALS = 5 };
	fraction.len = MIN(fraction.len, MOST_DECIMALS);
	const int64_t scale = powers_of_ten[fraction.len];
	const int64_t scaled_seconds = (int64_t)digits_append(0, fraction) * SECONDS_IN_DAY;
	const int64_t nearest_second = (scaled_seconds + scale / 2) / scale;
	if (fraction.len >= LEAST_ROUNDED_DECIMALS &&
	    magnitude_of(nearest_second * scale - scaled_seconds) <= SECONDS_IN_DAY / 2)
		return nearest_second * 1000;
	return (scaled_seconds * 1000 + scale / 2) / scale;
}

bool scan_serial_day(struct cursor *cursor, struct time_fields *fields)
{
	int day;
	if (!consume_int(cursor, 1, 7, &day) || is_digit(peek(cursor, 0)))
		return false;
	fields->has_clock = consume_marked_fraction(cursor, fields);
	const int64_t milliseconds = milliseconds_of_day(fields->digits.fraction);
	const int seconds = (int)(milliseconds / 1000);
	fields->date = calendar_date(day - SERIAL_DAY_OF_1970);
	fields->has_year = true;
	fields->hour = seconds / 3600;
	fields->minute = seconds / 60 % 60;
	fields->second = seconds % 60;
	fields->nanos = (uint32_t)(milliseconds % 1000 * 1000000);
	if (fields->has_clock)
		fields_forbid_caching(fields);
	return true;
}

bool is_decimal_number(struct span text)
{
	struct cursor cursor = cursor_over(text);
	struct decimal number;
	return scan_decimal(&cursor, &number) && cursor_at_end(&cursor);
}

static void scan_spelled(struct cursor *cursor, struct time_fields *fields)
{
	scan_packed_date(cursor, fields);
	scan_packed_clock(cursor, fields);
	if (fields->digits.second)
		consume_marked_fraction(cursor, fields);
}

bool consume_spelled_time(struct cursor *cursor, struct time_fields *fields)
{
	struct cursor after = *cursor;
	struct time_fields spelled = *fields;
	scan_spelled(&after, &spelled);
	if (spelled.date.year < 1900 || spelled.date.year > 2099 || !fields_exist(&spelled))
		return false;
	*cursor = after;
	*fields = spelled;
	return true;
}

static bool has_spelled_length(const struct cursor *cursor, const struct decimal *number)
{
	const size_t digits = digits_ahead(cursor);
	if (number->has_exponent)
		return false;
	return digits == 14 || (number->fraction.len == 0 && (digits == 8 || digits == 12));
}

static enum time_unit unit_by_size(size_t whole_digits)
{
	if (whole_digits <= MOST_SECOND_DIGITS)
		return UNIT_SECONDS;
	return (enum time_unit)(UNIT_SECONDS + MIN((whole_digits - MOST_SECOND_DIGITS + 2) / 3, UNIT_COUNT - 1));
}

const struct time_fault *scan_bare_number(struct cursor *cursor, enum time_unit column, struct time_fields *fields)
{
	struct cursor after = *cursor;
	struct decimal number;
	scan_decimal(&after, &number);
	const size_t size = number.whole.len + (size_t)number.exponent;
	if (column == UNIT_NONE && (size < LEAST_SURE_DIGITS || number.negative))
		return &too_small;
	const bool unit_is_fixed = column >= UNIT_SECONDS;
	if (!unit_is_fixed && has_spelled_length(cursor, &number)) {
		fields->unit = UNIT_SPELLED;
		if (column == UNIT_SPELLED) {
			scan_spelled(cursor, fields);
			return NULL;
		}
		if (consume_spelled_time(cursor, fields))
			return NULL;
		/* With other digits it might spell a date. */
		fields_forbid_caching(fields);
	}
	if (column == UNIT_SPELLED)
		return &not_spelled;
	const enum time_unit unit = unit_by_size(size);
	if (unit_is_fixed && unit != column)
		return &other_unit[column - UNIT_SECONDS];
	set_unix_time(&number, unit, fields);
	*cursor = after;
	return NULL;
}

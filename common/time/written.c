/* The written forms of a timestamp that need no telling. A scan that fails may have moved the cursor. */
#include "time/fields.h"

static bool is_date_separator(char c)
{
	return c == '-' || c == '/' || c == '.';
}

static bool take_pair(struct cursor *cursor, int *value, const char **place)
{
	if (!consume_int(cursor, 2, 2, value))
		return false;
	*place = cursor->at - 2;
	return true;
}

static void take_any_fraction(struct cursor *cursor, struct fields *fields)
{
	if (is_digit(peek(cursor, 1)) && (consume_byte(cursor, '.') || consume_byte(cursor, ',')))
		fields_take_fraction(cursor, SIZE_MAX, fields);
}

/* 9:05, 10:15:00.5 */
bool time_scan_clock(struct cursor *cursor, struct fields *fields)
{
	struct digit_places *const places = &fields->places;
	if (!take_pair(cursor, &fields->hour, &places->hour) && !consume_int(cursor, 1, 1, &fields->hour))
		return false;
	if (!consume_byte(cursor, ':') || !take_pair(cursor, &fields->minute, &places->minute))
		return false;
	if (is_digit(peek(cursor, 1)) && consume_byte(cursor, ':')) {
		if (!take_pair(cursor, &fields->second, &places->second))
			return false;
		take_any_fraction(cursor, fields);
	}
	return fields->has_clock = !is_digit(peek(cursor, 0));
}

/* Without the separator and a digit, the date stands alone. */
static bool scan_any_clock(struct cursor *cursor, char separator, bool in_line, struct fields *fields)
{
	struct cursor clock = *cursor;
	if ((consume_byte(&clock, separator) || consume_spaces(&clock)) && is_digit(peek(&clock, 0))) {
		*cursor = clock;
		if (!time_scan_clock(cursor, fields))
			return false;
	}
	/* In 2026-06-01-11 the last number is more likely an hour than an offset. */
	if (fields->has_clock || peek(cursor, 0) != '-')
		time_take_zone(cursor, in_line, fields);
	return true;
}

static bool take_year(struct cursor *cursor, struct fields *fields)
{
	if (digits_ahead(cursor) != 4)
		return false;
	fields->has_year = true;
	return consume_int(cursor, 4, 4, &fields->date.year);
}

static bool take_month_name(struct cursor *cursor, struct fields *fields)
{
	int index;
	if (!time_take_name(cursor, calendar_months, 12, &index))
		return false;
	fields->date.month = index + 1;
	return true;
}

/* 2026-06-01T10:00:00Z */
static bool scan_year_first(struct cursor *cursor, bool in_line, struct fields *fields)
{
	take_year(cursor, fields);
	const char separator = peek(cursor, 0);
	return is_date_separator(separator) && consume_byte(cursor, separator) &&
	       consume_int(cursor, 1, 2, &fields->date.month) && consume_byte(cursor, separator) &&
	       consume_int(cursor, 1, 2, &fields->date.day) && !is_digit(peek(cursor, 0)) &&
	       scan_any_clock(cursor, peek(cursor, 0) == 't' ? 't' : 'T', in_line, fields);
}

void time_take_basic_date(struct cursor *cursor, struct fields *fields)
{
	fields->has_year = consume_int(cursor, 4, 4, &fields->date.year);
	consume_int(cursor, 2, 2, &fields->date.month);
	consume_int(cursor, 2, 2, &fields->date.day);
}

void time_take_basic_clock(struct cursor *cursor, struct fields *fields)
{
	fields->has_clock = take_pair(cursor, &fields->hour, &fields->places.hour);
	take_pair(cursor, &fields->minute, &fields->places.minute);
	take_pair(cursor, &fields->second, &fields->places.second);
}

/* 20260601T100000Z, or with a space, as two joined columns have it. */
static bool scan_basic(struct cursor *cursor, bool in_line, struct fields *fields)
{
	time_take_basic_date(cursor, fields);
	const bool marked = consume_byte(cursor, 'T');
	if (!marked && !consume_byte(cursor, ' '))
		return false;
	const size_t digits = digits_ahead(cursor);
	if (digits == 6 || (digits == 4 && marked)) {
		time_take_basic_clock(cursor, fields);
		if (digits == 6)
			take_any_fraction(cursor, fields);
	} else if (!time_scan_clock(cursor, fields)) {
		return false;
	}
	time_take_zone(cursor, in_line, fields);
	return true;
}

/* 10/Oct/2026:13:55:36 -0700, 04 Dec 2005 04:47:44 GMT, 4-Dec-2005 */
static bool scan_day_first(struct cursor *cursor, bool in_line, struct fields *fields)
{
	if (!consume_int(cursor, 1, 2, &fields->date.day))
		return false;
	const char separator = peek(cursor, 0);
	return (separator == ' ' || is_date_separator(separator)) && consume_byte(cursor, separator) &&
	       take_month_name(cursor, fields) && consume_byte(cursor, separator) && take_year(cursor, fields) &&
	       scan_any_clock(cursor, ':', in_line, fields);
}

/* Dec  4 04:47:44, with a zone and a year in either order after it, or Dec 4, 2005 04:47:44 */
static bool scan_month_first(struct cursor *cursor, bool in_line, bool after_weekday, struct fields *fields)
{
	if (!take_month_name(cursor, fields) || !consume_spaces(cursor) ||
	    !consume_int(cursor, 1, 2, &fields->date.day))
		return false;
	const bool comma = consume_byte(cursor, ',');
	if (!consume_spaces(cursor))
		return false;
	if (take_year(cursor, fields))
		return scan_any_clock(cursor, ',', in_line, fields);
	if (comma || !time_scan_clock(cursor, fields))
		return false;
	const bool zoned = time_take_zone(cursor, in_line, fields);
	/* After syslog's time, a number is a host or starts the message. */
	struct cursor year = *cursor;
	if ((after_weekday || !in_line) && consume_byte(&year, ' ') && take_year(&year, fields)) {
		*cursor = year;
		if (!zoned)
			time_take_zone(cursor, in_line, fields);
	}
	return true;
}

bool time_scan_written(struct cursor *cursor, bool in_line, struct fields *fields)
{
	const size_t digits = digits_ahead(cursor);
	if (digits == 4)
		return scan_year_first(cursor, in_line, fields);
	if (digits == 8)
		return scan_basic(cursor, in_line, fields);
	/* The weekday is not checked against the date, which says all there is to say. */
	int weekday;
	const bool has_weekday = digits == 0 && time_take_name(cursor, calendar_weekdays, 7, &weekday);
	if (has_weekday) {
		consume_byte(cursor, ',');
		if (!consume_spaces(cursor))
			return false;
	}
	if (is_digit(peek(cursor, 0)))
		return scan_day_first(cursor, in_line, fields);
	return scan_month_first(cursor, in_line, has_weekday, fields);
}

bool time_scan_unordered_date(struct cursor *cursor)
{
	int number;
	if (!consume_int(cursor, 1, 2, &number))
		return false;
	const char separator = peek(cursor, 0);
	if (!is_date_separator(separator) || !consume_byte(cursor, separator) || !consume_int(cursor, 1, 2, &number) ||
	    !consume_byte(cursor, separator))
		return false;
	const size_t year_digits = consume_digits(cursor).len;
	return year_digits == 2 || year_digits == 4;
}

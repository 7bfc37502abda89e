/* The forms of a timestamp that need no -F: those in which the order of the fields is not in doubt. */
#include "time/fields.h"

/* The characters for year, month and day in Chinese and Japanese dates. */
#define CJK_YEAR "\xe5\xb9\xb4"
#define CJK_MONTH "\xe6\x9c\x88"
#define CJK_DAY "\xe6\x97\xa5"

static bool is_date_separator(char c)
{
	return c == '-' || c == '/' || c == '.';
}

/* Whether the text starts like the pattern, in which 0 stands for any digit. */
static bool starts_like(const struct cursor *cursor, const char *pattern)
{
	for (size_t i = 0; pattern[i]; i++) {
		const char byte = peek(cursor, i);
		if (pattern[i] == '0' ? !is_digit(byte) : byte != pattern[i])
			return false;
	}
	return true;
}

static bool consume_year(struct cursor *cursor, struct time_fields *fields)
{
	if (digits_ahead(cursor) != 4)
		return false;
	fields->has_year = true;
	return consume_int(cursor, 4, 4, &fields->date.year);
}

/* 1, 01 or 1st. */
static bool scan_day(struct cursor *cursor, struct time_fields *fields)
{
	if (!consume_int(cursor, 1, 2, &fields->date.day))
		return false;
	if (peek(cursor, 0) >= 'n') {
		(void)(consume_prefix(cursor, SPAN("st")) || consume_prefix(cursor, SPAN("nd")) ||
		       consume_prefix(cursor, SPAN("rd")) || consume_prefix(cursor, SPAN("th")));
	}
	return !is_digit(peek(cursor, 0));
}

/* 10.00.00.5 or 10-00-00, which the caller has found there. */
static bool scan_clock_without_colons(struct cursor *cursor, struct time_fields *fields)
{
	consume_clock_field(cursor, 2, &fields->hour, &fields->digits.hour);
	cursor->at++;
	consume_clock_field(cursor, 2, &fields->minute, &fields->digits.minute);
	cursor->at++;
	consume_clock_field(cursor, 2, &fields->second, &fields->digits.second);
	consume_marked_fraction(cursor, fields);
	fields->has_clock = !is_digit(peek(cursor, 0));
	return fields->has_clock;
}

/* What stands between a date and its time of day. */
static bool scan_joiner(struct cursor *cursor)
{
	const char first = peek(cursor, 0);
	if (first == 'T' || first == 't' || first == '_' || first == ':') {
		cursor->at++;
		return true;
	}
	/* In 2026-06-01-05:00 the last part may be an offset. */
	if (consume_byte(cursor, '-'))
		return starts_like(cursor, "00:00:0") || starts_like(cursor, "00.00.00") ||
		       starts_like(cursor, "00-00-00");
	consume_byte(cursor, ',');
	if (!consume_spaces(cursor))
		return false;
	if (!is_digit(peek(cursor, 0))) {
		(void)(consume_prefix(cursor, SPAN("- ")) || consume_prefix(cursor, SPAN("@ ")) ||
		       consume_prefix(cursor, SPAN("at ")));
	}
	return true;
}

/* What follows a whole date: a time of day if there is one, and a zone. */
static bool scan_after_date(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	struct cursor clock = *cursor;
	if (scan_joiner(&clock) && is_digit(peek(&clock, 0))) {
		*cursor = clock;
		/* In a line, 10.10.10.10 as a word of its own is an address. */
		const bool needs_colons = mode.in_line && cursor->at[-1] == ' ';
		const bool lacks_colons =
		        !needs_colons && (starts_like(cursor, "00.00.00") || starts_like(cursor, "00-00-00"));
		if (lacks_colons ? !scan_clock_without_colons(cursor, fields) : !scan_clock(cursor, fields))
			return false;
		consume_half_day(cursor, fields);
	}
	/* In 2026-06-01-11 the last number is more likely an hour than an offset. */
	if (fields->has_clock || peek(cursor, 0) != '-')
		consume_zone(cursor, mode, fields);
	return true;
}

/* What follows a month and a day: 04:47:44, with a zone and a year in either order after it. */
static bool scan_clock_and_year(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	if (!scan_clock(cursor, fields))
		return false;
	consume_half_day(cursor, fields);
	if (mode.year_after_time) {
		/* With a year after it, +03 is an offset: date(1) prints it for a zone with no abbreviation. */
		struct cursor after = *cursor;
		struct time_fields with_year = *fields;
		const bool has_zone = consume_zone(&after, (struct scan_mode){ mode.in_line, true, true }, &with_year);
		if (consume_byte(&after, ' ') && consume_year(&after, &with_year)) {
			*cursor = after;
			*fields = with_year;
			if (has_zone)
				return true;
		}
	}
	consume_zone(cursor, mode, fields);
	return true;
}

/* 2026-06-01T10:00:00Z, 2026-Jun-01, 2026 Jun  1, or 2026-06 */
static bool scan_year_first(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	struct date *const date = &fields->date;
	consume_year(cursor, fields);
	const char separator = peek(cursor, 0);
	if (is_date_separator(separator)) {
		cursor->at++;
		if (separator == '-' && !mode.in_line && cursor_rest(cursor).len == 2) {
			fields->month_only = true;
			return consume_int(cursor, 2, 2, &date->month) && date->month >= 1 && date->month <= 12;
		}
		const bool has_month =
		        consume_int(cursor, 1, 2, &date->month) || consume_month_name(cursor, &date->month);
		return has_month && consume_byte(cursor, separator) && scan_day(cursor, fields) &&
		       scan_after_date(cursor, mode, fields);
	}
	if (consume_prefix(cursor, SPAN(CJK_YEAR))) {
		return consume_int(cursor, 1, 2, &date->month) && consume_prefix(cursor, SPAN(CJK_MONTH)) &&
		       scan_day(cursor, fields) && consume_prefix(cursor, SPAN(CJK_DAY)) &&
		       scan_after_date(cursor, mode, fields);
	}
	return consume_byte(cursor, ' ') && consume_month_name(cursor, &date->month) && consume_spaces(cursor) &&
	       scan_day(cursor, fields) && scan_after_date(cursor, mode, fields);
}

/* 20171223-22:15:29:6 is an app's own spelling, in which the milliseconds are a number without padding. */
static void consume_unpadded_milliseconds(struct cursor *cursor, struct time_fields *fields)
{
	struct cursor after = *cursor;
	int milliseconds;
	if (!consume_byte(&after, ':') || !consume_int(&after, 1, 2, &milliseconds))
		return;
	if (is_digit(peek(&after, 0)) || peek(&after, 0) == '.' || peek(&after, 0) == ':')
		return;
	fields->nanos = (uint32_t)milliseconds * 1000000;
	fields_forbid_caching(fields);
	*cursor = after;
}

/* 20260601T100000Z, 20260601-10:00:00, or with a space, as two joined columns have it. */
static bool scan_packed(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	scan_packed_date(cursor, fields);
	const char joiner = peek(cursor, 0);
	if (joiner != 'T' && joiner != ' ' && joiner != '-')
		return false;
	cursor->at++;
	const size_t digits = digits_ahead(cursor);
	/* 20260601-000123 is more likely a serial number. */
	if (digits == 6 && joiner != '-') {
		scan_packed_clock(cursor, fields);
		consume_marked_fraction(cursor, fields);
	} else if (digits == 4 && joiner == 'T') {
		scan_packed_clock(cursor, fields);
	} else if (!scan_clock(cursor, fields)) {
		return false;
	}
	if (joiner == '-' && fields->digits.fraction.len == 0)
		consume_unpadded_milliseconds(cursor, fields);
	consume_half_day(cursor, fields);
	consume_zone(cursor, mode, fields);
	return true;
}

/* 10/Oct/2026:13:55:36 -0700, 04 Dec 2005 04:47:44 GMT, 4-Dec-2005, 4. Dec 2005, 04DEC2005, 4 Dec 04:47:44,
 * or 25.10.2026 */
static bool scan_day_first(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	struct date *const date = &fields->date;
	if (!scan_day(cursor, fields))
		return false;
	if (peek(cursor, 0) == '.' && is_digit(peek(cursor, 1))) {
		cursor->at++;
		return consume_int(cursor, 1, 2, &date->month) && consume_byte(cursor, '.') &&
		       consume_year(cursor, fields) && scan_after_date(cursor, mode, fields);
	}
	if (consume_byte(cursor, ' ') || consume_prefix(cursor, SPAN(". "))) {
		if (!consume_month_name(cursor, &date->month))
			return false;
		(void)(consume_byte(cursor, '.') || consume_byte(cursor, ','));
		if (!consume_spaces(cursor))
			return false;
		if (consume_year(cursor, fields))
			return scan_after_date(cursor, mode, fields);
		return scan_clock_and_year(cursor, mode, fields);
	}
	const struct span separator = { cursor->at, is_date_separator(peek(cursor, 0)) };
	cursor->at += separator.len;
	return consume_month_name(cursor, &date->month) && consume_prefix(cursor, separator) &&
	       consume_year(cursor, fields) && scan_after_date(cursor, mode, fields);
}

/* Dec  4 04:47:44, Dec 4, 2005 04:47:44, Dec. 4th 2005, or Dec/04/2005 */
static bool scan_month_first(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	if (!consume_month_name(cursor, &fields->date.month))
		return false;
	const char separator = peek(cursor, 0);
	if (is_date_separator(separator) && is_digit(peek(cursor, 1))) {
		cursor->at++;
		return scan_day(cursor, fields) && consume_byte(cursor, separator) && consume_year(cursor, fields) &&
		       scan_after_date(cursor, mode, fields);
	}
	consume_byte(cursor, '.');
	if (!consume_spaces(cursor) || !scan_day(cursor, fields))
		return false;
	const bool comma = consume_byte(cursor, ',');
	if (!consume_spaces(cursor))
		return false;
	if (consume_year(cursor, fields))
		return scan_after_date(cursor, mode, fields);
	return !comma && scan_clock_and_year(cursor, mode, fields);
}

/* glog's 0601 10:00:01.000001 and Android's 06-01 10:00:01.123. Only the fraction shows that it is one of these, and
 * so that the month comes first. */
static bool scan_month_and_day(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	consume_int(cursor, 2, 2, &fields->date.month);
	consume_byte(cursor, '-');
	consume_int(cursor, 2, 2, &fields->date.day);
	consume_byte(cursor, ' ');
	if (fields->date.month > 12 || !scan_clock(cursor, fields))
		return false;
	consume_zone(cursor, mode, fields);
	return true;
}

bool scan_builtin(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	/* The weekday is not checked against the date. */
	int weekday;
	if (!is_digit(peek(cursor, 0)) && consume_weekday_name(cursor, &weekday)) {
		consume_byte(cursor, '.');
		consume_byte(cursor, ',');
		if (!consume_spaces(cursor))
			return false;
		/* Syslog has no weekday, so a number after this time is no host. */
		mode.year_after_time = true;
	}
	switch (digits_ahead(cursor)) {
	case 0:
		return scan_month_first(cursor, mode, fields);
	case 1:
	case 2:
		if (starts_like(cursor, "00-00 00:00:00.000"))
			return scan_month_and_day(cursor, mode, fields);
		return scan_day_first(cursor, mode, fields);
	case 4:
		if (starts_like(cursor, "0000 00:00:00.000000"))
			return scan_month_and_day(cursor, mode, fields);
		return scan_year_first(cursor, mode, fields);
	case 8:
		return scan_packed(cursor, mode, fields);
	case 14:
		if (!consume_spelled_time(cursor, fields))
			return false;
		consume_zone(cursor, mode, fields);
		return true;
	default:
		return false;
	}
}

bool scan_ambiguous_date(struct cursor *cursor, struct scan_mode mode)
{
	int number;
	if (!consume_int(cursor, 1, 2, &number))
		return false;
	const char separator = peek(cursor, 0);
	if (!is_date_separator(separator) || !consume_byte(cursor, separator) || !consume_int(cursor, 1, 2, &number) ||
	    !consume_byte(cursor, separator))
		return false;
	const size_t year_digits = consume_digits(cursor).len;
	struct time_fields fields;
	fields_init(&fields);
	if ((year_digits != 2 && year_digits != 4) || !scan_after_date(cursor, mode, &fields))
		return false;
	if (!mode.in_line)
		return cursor_at_end(cursor);
	/* A word such as POST is the message's. */
	if (fields.abbreviation.len > 0 && !is_common_abbreviation(fields.abbreviation))
		cursor->at = fields.abbreviation.ptr - (fields.abbreviation.ptr[-1] == ' ');
	return fields.has_clock;
}

/* The parts that all forms of a timestamp share: names, fractions and the time of day. */
#include "time/fields.h"

/* A name in any case, whole or as its first three letters. Returns its index, or -1. */
static int consume_name(struct cursor *cursor, const char *const *names, int count)
{
	const char start[] = { lower_case(peek(cursor, 0)), lower_case(peek(cursor, 1)), lower_case(peek(cursor, 2)) };
	for (int i = 0; i < count; i++) {
		const char *const name = names[i];
		if (start[2] != name[2] || start[1] != name[1] || start[0] != lower_case(name[0]))
			continue;
		size_t len = 3;
		while (name[len] && lower_case(peek(cursor, len)) == name[len])
			len++;
		const bool is_sept = start[0] == 's' && start[1] == 'e' && len == 4;
		cursor->at += !name[len] || is_sept ? len : 3;
		return i;
	}
	return -1;
}

bool consume_month_name(struct cursor *cursor, int *month)
{
	const int index = consume_name(cursor, calendar_months, 12);
	if (index >= 0)
		*month = index + 1;
	return index >= 0;
}

bool consume_weekday_name(struct cursor *cursor, int *weekday)
{
	const int index = consume_name(cursor, calendar_weekdays, 7);
	if (index >= 0)
		*weekday = index;
	return index >= 0;
}

bool consume_fraction(struct cursor *cursor, size_t most_digits, struct time_fields *fields)
{
	const size_t available = digits_ahead(cursor);
	const struct span digits = { cursor->at, MIN(available, most_digits) };
	if (digits.len == 0)
		return false;
	const struct span kept = { digits.ptr, MIN(digits.len, FRACTION_DIGITS) };
	fields->nanos = (uint32_t)(digits_append(0, kept) * ten_to(FRACTION_DIGITS - (int32_t)kept.len));
	fields->digits.fraction = digits;
	cursor->at = span_end(digits);
	return true;
}

bool consume_marked_fraction(struct cursor *cursor, struct time_fields *fields)
{
	return is_digit(peek(cursor, 1)) && (consume_byte(cursor, '.') || consume_byte(cursor, ',')) &&
	       consume_fraction(cursor, SIZE_MAX, fields);
}

bool consume_clock_field(struct cursor *cursor, size_t least_digits, int *value, const char **position)
{
	const char *const start = cursor->at;
	if (!consume_int(cursor, least_digits, 2, value))
		return false;
	*position = cursor->at == start + 2 ? start : NULL;
	return true;
}

/* ICU, and with it Java and browsers, put U+202F before AM and PM. */
bool consume_any_space(struct cursor *cursor)
{
	return consume_byte(cursor, ' ') || consume_prefix(cursor, SPAN("\xe2\x80\xaf")) ||
	       consume_prefix(cursor, SPAN("\xc2\xa0"));
}

/* 10:15:00:123, but not the start of a longer field such as :123:main or :192.0.2.1. */
static void consume_milliseconds_after_colon(struct cursor *cursor, struct time_fields *fields)
{
	struct cursor after = *cursor;
	if (!consume_byte(&after, ':') || digits_ahead(&after) != 3 || peek(&after, 3) == '.' || peek(&after, 3) == ':')
		return;
	consume_fraction(&after, 3, fields);
	*cursor = after;
}

bool scan_clock(struct cursor *cursor, struct time_fields *fields)
{
	struct variable_digits *const digits = &fields->digits;
	if (!consume_clock_field(cursor, 1, &fields->hour, &digits->hour) || !consume_byte(cursor, ':') ||
	    !consume_clock_field(cursor, 1, &fields->minute, &digits->minute))
		return false;
	if (is_digit(peek(cursor, 1)) && consume_byte(cursor, ':')) {
		consume_clock_field(cursor, 1, &fields->second, &digits->second);
		if (!consume_marked_fraction(cursor, fields))
			consume_milliseconds_after_colon(cursor, fields);
	} else if (!digits->minute && digits->hour) {
		return false; /* 10:4 is more likely cut short than unpadded */
	}
	fields->has_clock = !is_digit(peek(cursor, 0));
	return fields->has_clock;
}

void scan_packed_date(struct cursor *cursor, struct time_fields *fields)
{
	fields->has_year = consume_int(cursor, 4, 4, &fields->date.year);
	consume_int(cursor, 2, 2, &fields->date.month);
	consume_int(cursor, 2, 2, &fields->date.day);
}

void scan_packed_clock(struct cursor *cursor, struct time_fields *fields)
{
	fields->has_clock = consume_clock_field(cursor, 2, &fields->hour, &fields->digits.hour);
	consume_clock_field(cursor, 2, &fields->minute, &fields->digits.minute);
	consume_clock_field(cursor, 2, &fields->second, &fields->digits.second);
}

/* Reading a time by the format of -F. */
#include "time/directive.h"
#include "time/fields.h"

enum { UNSET = -1 };

/* What only has a meaning once the whole format has been matched. */
struct loose_ends {
	int century, short_year, year_day, week, weekday;
	char week_letter; /* U, W or V */
	bool twelve_hours, has_half_day, afternoon, minus;
};

const char *time_format_problem(const char *format)
{
	if (time_unit_named(format) != UNIT_WRITTEN)
		return NULL;
	const char *at = strchr(format, '%');
	if (!at)
		return "is not s, ms, us, ns or a format such as '%d/%m/%Y %H:%M'";
	for (; at; at = strchr(at, '%')) {
		at++;
		const char letter = directive_take(&at).letter;
		if (letter == '\0')
			return "ends in the middle of a % directive";
		if (!directive_expansion(letter) && !strchr("aAbBCdefgGhHIjklmMnpPsStuUVwWyYzZ%", letter))
			return "has an unknown % directive (strftime(3) lists them, and %f is a fraction)";
	}
	return NULL;
}

static void skip_blanks(struct cursor *cursor)
{
	while (consume_byte(cursor, ' ') || consume_byte(cursor, '\t'))
		;
}

static bool take_field(struct cursor *cursor, size_t most_digits, int *value)
{
	consume_spaces(cursor);
	return consume_int(cursor, 1, most_digits, value);
}

static bool take_within(struct cursor *cursor, size_t most_digits, int least, int most, int *value)
{
	return take_field(cursor, most_digits, value) && *value >= least && *value <= most;
}

static bool take_clock_field(struct cursor *cursor, int *value, const char **place, struct fields *fields)
{
	consume_spaces(cursor);
	const char *const start = cursor->at;
	if (!consume_int(cursor, 1, 2, value))
		return false;
	*place = cursor->at == start + 2 ? start : NULL;
	return fields->has_clock = true;
}

static bool take_half_day(struct cursor *cursor, struct loose_ends *loose)
{
	const char first = lower_case(peek(cursor, 0));
	if ((first != 'a' && first != 'p') || lower_case(peek(cursor, 1)) != 'm')
		return false;
	cursor->at += 2;
	loose->afternoon = first == 'p';
	return loose->has_half_day = true;
}

static bool take_any_zone(struct cursor *cursor, struct fields *fields)
{
	consume_spaces(cursor);
	if (consume_offset(cursor, &fields->offset))
		return fields->has_offset = true;
	/* In `+0200 CEST` the offset is enough. */
	struct fields ignored;
	return time_take_zone_name(cursor, fields->has_offset ? &ignored : fields);
}

static bool match(struct cursor *cursor, const char *format, struct fields *fields, struct loose_ends *loose);

static bool match_directive(struct cursor *cursor, struct directive directive, struct fields *fields,
                            struct loose_ends *loose)
{
	struct digit_places *const places = &fields->places;
	int index;
	switch (directive.letter) {
	case 'Y':
	case 'G':
		/* Two digits are %y's, and would silently be a year of antiquity. */
		consume_spaces(cursor);
		return fields->has_year = consume_int(cursor, 3, 4, &fields->date.year);
	case 'y':
	case 'g':
		return take_field(cursor, 2, &loose->short_year);
	case 'C':
		return take_field(cursor, 2, &loose->century);
	case 'm':
		return take_field(cursor, 2, &fields->date.month);
	case 'b':
	case 'B':
	case 'h':
		if (!time_take_name(cursor, calendar_months, 12, &index))
			return false;
		fields->date.month = index + 1;
		return true;
	case 'd':
	case 'e':
		return take_field(cursor, 2, &fields->date.day);
	case 'j':
		return take_within(cursor, 3, 1, 366, &loose->year_day);
	case 'U':
	case 'W':
	case 'V':
		loose->week_letter = directive.letter;
		return take_within(cursor, 2, directive.letter == 'V', 53, &loose->week);
	case 'a':
	case 'A':
		return time_take_name(cursor, calendar_weekdays, 7, &loose->weekday);
	case 'u':
	case 'w':
		return take_within(cursor, 1, 0, 7, &loose->weekday);
	case 'H':
	case 'k':
	case 'I':
	case 'l':
		loose->twelve_hours = directive.letter == 'I' || directive.letter == 'l';
		return take_clock_field(cursor, &fields->hour, &places->hour, fields);
	case 'M':
		return take_clock_field(cursor, &fields->minute, &places->minute, fields);
	case 'S':
		return take_clock_field(cursor, &fields->second, &places->second, fields);
	case 'f':
		return fields_take_fraction(cursor, directive.width > 0 ? (size_t)directive.width : SIZE_MAX, fields);
	case 'p':
	case 'P':
		return take_half_day(cursor, loose);
	case 's':
		loose->minus = peek(cursor, 0) == '-';
		fields->nanos = 0;
		places->fraction.len = 0;
		return time_scan_count(cursor, UNIT_SECONDS, false, fields);
	case 'z':
	case 'Z':
		return take_any_zone(cursor, fields);
	case 'n':
	case 't':
		skip_blanks(cursor);
		return true;
	case '%':
		return consume_byte(cursor, '%');
	default:
		return directive_expansion(directive.letter) &&
		       match(cursor, directive_expansion(directive.letter), fields, loose);
	}
}

static bool match(struct cursor *cursor, const char *format, struct fields *fields, struct loose_ends *loose)
{
	while (*format) {
		const char byte = *format++;
		if (byte == ' ' || byte == '\t')
			skip_blanks(cursor);
		else if (byte != '%' ? !consume_byte(cursor, byte)
		                     : !match_directive(cursor, directive_take(&format), fields, loose))
			return false;
	}
	return true;
}

/* The day that a week and a weekday name; with no weekday, the first of that week. */
static int64_t day_in_week(int year, const struct loose_ends *loose)
{
	const int first_weekday = loose->week_letter != 'U';
	const int64_t new_year = calendar_days((struct date){ year, 1, 1 });
	const int64_t week_one = loose->week_letter == 'V'
	                                 ? calendar_week_one(year)
	                                 : new_year + (7 + first_weekday - calendar_weekday(new_year)) % 7;
	return week_one + 7 * (loose->week - 1) +
	       (loose->weekday == UNSET ? 0 : (loose->weekday + 7 - first_weekday) % 7);
}

static bool tie_date(struct fields *fields, const struct loose_ends *loose)
{
	struct date *const date = &fields->date;
	if (!fields->has_year && (loose->short_year != UNSET || loose->century != UNSET)) {
		const int century = loose->century != UNSET ? loose->century : loose->short_year < 69 ? 20 : 19;
		date->year = century * 100 + MAX(loose->short_year, 0);
		fields->has_year = true;
	}
	const int year = date->year;
	if (loose->year_day != UNSET) {
		*date = calendar_date(calendar_days((struct date){ year, 1, loose->year_day }));
		return fields->has_year && date->year == year;
	}
	if (loose->week_letter && date->month == 1 && date->day == 1) {
		const int64_t day = day_in_week(year, loose);
		*date = calendar_date(day);
		return fields->has_year && (loose->week_letter != 'V' || day < calendar_week_one(year + 1));
	}
	return true;
}

static bool tie_hour(struct fields *fields, const struct loose_ends *loose)
{
	if (!loose->twelve_hours && !loose->has_half_day)
		return true;
	fields->places.hour = NULL;
	if (fields->hour < 1 || fields->hour > 12)
		return !loose->twelve_hours && loose->afternoon == (fields->hour > 12);
	fields->hour = fields->hour % 12 + 12 * loose->afternoon;
	return true;
}

bool time_scan_format(struct cursor *cursor, const char *format, struct fields *fields)
{
	struct loose_ends loose = { .century = UNSET, .short_year = UNSET, .year_day = UNSET, .weekday = UNSET };
	const char *const start = cursor->at;
	if (!match(cursor, format, fields, &loose))
		return false;
	while (cursor->at > start && (cursor->at[-1] == ' ' || cursor->at[-1] == '\t'))
		cursor->at--;
	if (!fields->is_count)
		return tie_date(fields, &loose) && tie_hour(fields, &loose);
	fields->count += loose.minus ? -(duration)fields->nanos : (duration)fields->nanos;
	if (fields->has_clock)
		places_limit(&fields->places, -1, -1);
	return true;
}

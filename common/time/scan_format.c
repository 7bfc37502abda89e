/* Reading a time by the format of -F. */
#include "time/directive.h"
#include "time/fields.h"
#include "time/offset.h"

enum { UNSET = -1 };

/* What only has a meaning once the whole format has been matched. */
struct deferred_fields {
	struct scan_mode mode;
	int century, short_year, year_day, week, weekday;
	char week_letter; /* U, W or V */
	bool twelve_hours, afternoon, minus;
};

const char *time_format_problem(const char *format)
{
	if (time_unit_named(format) != UNIT_NONE || time_format_is_serial(format))
		return NULL;
	const char *at = strchr(format, '%');
	if (!at)
		return "is not s, ms, us, ns, serial or a format such as '%d/%m/%Y %H:%M'";
	for (; at; at = strchr(at, '%')) {
		at++;
		const char letter = directive_parse(&at).letter;
		if (letter == '\0')
			return "ends in the middle of a % directive";
		if (!directive_expansion(letter) && !strchr("aAbBCdefgGhHIjklmMnpPsStuUVwWyYzZ%", letter))
			return "has an unknown % directive (strftime(3) lists them, and %f is a fraction)";
	}
	return NULL;
}

static void skip_blanks(struct cursor *cursor)
{
	while (consume_any_space(cursor) || consume_byte(cursor, '\t'))
		;
}

static bool scan_field(struct cursor *cursor, size_t most_digits, int *value)
{
	consume_spaces(cursor);
	return consume_int(cursor, 1, most_digits, value);
}

static bool scan_in_range(struct cursor *cursor, size_t most_digits, int least, int most, int *value)
{
	return scan_field(cursor, most_digits, value) && *value >= least && *value <= most;
}

static bool scan_clock_field(struct cursor *cursor, int *value, const char **position, struct time_fields *fields)
{
	consume_spaces(cursor);
	fields->has_clock = true;
	return consume_clock_field(cursor, 1, value, position);
}

static bool scan_half_day(struct cursor *cursor, struct time_fields *fields, struct deferred_fields *deferred)
{
	const char first = lower_case(peek(cursor, 0));
	const bool has_points = peek(cursor, 1) == '.' && peek(cursor, 3) == '.';
	if ((first != 'a' && first != 'p') || lower_case(peek(cursor, has_points ? 2 : 1)) != 'm')
		return false;
	cursor->at += has_points ? 4 : 2;
	deferred->afternoon = first == 'p';
	fields->has_half_day = true;
	return true;
}

/* Whether the format goes on with something that could match a zone's name. */
static bool expects_name(const char *format)
{
	format += strspn(format, " \t");
	if (*format != '%')
		return is_letter(*format) || is_sign(*format) || *format == '[' || *format == '(';
	format++;
	return strchr("zZaAbBh", directive_parse(&format).letter) != NULL;
}

/* In `+0200 CEST` the offset is enough. */
static bool scan_zone(struct cursor *cursor, const char *format_left, struct scan_mode mode, struct time_fields *fields)
{
	consume_spaces(cursor);
	if (expects_name(format_left) && consume_offset(cursor, &fields->offset)) {
		fields->has_offset = true;
		return true;
	}
	struct time_fields ignored = *fields;
	struct time_fields *const found = fields->has_offset ? &ignored : fields;
	found->zone_name = consume_area_name(cursor);
	return found->zone_name.len > 0 || consume_zone(cursor, mode, found);
}

static bool match(struct cursor *cursor, const char *format, struct time_fields *fields,
                  struct deferred_fields *deferred);

static bool match_directive(struct cursor *cursor, struct directive directive, const char *format_left,
                            struct time_fields *fields, struct deferred_fields *deferred)
{
	struct variable_digits *const digits = &fields->digits;
	switch (directive.letter) {
	case 'Y':
	case 'G':
		/* Two digits are %y's, and would silently be a year of antiquity. */
		consume_spaces(cursor);
		fields->has_year = true;
		return consume_int(cursor, 3, 4, &fields->date.year);
	case 'y':
	case 'g':
		return scan_field(cursor, 2, &deferred->short_year);
	case 'C':
		return scan_field(cursor, 2, &deferred->century);
	case 'm':
		return scan_field(cursor, 2, &fields->date.month);
	case 'b':
	case 'B':
	case 'h':
		return consume_month_name(cursor, &fields->date.month);
	case 'd':
	case 'e':
		return scan_field(cursor, 2, &fields->date.day);
	case 'j':
		return scan_in_range(cursor, 3, 1, 366, &deferred->year_day);
	case 'U':
	case 'W':
	case 'V':
		deferred->week_letter = directive.letter;
		return scan_in_range(cursor, 2, directive.letter == 'V', 53, &deferred->week);
	case 'a':
	case 'A':
		return consume_weekday_name(cursor, &deferred->weekday);
	case 'u':
	case 'w':
		return scan_in_range(cursor, 1, 0, 7, &deferred->weekday);
	case 'H':
	case 'k':
	case 'I':
	case 'l':
		deferred->twelve_hours = directive.letter == 'I' || directive.letter == 'l';
		return scan_clock_field(cursor, &fields->hour, &digits->hour, fields);
	case 'M':
		return scan_clock_field(cursor, &fields->minute, &digits->minute, fields);
	case 'S':
		return scan_clock_field(cursor, &fields->second, &digits->second, fields);
	case 'f':
		return consume_fraction(cursor, directive.width > 0 ? (size_t)directive.width : SIZE_MAX, fields);
	case 'p':
	case 'P':
		return scan_half_day(cursor, fields, deferred);
	case 's':
		deferred->minus = peek(cursor, 0) == '-';
		fields->nanos = 0;
		return scan_unix_seconds(cursor, fields);
	case 'z':
	case 'Z':
		return scan_zone(cursor, format_left, deferred->mode, fields);
	case 'n':
	case 't':
		skip_blanks(cursor);
		return true;
	case '%':
		return consume_byte(cursor, '%');
	default:
		return directive_expansion(directive.letter) &&
		       match(cursor, directive_expansion(directive.letter), fields, deferred);
	}
}

/* The format after a .%f or ,%f at its start, or NULL. */
static const char *after_marked_fraction(const char *format)
{
	if ((format[0] != '.' && format[0] != ',') || format[1] != '%')
		return NULL;
	format += 2;
	return directive_parse(&format).letter == 'f' ? format : NULL;
}

static bool match(struct cursor *cursor, const char *format, struct time_fields *fields,
                  struct deferred_fields *deferred)
{
	while (*format) {
		const char *const after_fraction = after_marked_fraction(format);
		if (after_fraction && (peek(cursor, 0) != *format || !is_digit(peek(cursor, 1)))) {
			format = after_fraction;
			continue;
		}
		const char byte = *format++;
		if (byte == ' ' || byte == '\t') {
			skip_blanks(cursor);
		} else if (byte == '%') {
			const struct directive directive = directive_parse(&format);
			if (!match_directive(cursor, directive, format, fields, deferred))
				return false;
		} else if (!consume_byte(cursor, byte)) {
			return false;
		}
	}
	return true;
}

/* The day that a week and a weekday name; with no weekday, the first of that week. */
static int64_t day_in_week(int year, const struct deferred_fields *deferred)
{
	const int first_weekday = deferred->week_letter != 'U';
	const int64_t new_year = calendar_days((struct date){ year, 1, 1 });
	const int64_t week_one = deferred->week_letter == 'V'
	                                 ? calendar_week_one(year)
	                                 : new_year + (7 + first_weekday - calendar_weekday(new_year)) % 7;
	return week_one + 7 * (deferred->week - 1) +
	       (deferred->weekday == UNSET ? 0 : (deferred->weekday + 7 - first_weekday) % 7);
}

static bool resolve_date(struct time_fields *fields, const struct deferred_fields *deferred)
{
	struct date *const date = &fields->date;
	if (!fields->has_year && (deferred->short_year != UNSET || deferred->century != UNSET)) {
		const int posix_century = deferred->short_year < 69 ? 20 : 19;
		const int century = deferred->century != UNSET ? deferred->century : posix_century;
		date->year = century * 100 + MAX(deferred->short_year, 0);
		fields->has_year = true;
	}
	const int year = date->year;
	if (deferred->year_day != UNSET) {
		*date = calendar_date(calendar_days((struct date){ year, 1, deferred->year_day }));
		return fields->has_year && date->year == year;
	}
	if (deferred->week_letter && date->month == 1 && date->day == 1) {
		const int64_t day = day_in_week(year, deferred);
		*date = calendar_date(day);
		return fields->has_year && (deferred->week_letter != 'V' || day < calendar_week_one(year + 1));
	}
	return true;
}

static bool resolve_hour(struct cursor *cursor, struct time_fields *fields, const struct deferred_fields *deferred)
{
	/* AM or PM changes the time, so it is read even if the format leaves it out. */
	if (fields->has_clock && !fields->has_half_day && consume_half_day(cursor, fields))
		return true;
	if (!deferred->twelve_hours && !fields->has_half_day)
		return true;
	fields->digits.hour = NULL;
	if (fields->hour < 1 || fields->hour > 12)
		return !deferred->twelve_hours && deferred->afternoon == (fields->hour > 12);
	fields->hour = fields->hour % 12 + 12 * deferred->afternoon;
	return true;
}

bool scan_format(struct cursor *cursor, const char *format, struct scan_mode mode, struct time_fields *fields)
{
	struct deferred_fields deferred = {
		.mode = mode, .century = UNSET, .short_year = UNSET, .year_day = UNSET, .weekday = UNSET
	};
	const char *const start = cursor->at;
	if (!match(cursor, format, fields, &deferred))
		return false;
	while (cursor->at > start && (cursor->at[-1] == ' ' || cursor->at[-1] == '\t'))
		cursor->at--;
	if (!fields->is_unix_time)
		return resolve_date(fields, &deferred) && resolve_hour(cursor, fields, &deferred);
	fields->unix_time += deferred.minus ? -(duration)fields->nanos : (duration)fields->nanos;
	if (fields->has_clock)
		fields_forbid_caching(fields);
	return true;
}

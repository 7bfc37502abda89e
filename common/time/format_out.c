#include "time/format_out.h"

#include "base/escape.h"
#include "time/directive.h"
#include "time/offset.h"

struct moment {
	const struct period *period;
	int64_t second, days; /* the Unix second, and the day on the zone's calendar */
	struct date date;
	int clock; /* seconds of the day */
	uint32_t nanos;
	int decimals;
};

static char *put_text(char *to, const char *text, size_t most)
{
	const size_t len = strnlen(text, most);
	memcpy(to, text, len);
	return to + len;
}

static int64_t days_into_year(const struct moment *moment)
{
	return moment->days - calendar_days((struct date){ moment->date.year, 1, 1 });
}

static int days_since_monday(const struct moment *moment)
{
	return (calendar_weekday(moment->days) + 6) % 7;
}

/* A week belongs to the year of its Thursday. */
static int week_year(const struct moment *moment)
{
	return calendar_date(moment->days - days_since_monday(moment) + 3).year;
}

struct padded_number {
	int64_t value;
	int width; /* 0 for a directive that is no number */
};

static struct padded_number number_for(char letter, const struct moment *moment)
{
	switch (letter) {
	case 'Y':
		return (struct padded_number){ moment->date.year, 4 };
	case 'y':
		return (struct padded_number){ floor_remainder(moment->date.year, 100), 2 };
	case 'C':
		return (struct padded_number){ floor_divide(moment->date.year, 100), 2 };
	case 'G':
		return (struct padded_number){ week_year(moment), 4 };
	case 'g':
		return (struct padded_number){ floor_remainder(week_year(moment), 100), 2 };
	case 'm':
		return (struct padded_number){ moment->date.month, 2 };
	case 'd':
	case 'e':
		return (struct padded_number){ moment->date.day, 2 };
	case 'j':
		return (struct padded_number){ days_into_year(moment) + 1, 3 };
	case 'U':
		return (struct padded_number){ (days_into_year(moment) + 7 - calendar_weekday(moment->days)) / 7, 2 };
	case 'W':
		return (struct padded_number){ (days_into_year(moment) + 7 - days_since_monday(moment)) / 7, 2 };
	case 'V':
		return (struct padded_number){ (moment->days - calendar_week_one(week_year(moment))) / 7 + 1, 2 };
	case 'u':
		return (struct padded_number){ days_since_monday(moment) + 1, 1 };
	case 'w':
		return (struct padded_number){ calendar_weekday(moment->days), 1 };
	case 'H':
	case 'k':
		return (struct padded_number){ moment->clock / 3600, 2 };
	case 'I':
	case 'l':
		return (struct padded_number){ (moment->clock / 3600 + 11) % 12 + 1, 2 };
	case 'M':
		return (struct padded_number){ moment->clock / 60 % 60, 2 };
	case 'S':
		return (struct padded_number){ moment->clock % 60, 2 };
	case 's':
		return (struct padded_number){ moment->second, 1 };
	default:
		return (struct padded_number){ 0, 0 };
	}
}

static char *put_padded(char *to, struct padded_number number, struct directive directive)
{
	const bool spaced = directive.padding
	                            ? directive.padding == '_'
	                            : directive.letter == 'e' || directive.letter == 'k' || directive.letter == 'l';
	const int width = directive.padding == '-' ? 1 : MAX(directive.width, number.width);
	return put_integer(to, number.value, width, spaced ? ' ' : '0');
}

static char *put_format(char *to, const char *format, const struct moment *moment);

static char *put_directive(char *to, struct directive directive, const struct moment *moment)
{
	const struct padded_number number = number_for(directive.letter, moment);
	if (number.width > 0)
		return put_padded(to, number, directive);
	const bool morning = moment->clock < SECONDS_IN_DAY / 2;
	const struct period *const period = moment->period;
	switch (directive.letter) {
	case 'a':
	case 'A':
		return put_text(to, calendar_weekdays[calendar_weekday(moment->days)], directive.letter == 'A' ? 9 : 3);
	case 'b':
	case 'h':
	case 'B':
		return put_text(to, calendar_months[moment->date.month - 1], directive.letter == 'B' ? 9 : 3);
	case 'p':
		return put_text(to, morning ? "AM" : "PM", 2);
	case 'P':
		return put_text(to, morning ? "am" : "pm", 2);
	case 'f':
		return put_decimals(to, moment->nanos, directive.width > 0 ? directive.width : moment->decimals);
	case 'z':
		return put_offset(to, period->offset, directive.colon);
	case 'Z':
		return period->abbreviation[0] ? put_text(to, period->abbreviation, sizeof period->abbreviation)
		                               : put_offset(to, period->offset, true);
	case 'n':
		return put_cell_byte(to, '\n');
	case 't':
		return put_cell_byte(to, '\t');
	default:
		return directive_expansion(directive.letter)
		               ? put_format(to, directive_expansion(directive.letter), moment)
		               : put_cell_byte(to, '%');
	}
}

static char *put_format(char *to, const char *format, const struct moment *moment)
{
	while (*format) {
		const char byte = *format++;
		to = byte == '%' ? put_directive(to, directive_take(&format), moment) : put_cell_byte(to, byte);
	}
	return to;
}

char *time_put_formatted(char *to, const char *format, instant time, const struct zone *zone, int decimals)
{
	struct moment moment = { .second = whole_seconds(time),
		                 .nanos = nanos_past_second(time),
		                 .decimals = decimals };
	moment.period = zone_period(zone, moment.second);
	const int64_t clock = moment.second + moment.period->offset;
	moment.days = floor_divide(clock, SECONDS_IN_DAY);
	moment.date = calendar_date(moment.days);
	moment.clock = (int)floor_remainder(clock, SECONDS_IN_DAY);
	return put_format(to, format, &moment);
}

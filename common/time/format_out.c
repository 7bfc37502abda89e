#include "time/format_out.h"

#include "base/escape.h"
#include "time/directive.h"
#include "time/offset.h"

struct broken_down {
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

static int64_t days_into_year(const struct broken_down *broken_down)
{
	return broken_down->days - calendar_days((struct date){ broken_down->date.year, 1, 1 });
}

static int days_since_monday(const struct broken_down *broken_down)
{
	return (calendar_weekday(broken_down->days) + 6) % 7;
}

/* A week belongs to the year of its Thursday. */
static int week_year(const struct broken_down *broken_down)
{
	return calendar_date(broken_down->days - days_since_monday(broken_down) + 3).year;
}

struct padded_number {
	int64_t value;
	int width; /* 0 for a directive that is no number */
};

static struct padded_number number_for(char letter, const struct broken_down *broken_down)
{
	switch (letter) {
	case 'Y':
		return (struct padded_number){ broken_down->date.year, 4 };
	case 'y':
		return (struct padded_number){ floor_remainder(broken_down->date.year, 100), 2 };
	case 'C':
		return (struct padded_number){ floor_divide(broken_down->date.year, 100), 2 };
	case 'G':
		return (struct padded_number){ week_year(broken_down), 4 };
	case 'g':
		return (struct padded_number){ floor_remainder(week_year(broken_down), 100), 2 };
	case 'm':
		return (struct padded_number){ broken_down->date.month, 2 };
	case 'd':
	case 'e':
		return (struct padded_number){ broken_down->date.day, 2 };
	case 'j':
		return (struct padded_number){ days_into_year(broken_down) + 1, 3 };
	case 'U':
		return (struct padded_number){
			(days_into_year(broken_down) + 7 - calendar_weekday(broken_down->days)) / 7, 2
		};
	case 'W':
		return (struct padded_number){ (days_into_year(broken_down) + 7 - days_since_monday(broken_down)) / 7,
			                       2 };
	case 'V':
		return (struct padded_number){ (broken_down->days - calendar_week_one(week_year(broken_down))) / 7 + 1,
			                       2 };
	case 'u':
		return (struct padded_number){ days_since_monday(broken_down) + 1, 1 };
	case 'w':
		return (struct padded_number){ calendar_weekday(broken_down->days), 1 };
	case 'H':
	case 'k':
		return (struct padded_number){ broken_down->clock / 3600, 2 };
	case 'I':
	case 'l':
		return (struct padded_number){ (broken_down->clock / 3600 + 11) % 12 + 1, 2 };
	case 'M':
		return (struct padded_number){ broken_down->clock / 60 % 60, 2 };
	case 'S':
		return (struct padded_number){ broken_down->clock % 60, 2 };
	case 's':
		return (struct padded_number){ broken_down->second, 1 };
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

static char *put_format(char *to, const char *format, const struct broken_down *broken_down);

static char *put_directive(char *to, struct directive directive, const struct broken_down *broken_down)
{
	const struct padded_number number = number_for(directive.letter, broken_down);
	if (number.width > 0)
		return put_padded(to, number, directive);
	const bool morning = broken_down->clock < SECONDS_IN_DAY / 2;
	const struct period *const period = broken_down->period;
	switch (directive.letter) {
	case 'a':
	case 'A':
		return put_text(to, calendar_weekdays[calendar_weekday(broken_down->days)],
		                directive.letter == 'A' ? 9 : 3);
	case 'b':
	case 'h':
	case 'B':
		return put_text(to, calendar_months[broken_down->date.month - 1], directive.letter == 'B' ? 9 : 3);
	case 'p':
		return put_text(to, morning ? "AM" : "PM", 2);
	case 'P':
		return put_text(to, morning ? "am" : "pm", 2);
	case 'f':
		return put_decimals(to, broken_down->nanos,
		                    directive.width > 0 ? directive.width : broken_down->decimals);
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
		               ? put_format(to, directive_expansion(directive.letter), broken_down)
		               : put_cell_byte(to, '%');
	}
}

static char *put_format(char *to, const char *format, const struct broken_down *broken_down)
{
	while (*format) {
		const char byte = *format++;
		to = byte == '%' ? put_directive(to, directive_parse(&format), broken_down) : put_cell_byte(to, byte);
	}
	return to;
}

char *time_put_formatted(char *to, const char *format, instant time, const struct zone *zone, int decimals)
{
	struct broken_down broken_down = { .second = whole_seconds(time),
		                           .nanos = nanos_past_second(time),
		                           .decimals = decimals };
	broken_down.period = zone_period(zone, broken_down.second);
	const int64_t clock = broken_down.second + broken_down.period->offset;
	broken_down.days = floor_divide(clock, SECONDS_IN_DAY);
	broken_down.date = calendar_date(broken_down.days);
	broken_down.clock = (int)floor_remainder(clock, SECONDS_IN_DAY);
	return put_format(to, format, &broken_down);
}

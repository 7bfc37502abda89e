#include "time/writer.h"

#include "base/memory.h"
#include "time/fields.h"
#include "time/format_out.h"
#include "time/offset.h"

#include <stdlib.h>

enum { LONGEST_UNFORMATTED = 64, DAYS_CACHED = 1024 };

/* What stands before and after the time of day, and costs more to work out than it does. */
struct day_text {
	int64_t day;
	const struct period *period; /* NULL in a slot that was never used */
	char date[20], zone[10];     /* 2026-06-01T and +02:00 */
	uint8_t date_len, zone_len;
};

struct time_writer {
	struct time_style style;
	enum time_unit unit;
	instant time; /* that `text` stands for */
	size_t len;
	struct day_text *days;
	char text[];
};

struct time_writer *time_writer_new(struct time_style style)
{
	const size_t room = LONGEST_UNFORMATTED + (style.format ? strlen(style.format) * FORMAT_GROWTH : 0);
	struct time_writer *const writer = allocate(sizeof *writer + room + PADDING, 1);
	writer->style = style;
	writer->unit = style.format ? time_unit_named(style.format) : UNIT_NONE;
	writer->time = NO_TIME;
	writer->days = NEW(struct day_text, style.format ? 0 : DAYS_CACHED);
	return writer;
}

void time_writer_free(struct time_writer *writer)
{
	if (writer)
		free(writer->days);
	free(writer);
}

static NEVER_INLINE void format_day(struct day_text *cached, int64_t day, const struct period *period)
{
	*cached = (struct day_text){ .day = day, .period = period, .zone = "Z", .zone_len = 1 };
	const struct date date = calendar_date(day);
	char *const to = put_integer(cached->date, date.year, 4, '0');
	memcpy(to, "-MM-DDT", 7);
	put_pair(to + 1, (uint32_t)date.month);
	put_pair(to + 4, (uint32_t)date.day);
	cached->date_len = (uint8_t)(to + 7 - cached->date);
	if (period->offset != 0 || strcmp(period->abbreviation, "UTC") != 0)
		cached->zone_len = (uint8_t)(put_offset(cached->zone, period->offset, true) - cached->zone);
}

static int decimals_for(const struct time_writer *writer, uint32_t nanos)
{
	const int needed = decimals_needed(nanos);
	return MAX(writer->style.decimals, needed);
}

static char *put_rfc_3339(char *to, struct time_writer *writer, instant time)
{
	const int64_t second = whole_seconds(time);
	const struct period *const period = zone_period(writer->style.zone, second);
	const int64_t day = floor_divide(second + period->offset, SECONDS_IN_DAY);
	const uint32_t clock = (uint32_t)(second + period->offset - day * SECONDS_IN_DAY);
	struct day_text *const cached = &writer->days[(uint64_t)day % DAYS_CACHED];
	if (UNLIKELY(cached->day != day || cached->period != period))
		format_day(cached, day, period);
	memcpy(to, cached->date, sizeof cached->date);
	to += cached->date_len;
	memcpy(to, "HH:MM:SS", 8);
	put_pair(to, clock / 3600);
	put_pair(to + 3, clock / 60 % 60);
	to = put_pair(to + 6, clock % 60);

	const uint32_t nanos = nanos_past_second(time);
	if (nanos != 0 || writer->style.decimals != 0) {
		*to = '.';
		to = put_decimals(to + 1, nanos, decimals_for(writer, nanos));
	}
	memcpy(to, cached->zone, sizeof cached->zone);
	return to + cached->zone_len;
}

static char *put_unix_time(char *to, const struct time_writer *writer, instant time)
{
	if (time < 0) {
		*to++ = '-';
		time = -time;
	}
	const int64_t second = whole_seconds(time);
	const uint32_t nanos = nanos_past_second(time);
	const int in_unit = time_unit_decimals(writer->unit), decimals = decimals_for(writer, nanos);
	if (second == 0)
		to = put_integer(to, nanos / (uint32_t)powers_of_ten[FRACTION_DIGITS - in_unit], 1, '0');
	else
		to = put_decimals(put_integer(to, second, 1, '0'), nanos, in_unit);
	if (decimals <= in_unit)
		return to;
	*to = '.';
	const uint32_t rest =
	        nanos % (uint32_t)powers_of_ten[FRACTION_DIGITS - in_unit] * (uint32_t)powers_of_ten[in_unit];
	return put_decimals(to + 1, rest, decimals - in_unit);
}

/* Days on the zone's clock, with up to ten decimals, which tell milliseconds apart. */
static char *put_serial_day(char *to, const struct zone *zone, instant time)
{
	enum { DECIMALS = 10 };
	const duration step = DAY / powers_of_ten[DECIMALS];
	const int64_t steps =
	        (int64_t)floor_divide_wide(zone_clock(zone, time) + SERIAL_DAY_OF_1970 * DAY + step / 2, step);
	if (steps < 0)
		*to++ = '-';
	to = put_integer(to, (int64_t)(magnitude_of(steps) / ten_to(DECIMALS)), 1, '0');
	*to++ = '.';
	to = put_integer(to, (int64_t)(magnitude_of(steps) % ten_to(DECIMALS)), DECIMALS, '0');
	while (to[-1] == '0')
		to--;
	return to[-1] == '.' ? to - 1 : to;
}

static NEVER_INLINE char *put_with_format(char *to, const struct time_writer *writer, instant time)
{
	if (writer->unit != UNIT_NONE)
		return put_unix_time(to, writer, time);
	if (time_format_is_serial(writer->style.format))
		return put_serial_day(to, writer->style.zone, time);
	const int decimals = decimals_for(writer, nanos_past_second(time));
	return time_put_formatted(to, writer->style.format, time, writer->style.zone, MAX(decimals, 3));
}

struct span time_writer_text(struct time_writer *writer, instant time)
{
	if (time != writer->time) {
		char *const to = writer->text;
		const char *const end =
		        writer->style.format ? put_with_format(to, writer, time) : put_rfc_3339(to, writer, time);
		writer->time = time;
		writer->len = (size_t)(end - to);
	}
	return (struct span){ writer->text, writer->len };
}

struct shown show_time(instant time, const struct zone *zone)
{
	struct time_writer *const writer = time_writer_new((struct time_style){ .zone = zone });
	const struct shown shown = show(time_writer_text(writer, time));
	time_writer_free(writer);
	return shown;
}

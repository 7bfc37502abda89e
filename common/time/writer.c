#include "time/writer.h"

#include "base/memory.h"
#include "time/digits.h"
#include "time/fields.h"
#include "time/format_out.h"

#include <stdlib.h>

enum { LONGEST_UNFORMATTED = 64, DAYS_KEPT = 1024 };

/* 2026-06-01T, which costs more to work out than all the rest. */
struct day_text {
	int64_t day;
	char text[23];
	uint8_t len; /* 0 in a slot that was never used */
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
	writer->unit = style.format ? time_unit_named(style.format) : UNIT_WRITTEN;
	writer->time = NO_TIME;
	writer->days = NEW(struct day_text, style.format ? 0 : DAYS_KEPT);
	return writer;
}

void time_writer_free(struct time_writer *writer)
{
	if (writer)
		free(writer->days);
	free(writer);
}

static NEVER_INLINE void spell_day(struct day_text *kept, int64_t day)
{
	const struct date date = calendar_date(day);
	char *to = put_number(kept->text, date.year, 4, '0');
	memcpy(to, "-MM-DDT", 7);
	put_pair(to + 1, (uint32_t)date.month);
	put_pair(to + 4, (uint32_t)date.day);
	kept->day = day;
	kept->len = (uint8_t)(to + 7 - kept->text);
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
	struct day_text *const kept = &writer->days[(uint64_t)day % DAYS_KEPT];
	if (UNLIKELY(kept->day != day || kept->len == 0))
		spell_day(kept, day);
	memcpy(to, kept->text, sizeof kept->text);
	to += kept->len;
	memcpy(to, "HH:MM:SS", 8);
	put_pair(to, clock / 3600);
	put_pair(to + 3, clock / 60 % 60);
	to = put_pair(to + 6, clock % 60);

	const uint32_t nanos = nanos_past_second(time);
	if (nanos != 0 || writer->style.decimals != 0) {
		*to = '.';
		to = put_decimals(to + 1, nanos, decimals_for(writer, nanos));
	}
	if (memcmp(period->abbreviation, "UTC", 4) != 0 || period->offset != 0)
		return put_offset(to, period->offset, true);
	*to = 'Z';
	return to + 1;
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
		to = put_number(to, nanos / time_powers_of_ten[FRACTION_DIGITS - in_unit], 1, '0');
	else
		to = put_decimals(put_number(to, second, 1, '0'), nanos, in_unit);
	if (decimals <= in_unit)
		return to;
	*to = '.';
	const uint32_t rest = nanos % time_powers_of_ten[FRACTION_DIGITS - in_unit] * time_powers_of_ten[in_unit];
	return put_decimals(to + 1, rest, decimals - in_unit);
}

static NEVER_INLINE char *put_as_asked(char *to, const struct time_writer *writer, instant time)
{
	if (writer->unit != UNIT_WRITTEN)
		return put_unix_time(to, writer, time);
	const int decimals = decimals_for(writer, nanos_past_second(time));
	return time_put_formatted(to, writer->style.format, time, writer->style.zone, MAX(decimals, 3));
}

struct span time_writer_text(struct time_writer *writer, instant time)
{
	if (time != writer->time) {
		char *const to = writer->text;
		const char *const end =
		        writer->style.format ? put_as_asked(to, writer, time) : put_rfc_3339(to, writer, time);
		writer->time = time;
		writer->len = (size_t)(end - to);
	}
	return (struct span){ writer->text, writer->len };
}

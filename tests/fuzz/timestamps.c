/* Input: a byte for the zone, the unit and the flags of a log, a line for -F that may be empty, and a cell on each
 * further line. The reader, which takes shortcuts from one cell to the next, must agree with the parser. */
#include "time/ambiguous_numbers.h"
#include "time/reader.h"
#include "time/writer.h"
#include "tool.h"

#include <stdlib.h>

enum { CELLS_MAX = 32 };

static const struct zone *zone_numbered(size_t number)
{
	static const char *const names[] = { "UTC", "Europe/Berlin", "-03:30", "Australia/Lord_Howe" };
	static const struct zone *zones[COUNT_OF(names)];
	number %= COUNT_OF(names);
	zones[number] = zones[number] ? zones[number] : zone_open(names[number]);
	CHECK(zones[number]);
	return zones[number];
}

static void check_writing(const struct time_form *form, instant time)
{
	struct time_writer *writer = time_writer_new((struct time_style){ form->zone, form->format, 0 });
	struct span text = time_writer_text(writer, time);
	CHECK(!memchr(text.ptr, '\t', text.len) && !memchr(text.ptr, '\n', text.len));
	time_writer_free(writer);

	writer = time_writer_new((struct time_style){ zone_utc(), NULL, 0 });
	text = time_writer_text(writer, time);
	struct timestamp again;
	const bool is_read = !timestamp_parse(&(struct time_form){ .zone = zone_utc() }, text, &again);
	/* An offset can carry a time out of the years 0001 to 9999. */
	CHECK(is_read ? again.time == time : time < -62135596800 * SECOND || time >= 253402300800 * SECOND);
	time_writer_free(writer);
}

static void check_cells(const struct time_form *form, const struct span *cells, size_t count)
{
	instant times[CELLS_MAX];
	struct time_reader *const reader = time_reader_new(form);
	const struct time_findings found = time_reader_read(reader, cells, count, times);
	struct time_findings wanted = NO_TIME_FINDINGS;
	for (size_t i = count; i-- > 0;) {
		struct timestamp stamp;
		const bool is_time = !timestamp_parse(form, cells[i], &stamp);
		CHECK(times[i] == (is_time ? stamp.time : NO_TIME));
		wanted.unread += !is_time;
		wanted.repeated_at = is_time && stamp.repeated ? i : wanted.repeated_at;
		wanted.off_utc_at = is_time && stamp.off_utc ? i : wanted.off_utc_at;
		wanted.zoneless_at = is_time && stamp.zoneless ? i : wanted.zoneless_at;
		wanted.yearless_at = is_time && stamp.yearless ? i : wanted.yearless_at;
		if (is_time)
			check_writing(form, stamp.time);
		else
			CHECK(timestamp_diagnose(form, cells[i])->problem);
		(void)time_line_hint(form, cells[i]);

		size_t parsed, measured;
		const bool has_fault = timestamp_parse_start(form, cells[i], &stamp, &parsed) != NULL;
		CHECK(has_fault == (time_reader_measure(reader, cells[i], &measured) != NULL));
		CHECK(measured == parsed && parsed <= cells[i].len);
		/* A log's time is measured in its line, and then read as a cell. */
		struct timestamp as_cell;
		if (parsed > 0 && !has_fault && !form->format && form->unit == UNIT_BY_SIZE)
			CHECK(!timestamp_parse(form, (struct span){ cells[i].ptr, parsed }, &as_cell) &&
			      as_cell.time == stamp.time);
		(void)is_time_of_day(cells[i]);
	}
	CHECK(found.unread == wanted.unread);
	CHECK(found.repeated_at == wanted.repeated_at && found.off_utc_at == wanted.off_utc_at);
	CHECK(found.zoneless_at == wanted.zoneless_at && found.yearless_at == wanted.yearless_at);
	(void)time_numbers_ambiguity(cells, count);
	time_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;
	struct span rest = { (const char *)data + 1, size - 1 }, line, cells[CELLS_MAX];
	span_split(&rest, '\n', &line);
	char *const format = padded_copy(line);
	size_t count = 0;
	while (count < CELLS_MAX && span_split(&rest, '\n', &line))
		cells[count++] = (struct span){ padded_copy(line), line.len };

	const struct time_form form = { .format = format[0] ? format : NULL,
		                        .zone = zone_numbered(data[0]),
		                        .now = 1780000000 * SECOND,
		                        .unit = (enum time_unit)(data[0] % 64 / 4 % (UNIT_NANOSECONDS + 1)),
		                        .year_after_time = data[0] & 64,
		                        .short_offsets = data[0] & 128 };
	if (!form.format || !time_format_problem(format))
		check_cells(&form, cells, count);
	while (count > 0)
		free((char *)cells[--count].ptr);
	free(format);
	return 0;
}

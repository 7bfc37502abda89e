/* Faults whose hints spell out the -F that would read the text. */
#include "base/buf.h"
#include "time/fields.h"

#include <pthread.h>

enum { MOST_KEPT = 256, LONGEST_DESCRIBED = 48 };

/* Takes a number of the date, or all of a time of day. `order` has a letter for each number that is not a year. */
static void describe_digits(struct buf *format, struct cursor *cursor, const char **order)
{
	struct fields fields;
	fields_init(&fields);
	struct cursor clock = *cursor;
	if (!**order && time_scan_clock(&clock, &fields)) {
		*cursor = clock;
		buf_printf(format, "%s:%%M%s", time_take_half_day(&clock, fields.hour) ? "%I" : "%H",
		           fields.places.second ? ":%S" : "");
		if (fields.places.fraction.len > 0)
			buf_printf(format, "%c%%f", fields.places.fraction.ptr[-1]);
	} else if (consume_digits(cursor).len > 2) {
		buf_printf(format, "%%Y");
		*order += **order == 'y';
	} else if (**order) {
		buf_printf(format, "%%%c", *(*order)++);
	}
}

/* Appends, in quotes, the format of a text that has been found to be a date, perhaps with a time and a zone. */
static void describe(struct buf *format, struct span text, const char *order)
{
	struct cursor cursor = cursor_over((struct span){ text.ptr, MIN(text.len, LONGEST_DESCRIBED) });
	struct fields ignored;
	int index;
	buf_add_byte(format, '\'');
	while (cursor.at < cursor.end) {
		if (is_digit(*cursor.at))
			describe_digits(format, &cursor, &order);
		else if (*cursor.at == ' ') /* before a zone or PM can take it along */
			buf_printf(format, "%c", *cursor.at++);
		else if (time_take_name(&cursor, calendar_months, 12, &index))
			buf_printf(format, "%%b");
		else if (time_take_name(&cursor, calendar_weekdays, 7, &index))
			buf_printf(format, "%%a");
		else if (time_take_half_day(&cursor, 1))
			buf_printf(format, "%%p");
		else if (!*order && time_take_zone(&cursor, false, &ignored))
			buf_printf(format, "%%z");
		else
			buf_add_byte(format, *cursor.at++);
	}
	buf_add_byte(format, '\'');
}

/* A fault like `plain` with that hint, which is taken over. Each different one is kept until exit. */
static const struct time_fault *keep(const struct time_fault *plain, struct buf *hint)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct time_fault kept[MOST_KEPT];
	static size_t count;
	const char *const text = buf_string(hint);
	pthread_mutex_lock(&lock);
	size_t i = 0;
	while (i < count && strcmp(kept[i].hint, text) != 0)
		i++;
	if (i == count && count < MOST_KEPT)
		kept[count++] = (struct time_fault){ plain->problem, text };
	else
		buf_free(hint);
	pthread_mutex_unlock(&lock);
	return i < MOST_KEPT ? &kept[i] : plain;
}

const struct time_fault *time_advise_order(struct span text)
{
	static const struct time_fault plain = { "does not say whether the day or the month comes first",
		                                 "give -F '%d/%m/%Y' or -F '%m/%d/%Y'" };
	struct buf hint = { 0 };
	buf_printf(&hint, "give -F ");
	describe(&hint, text, "dmy");
	buf_printf(&hint, " or -F ");
	describe(&hint, text, "mdy");
	if (!strstr(buf_string(&hint), "%Y")) {
		buf_printf(&hint, " or -F ");
		describe(&hint, text, "ymd");
	}
	return keep(&plain, &hint);
}

const struct time_fault *time_advise_half_day(struct span text)
{
	static const struct time_fault plain = { "has AM or PM, which is read only by a format",
		                                 "give -F with %I and %p" };
	const struct cursor cursor = cursor_over(text);
	if (digits_ahead(&cursor) > 4)
		return &plain;
	struct buf hint = { 0 };
	buf_printf(&hint, "give -F ");
	describe(&hint, text, digits_ahead(&cursor) == 4 ? "ymd" : "d");
	return keep(&plain, &hint);
}

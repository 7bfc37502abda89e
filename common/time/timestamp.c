/* Chooses the scanner for a text, and judges what is left over. */
#include "time/timestamp.h"

#include "time/fields.h"

enum { LONGEST_IN_BRACKETS = 80 };

const struct time_fault time_not_a_time = { "is not a time", "-F gives the format of other times" };
static const struct time_fault empty = { "is not a time", NULL };
static const struct time_fault trailing_text = { "has more text after the time", "-F gives the format of other times" };
static const struct time_fault not_the_format = { "does not fit the format of -F", NULL };
static const struct time_fault half_day_unread = { "has AM or PM after the time", "-F reads that with %I and %p" };

static bool is_no_time_at_all(const struct time_fault *fault)
{
	return fault == &time_not_a_time || fault == &empty || fault == &trailing_text || fault == &not_the_format;
}

static const struct time_fault *scan_by_format(const char *format, struct cursor *cursor, struct fields *fields)
{
	const enum time_unit unit = time_unit_named(format);
	if (unit != UNIT_WRITTEN)
		return time_scan_count(cursor, unit, true, fields) ? NULL : &not_the_format;
	if (!time_scan_format(cursor, format, fields) || is_digit(peek(cursor, 0)))
		return &not_the_format;
	if (!fields->has_clock)
		return NULL;
	if (time_take_half_day(cursor, fields->hour))
		return &half_day_unread;
	if (!fields->has_offset && fields->abbreviation.len == 0)
		time_take_zone_name(cursor, fields);
	return NULL;
}

/* 03/04/2026, and the time of day that a spreadsheet puts after it. */
static const struct time_fault *scan_unordered(struct cursor *cursor, bool in_line, struct fields *fields)
{
	const char *const start = cursor->at;
	if (!time_scan_unordered_date(cursor))
		return &time_not_a_time;
	struct cursor clock = *cursor;
	consume_byte(&clock, ',');
	const bool has_clock = (consume_byte(&clock, 'T') || consume_spaces(&clock)) && time_scan_clock(&clock, fields);
	if (has_clock) {
		time_take_half_day(&clock, fields->hour);
		time_take_zone(&clock, in_line, fields);
		*cursor = clock;
	}
	if (in_line ? !has_clock : cursor->at != cursor->end)
		return &time_not_a_time;
	return time_advise_order(span_between(start, cursor->at));
}

static const struct time_fault *scan_untold(const struct time_form *form, struct cursor *cursor, bool in_line,
                                            struct fields *fields)
{
	const char *const start = cursor->at;
	if (!in_line && time_is_bare_number(span_between(start, cursor->end)))
		return time_scan_bare_number(cursor, form->unit, fields);
	if (!time_scan_written(cursor, in_line, fields)) {
		cursor->at = start;
		return scan_unordered(cursor, in_line, fields);
	}
	if (!fields->has_clock)
		return in_line ? &time_not_a_time : NULL;
	if (!time_take_half_day(cursor, fields->hour))
		return NULL;
	struct cursor zone = *cursor;
	time_take_zone(&zone, in_line, fields);
	return time_advise_half_day(span_between(start, zone.at));
}

static const struct time_fault *scan(const struct time_form *form, struct cursor *cursor, bool in_line,
                                     struct fields *fields)
{
	fields_init(fields);
	return form->format ? scan_by_format(form->format, cursor, fields) : scan_untold(form, cursor, in_line, fields);
}

static bool opens_brackets(const struct time_form *form, struct span text)
{
	return text.len >= 2 && text.ptr[0] == '[' && !(form->format && form->format[0] == '[');
}

static const struct time_fault *parse_whole(const struct time_form *form, struct span text, struct timestamp *stamp,
                                            struct fields *fields)
{
	if (text.len == 0)
		return &empty;
	struct cursor cursor = cursor_over(text);
	const struct time_fault *const fault = scan(form, &cursor, false, fields);
	if (fault)
		return fault;
	if (!cursor_at_end(&cursor))
		return form->format ? &not_the_format : &trailing_text;
	return fields_resolve(fields, form, stamp);
}

const struct time_fault *timestamp_explain(const struct time_form *form, struct span text, struct timestamp *stamp,
                                           struct fields *fields)
{
	text = span_trim(text);
	if (opens_brackets(form, text) && text.ptr[text.len - 1] == ']') {
		text = span_trim((struct span){ text.ptr + 1, text.len - 2 });
		/* [5] is a JSON array. */
		if (!form->format && time_is_bare_number(text))
			return &time_not_a_time;
	}
	return parse_whole(form, text, stamp, fields);
}

const struct time_fault *timestamp_parse(const struct time_form *form, struct span text, struct timestamp *stamp)
{
	struct fields fields;
	return timestamp_explain(form, text, stamp, &fields);
}

static const struct time_fault *parse_bracketed_start(const struct time_form *form, struct span line,
                                                      struct timestamp *stamp, size_t *len, struct fields *fields)
{
	const char *const close = memchr(line.ptr, ']', MIN(line.len, LONGEST_IN_BRACKETS));
	if (!close)
		return NULL;
	const struct span text = span_between(line.ptr, close + 1);
	const struct time_fault *const fault = timestamp_explain(form, text, stamp, fields);
	if (is_no_time_at_all(fault) || !(form->format || fields->has_clock))
		return NULL;
	*len = text.len;
	return fault;
}

const struct time_fault *timestamp_explain_start(const struct time_form *form, struct span line,
                                                 struct timestamp *stamp, size_t *len, struct fields *fields)
{
	*len = 0;
	if (line.len == 0 || (line.ptr[0] == ' ' && !form->format))
		return NULL;
	if (opens_brackets(form, line))
		return parse_bracketed_start(form, line, stamp, len, fields);
	struct cursor cursor = cursor_over(line);
	const struct time_fault *fault = scan(form, &cursor, true, fields);
	if (is_no_time_at_all(fault))
		return NULL;
	if (!fault)
		fault = fields_resolve(fields, form, stamp);
	const struct span word = fields->abbreviation;
	if (fault == &time_zone_not_used && span_end(word) == cursor.at && !time_is_common_abbreviation(word)) {
		/* The word (START, POST) is the message's, unless the format needs it. */
		const struct span before = span_trim(span_between(line.ptr, word.ptr));
		if (!parse_whole(form, before, stamp, fields)) {
			cursor.at = span_end(before);
			fault = NULL;
		}
	}
	*len = (size_t)(cursor.at - line.ptr);
	return *len > 0 ? fault : NULL;
}

const struct time_fault *timestamp_parse_start(const struct time_form *form, struct span line, struct timestamp *stamp,
                                               size_t *len)
{
	struct fields fields;
	return timestamp_explain_start(form, line, stamp, len, &fields);
}

bool is_time_of_day(struct span text)
{
	struct cursor cursor = cursor_over(span_trim(text));
	struct fields fields;
	fields_init(&fields);
	if (!time_scan_clock(&cursor, &fields) || fields.hour > 24 || fields.minute > 59 || fields.second > 60)
		return false;
	time_take_half_day(&cursor, fields.hour);
	time_take_zone(&cursor, false, &fields);
	return cursor_at_end(&cursor);
}

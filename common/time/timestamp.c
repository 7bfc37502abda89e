/* Chooses the scanner for a text, and checks what is left over. */
#include "time/timestamp.h"

#include "time/fields.h"

enum { LONGEST_IN_BRACKETS = 96 };

#define FORMAT_HINT "-F gives the format of other times"
const struct time_fault time_not_a_time = { "is not a time", FORMAT_HINT };
const struct time_fault time_ambiguous_date = { "does not say whether the day or the month comes first", FORMAT_HINT };
static const struct time_fault empty = { "is not a time", NULL };
static const struct time_fault trailing_text = { "has more text after the time", FORMAT_HINT };
static const struct time_fault not_the_format = { "does not fit the format of -F", NULL };

static bool is_no_time_at_all(const struct time_fault *fault)
{
	return fault == &time_not_a_time || fault == &empty || fault == &trailing_text || fault == &not_the_format;
}

static bool scan_with_format(const char *format, struct cursor *cursor, struct scan_mode mode,
                             struct time_fields *fields)
{
	const enum time_unit unit = time_unit_named(format);
	if (unit != UNIT_NONE)
		return scan_unix_time(cursor, unit, fields);
	if (time_format_is_serial(format))
		return scan_serial_day(cursor, fields);
	if (!scan_format(cursor, format, mode, fields) || is_digit(peek(cursor, 0)))
		return false;
	/* A zone changes the time, so it is read even if the format leaves it out. */
	if (fields->has_clock && !fields_state_zone(fields))
		consume_zone_name(cursor, mode, fields);
	return true;
}

static const struct time_fault *scan(const struct time_form *form, struct cursor *cursor, struct scan_mode mode,
                                     struct time_fields *fields)
{
	fields_init(fields);
	if (form->format)
		return scan_with_format(form->format, cursor, mode, fields) ? NULL : &not_the_format;
	if (!mode.in_line && is_decimal_number(cursor_rest(cursor)))
		return scan_bare_number(cursor, form->unit, fields);
	const char *const start = cursor->at;
	if (scan_builtin(cursor, mode, fields))
		return mode.in_line && !fields->has_clock ? &time_not_a_time : NULL;
	cursor->at = start;
	return scan_ambiguous_date(cursor, mode) ? &time_ambiguous_date : &time_not_a_time;
}

static bool opens_brackets(const struct time_form *form, struct span text)
{
	return text.len >= 2 && text.ptr[0] == '[' && !(form->format && form->format[0] == '[');
}

static const struct time_fault *parse_whole(const struct time_form *form, struct span text, struct timestamp *stamp,
                                            struct time_fields *fields)
{
	if (text.len == 0)
		return &empty;
	struct cursor cursor = cursor_over(text);
	const struct time_fault *const fault = scan(form, &cursor, WHOLE_CELL, fields);
	if (fault)
		return fault;
	if (!cursor_at_end(&cursor))
		return form->format ? &not_the_format : &trailing_text;
	return fields_resolve(fields, form, stamp);
}

const struct time_fault *timestamp_parse_fields(const struct time_form *form, struct span text, struct timestamp *stamp,
                                                struct time_fields *fields)
{
	text = span_trim(text);
	if (opens_brackets(form, text) && text.ptr[text.len - 1] == ']') {
		text = span_trim((struct span){ text.ptr + 1, text.len - 2 });
		/* [5] is a JSON array. */
		if (!form->format && is_decimal_number(text))
			return &time_not_a_time;
	}
	return parse_whole(form, text, stamp, fields);
}

const struct time_fault *timestamp_parse(const struct time_form *form, struct span text, struct timestamp *stamp)
{
	struct time_fields fields;
	return timestamp_parse_fields(form, text, stamp, &fields);
}

static const struct time_fault *parse_bracketed_start(const struct time_form *form, struct span line,
                                                      struct timestamp *stamp, size_t *len, struct time_fields *fields)
{
	const char *const close = memchr(line.ptr, ']', MIN(line.len, LONGEST_IN_BRACKETS));
	if (!close)
		return NULL;
	const struct span text = span_between(line.ptr, close + 1);
	const struct time_fault *const fault = timestamp_parse_fields(form, text, stamp, fields);
	if (is_no_time_at_all(fault))
		return NULL;
	const bool has_clock =
	        fault == &time_ambiguous_date ? memchr(text.ptr, ':', text.len) != NULL : fields->has_clock;
	if (!form->format && !has_clock)
		return NULL;
	*len = text.len;
	return fault;
}

const struct time_fault *timestamp_parse_start_fields(const struct time_form *form, struct span line,
                                                      struct timestamp *stamp, size_t *len, struct time_fields *fields)
{
	*len = 0;
	if (line.len == 0 || (line.ptr[0] == ' ' && !form->format))
		return NULL;
	if (opens_brackets(form, line))
		return parse_bracketed_start(form, line, stamp, len, fields);
	struct cursor cursor = cursor_over(line);
	const struct scan_mode mode = { true, form->year_after_time, form->short_offsets };
	const struct time_fault *fault = scan(form, &cursor, mode, fields);
	if (is_no_time_at_all(fault))
		return NULL;
	if (!fault)
		fault = fields_resolve(fields, form, stamp);
	const struct span word = fields->abbreviation;
	if (fault == &time_zone_not_used && span_end(word) == cursor.at && !is_common_abbreviation(word)) {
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
	struct time_fields fields;
	return timestamp_parse_start_fields(form, line, stamp, len, &fields);
}

void time_form_learn(struct time_form *form, const struct span *starts, size_t count)
{
	struct time_form permissive = *form;
	permissive.year_after_time = permissive.short_offsets = true;
	bool all_have_years = true, all_have_short_offsets = true;
	int least_offset = INT32_MAX, most_offset = INT32_MIN;
	size_t records = 0;
	for (size_t i = 0; i < count; i++) {
		struct timestamp stamp;
		struct time_fields fields;
		size_t len;
		if (timestamp_parse_start_fields(&permissive, starts[i], &stamp, &len, &fields) || len == 0)
			continue;
		records++;
		all_have_years &= fields.has_year && fields.date.year >= 1970 && fields.date.year <= 2099;
		all_have_short_offsets &= fields.has_short_offset;
		least_offset = MIN(least_offset, fields.offset);
		most_offset = MAX(most_offset, fields.offset);
	}
	form->year_after_time = records > 0 && all_have_years;
	/* Summer time moves the offset by an hour. */
	form->short_offsets = records > 0 && all_have_short_offsets && most_offset - least_offset <= 3600;
}

bool is_time_of_day(struct span text)
{
	struct cursor cursor = cursor_over(span_trim(text));
	struct time_fields fields;
	fields_init(&fields);
	/* 3:1 is a score or a ratio. */
	if (cursor_rest(&cursor).len < sizeof "9:05" - 1 || !scan_clock(&cursor, &fields) || !fields_exist(&fields))
		return false;
	consume_half_day(&cursor, &fields);
	consume_zone(&cursor, WHOLE_CELL, &fields);
	return cursor_at_end(&cursor);
}

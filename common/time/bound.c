#include "time/bound.h"

#include "time/fields.h"
#include "time/grid.h"
#include "time/period.h"

/* 90m, from any of 90m, -90m, now-90m and 90m ago. */
static struct span bare_interval(struct span text)
{
	const struct span ago = SPAN(" ago");
	if (text.len > ago.len && span_equal(span_after(text, text.len - ago.len), ago))
		return (struct span){ text.ptr, text.len - ago.len };
	struct cursor cursor = cursor_over(text);
	(void)(consume_prefix(&cursor, SPAN("now-")) || consume_byte(&cursor, '-'));
	return cursor_rest(&cursor);
}

static const char *parse_span(struct span text, const struct zone *zone, instant now, instant *bound)
{
	struct span back_text;
	span_split(&text, '@', &back_text);
	const bool has_grid = text.ptr != NULL;
	const bool is_now = span_equal_folded(back_text, SPAN("now")) || (has_grid && back_text.len == 0);
	struct interval back = { 0 }, step;
	const char *problem = is_now ? NULL : interval_parse(bare_interval(back_text), true, &back);
	if (!problem && has_grid)
		problem = interval_parse(text, false, &step);
	if (problem)
		return problem;
	*bound = interval_add(back, -1, now, zone);
	if (has_grid) {
		struct grid grid;
		(void)grid_init(&grid, step, (struct interval){ 0 }, NULL, zone, now);
		*bound = grid_first(&grid, *bound).start;
	}
	return NULL;
}

/* yesterday, today or tomorrow; a time of day, which is today's; or both. */
static bool scan_day_and_clock(struct span text, const struct zone *zone, instant now, struct time_fields *fields)
{
	static const char *const day_names[] = { "yesterday", "today", "tomorrow" };
	struct cursor cursor = cursor_over(text);
	const struct span word = consume_letters(&cursor);
	int days = 0;
	if (word.len > 0) {
		size_t i = 0;
		while (i < COUNT_OF(day_names) && !span_equal_folded(word, span_of(day_names[i])))
			i++;
		if (i == COUNT_OF(day_names))
			return false;
		days = (int)i - 1;
	}
	fields_init(fields);
	fields->date = calendar_date_of(zone_clock(zone, now) + days * DAY);
	fields->has_year = true;
	if (word.len == 0 || consume_spaces(&cursor)) {
		if (!scan_clock(&cursor, fields))
			return false;
		consume_half_day(&cursor, fields);
		consume_zone(&cursor, WHOLE_CELL, fields);
	}
	return cursor_at_end(&cursor);
}

/* 2026 and 24 are far more likely a year and hours than moments of 1970, unless the input counts so too. */
static bool is_doubtful_number(const struct timestamp *stamp, const char *format)
{
	const duration large = 1000000000 * SECOND;
	const bool input_is_unix_time = format && (time_unit_named(format) != UNIT_NONE || strstr(format, "%s"));
	return stamp->unit == UNIT_SECONDS && stamp->time != 0 && stamp->time > -large && stamp->time < large &&
	       !input_is_unix_time;
}

const char *bound_parse(const char *text, const char *format, const struct zone *zone, instant now, instant *bound)
{
	const struct span trimmed = span_trim(span_of(text));
	const struct time_form form = { .zone = zone, .now = now };
	struct timestamp stamp;
	struct time_fields fields;
	const struct time_fault *const fault = scan_day_and_clock(trimmed, zone, now, &fields)
	                                               ? fields_resolve(&fields, &form, &stamp)
	                                               : timestamp_parse(&form, trimmed, &stamp);
	if (!fault && is_doubtful_number(&stamp, format))
		return "is too small for a Unix time (write a date such as 2026-01-01 or a span such as 24h; -F s "
		       "allows it)";
	if (!fault) {
		*bound = stamp.time;
		return NULL;
	}
	if (fault != &time_not_a_time)
		return fault->problem;
	const char *const problem = parse_span(trimmed, zone, now, bound);
	const struct span interval = bare_interval(trimmed);
	const bool starts_with_digit = interval.len > 0 && is_digit(interval.ptr[0]);
	if (!problem || strchr(text, '@') || (starts_with_digit && is_letter(span_end(interval)[-1])))
		return problem;
	return "is neither a time such as 2026-06-01T10:00, 10:30 or yesterday, nor a span before now such as 90m, "
	       "1d@1d or @1h";
}

bool bound_is_relative(const char *text, const struct zone *zone, instant now)
{
	struct timestamp stamp;
	return timestamp_parse(&(struct time_form){ .zone = zone, .now = now }, span_of(text), &stamp) != NULL;
}

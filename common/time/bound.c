#include "time/bound.h"

#include "time/fields.h"
#include "time/grid.h"

static const char *parse_span(struct span back_text, const char *grid_text, const struct zone *zone, instant now,
                              instant *bound)
{
	struct interval back = { 0 }, step;
	const char *problem = back_text.len == 0 && grid_text ? NULL : interval_parse(back_text, true, &back);
	if (!problem && grid_text)
		problem = interval_parse(span_of(grid_text), false, &step);
	if (problem)
		return problem;
	*bound = interval_add(back, -1, now, zone);
	if (grid_text) {
		struct grid grid;
		(void)grid_init(&grid, step, (struct interval){ 0 }, NULL, zone, now);
		*bound = grid_first(&grid, *bound).start;
	}
	return NULL;
}

/* 2026 and 24 are far more likely a year and hours than moments of 1970, unless the input counts so too. */
static bool is_doubtful_number(const struct timestamp *stamp, const char *format)
{
	const duration large = 1000000000 * SECOND;
	const bool input_is_unix_time = format && (!strchr(format, '%') || strstr(format, "%s"));
	return stamp->unit == UNIT_SECONDS && stamp->time != 0 && stamp->time > -large && stamp->time < large &&
	       !input_is_unix_time;
}

const char *bound_parse(const char *text, const char *format, const struct zone *zone, instant now, instant *bound)
{
	const char *const at = strchr(text, '@');
	if (at)
		return parse_span(span_between(text, at), at + 1, zone, now, bound);
	struct timestamp stamp;
	const struct time_fault *const fault =
	        timestamp_parse(&(struct time_form){ .zone = zone, .now = now }, span_of(text), &stamp);
	if (!fault && is_doubtful_number(&stamp, format))
		return "is too small for a Unix time (write a date such as 2026-01-01 or a span such as 24h; -F s "
		       "allows it)";
	if (!fault) {
		*bound = stamp.time;
		return NULL;
	}
	if (fault != &time_not_a_time)
		return fault->problem;
	const char *const problem = parse_span(span_of(text), NULL, zone, now, bound);
	const bool meant_as_span = is_digit(text[0]) && is_letter(text[strlen(text) - 1]);
	if (!problem || meant_as_span)
		return problem;
	return "is neither a time such as 2026-06-01T10:00 nor a span before now such as 90m, 1d@1d or @1h";
}

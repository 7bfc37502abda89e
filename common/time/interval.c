#include "time/interval.h"

#include "time/fields.h"
#include "time/period.h"

/* Ten thousand years, which hold every time that can be read. */
#define MOST_MONTHS 120000
#define MOST_LENGTH (3652425 * DAY)

static const struct unit {
	const char *name;
	const char *long_names; /* in any case, and also with an s */
	char letter;            /* of ISO 8601, where it comes after the T if the unit is below a day */
	int months;
	int64_t nanos;
} units[] = {
	{ "y", "year yr", 'Y', 12, 0 },
	{ "mo", "month mon", 'M', 1, 0 },
	{ "w", "week wk", 'W', 0, 7 * DAY },
	{ "d", "day", 'D', 0, DAY },
	{ "h", "hour hr", 'H', 0, 3600 * SECOND },
	{ "m", "minute min", 'M', 0, 60 * SECOND },
	{ "s", "second sec", 'S', 0, SECOND },
	{ "ms", "millisecond msec", 0, 0, 1000000 },
	{ "us", "microsecond usec", 0, 0, 1000 },
	{ "ns", "nanosecond nsec", 0, 0, 1 },
};

static const struct {
	const char *word, *meaning;
} words[] = {
	{ "second", "1s" }, { "minute", "1m" }, { "hour", "1h" },     { "day", "1d" },
	{ "week", "1w" },   { "month", "1mo" }, { "quarter", "3mo" }, { "year", "1y" },
};

static const char not_an_interval[] = "is not an interval such as 30s, 5m, 1h30m, 1d, 3mo, PT5M or week";
static const char too_long[] = "is longer than 10,000 years";

static bool is_letter_of(const struct unit *unit, struct span name)
{
	return name.len == 1 && unit->letter != 0 && name.ptr[0] == unit->letter;
}

static bool is_name_of(const struct unit *unit, struct span name)
{
	if (span_equal(name, span_of(unit->name)) || is_letter_of(unit, name))
		return true;
	if (name.len > 0 && lower_case(name.ptr[name.len - 1]) == 's')
		name.len--;
	struct span rest = span_of(unit->long_names), long_name;
	while (span_split(&rest, ' ', &long_name))
		if (span_equal_folded(name, long_name))
			return true;
	return false;
}

/* Finds the unit among those from *next on, so that units come largest first, and each once. */
static const struct unit *consume_unit(struct cursor *cursor, bool iso, bool after_t, size_t *next)
{
	const struct span name = iso ? (struct span){ cursor->at, cursor->at < cursor->end } : consume_letters(cursor);
	cursor->at = span_end(name);
	while (*next < COUNT_OF(units)) {
		const struct unit *const unit = &units[(*next)++];
		const bool below_day = unit->months == 0 && unit->nanos < DAY;
		if (iso ? is_letter_of(unit, name) && below_day == after_t : is_name_of(unit, name))
			return unit;
	}
	return NULL;
}

static const char *add_amount(struct interval *interval, int128 amount, uint32_t billionths, const struct unit *unit)
{
	if (amount > (unit->months ? MOST_MONTHS : MOST_LENGTH / unit->nanos))
		return too_long;
	if (billionths != 0 && unit->months != 0)
		return "has a fraction of a month or year";
	interval->months += (int64_t)amount * unit->months;
	interval->length += amount * unit->nanos + (duration)billionths * unit->nanos / SECOND;
	interval->days += (int64_t)(amount * (unit->nanos / DAY));
	return interval->months > MOST_MONTHS || interval->length > MOST_LENGTH ? too_long : NULL;
}

static const char *parse_parts(struct span text, struct interval *interval)
{
	struct cursor cursor = cursor_over(text);
	const bool iso = consume_byte(&cursor, 'P');
	bool after_t = false;
	size_t next_unit = 0;
	do {
		after_t = after_t || (iso && consume_byte(&cursor, 'T'));
		const struct span digits = consume_digits(&cursor);
		if (digits.len == 0)
			return not_an_interval;
		struct time_fields fraction = { .nanos = 0 };
		const bool has_point = consume_byte(&cursor, '.') || consume_byte(&cursor, ',');
		if (has_point && !consume_fraction(&cursor, FRACTION_DIGITS, &fraction))
			return not_an_interval;
		if (!iso)
			consume_spaces(&cursor);
		if (!iso && cursor_at_end(&cursor))
			return "needs a unit, as in 30s, 5m or 1h";
		if (!iso && peek(&cursor, 0) == 'M' && !is_letter(peek(&cursor, 1)))
			return "could mean minutes or months: write m or mo, as in 1m or 1mo";
		const struct unit *const unit = consume_unit(&cursor, iso, after_t, &next_unit);
		if (!unit)
			return not_an_interval;
		if (has_point && !iso)
			return "has a fraction: use a smaller unit, as in 1h30m or 500ms";
		const char *const problem =
		        add_amount(interval, digits_value_up_to(digits, MOST_LENGTH), fraction.nanos, unit);
		if (problem)
			return problem;
		if (!iso)
			consume_spaces(&cursor);
	} while (cursor.at < cursor.end);
	return NULL;
}

const char *interval_parse(struct span text, bool zero_allowed, struct interval *interval)
{
	text = span_trim(text);
	struct interval parsed = { .from_monday = span_equal(text, SPAN("week")) };
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (span_equal(text, span_of(words[i].word)))
			text = span_of(words[i].meaning);
	if (span_starts(text, SPAN("-")))
		return "must not be negative";
	const char *const problem = zero_allowed && span_equal(text, SPAN("0")) ? NULL : parse_parts(text, &parsed);
	if (problem)
		return problem;
	if (parsed.months != 0 && parsed.length != 0)
		return "mixes months or years with other units";
	if (!zero_allowed && !interval_is_set(parsed))
		return "must be longer than zero";
	*interval = parsed;
	return NULL;
}

size_t interval_write(struct interval interval, char to[INTERVAL_TEXT_MAX])
{
	char *end = interval_is_set(interval) ? to : stpcpy(to, "0s");
	int128 rest = interval.months != 0 ? interval.months : interval.length;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		const int64_t size = interval.months != 0 ? units[i].months : units[i].nanos;
		/* 30d is plainer than 4w2d, and 18mo than 1y6mo. */
		if (size == 0 || rest < size || size == 7 * DAY || (units[i].months != 0 && rest % size != 0))
			continue;
		end = stpcpy(put_integer(end, (int64_t)(rest / size), 1, '0'), units[i].name);
		rest %= size;
	}
	return (size_t)(end - to);
}

instant interval_add(struct interval interval, int direction, instant from, const struct zone *zone)
{
	if (from <= NO_TIME || from >= END_OF_TIME)
		return from;
	if (interval.months != 0 || interval.days != 0) {
		const instant clock = calendar_add_months(zone_clock(zone, from), interval.months * direction) +
		                      interval.days * direction * DAY;
		from = clock - zone_find_local(zone, whole_seconds(clock)).period->offset * SECOND;
	}
	return from + (interval.length - interval.days * DAY) * direction;
}

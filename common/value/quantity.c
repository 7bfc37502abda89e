#include "value/quantity.h"

#include "value/arithmetic.h"
#include "value/digits.h"

enum { MINUTE_SECONDS = 60, HOUR_SECONDS = 3600, DAY_SECONDS = 86400, WEEK_SECONDS = 7 * DAY_SECONDS };

#define UNIT(name, digits, scale) \
	{ \
		name, sizeof(name) - 1, digits, scale \
	}

/* The most common first. Months and years have no fixed length, and so are not here. */
static const struct time_unit {
	char name[12];
	size_t len;
	int32_t digits, scale; /* its seconds */
} time_units[] = {
	UNIT("ms", 1, 3),
	UNIT("s", 1, 0),
	UNIT("\xc2\xb5s", 1, 6), /* the micro sign */
	UNIT("\xce\xbcs", 1, 6), /* Greek mu */
	UNIT("us", 1, 6),
	UNIT("ns", 1, 9),
	UNIT("m", MINUTE_SECONDS, 0),
	UNIT("h", HOUR_SECONDS, 0),
	UNIT("d", DAY_SECONDS, 0),
	UNIT("w", WEEK_SECONDS, 0),
	UNIT("hr", HOUR_SECONDS, 0),
	UNIT("nsec", 1, 9),
	UNIT("usec", 1, 6),
	UNIT("msec", 1, 3),
	UNIT("sec", 1, 0),
	UNIT("min", MINUTE_SECONDS, 0),
	UNIT("nanosecond", 1, 9),
	UNIT("microsecond", 1, 6),
	UNIT("millisecond", 1, 3),
	UNIT("second", 1, 0),
	UNIT("minute", MINUTE_SECONDS, 0),
	UNIT("hour", HOUR_SECONDS, 0),
	UNIT("day", DAY_SECONDS, 0),
	UNIT("week", WEEK_SECONDS, 0),
};

/* NULL if it is no unit of time. A word may be plural, and in any letter case; a symbol may not, as M is mega. */
static struct number seconds_in(struct span unit)
{
	const bool is_word = unit.len > 2 && is_letter(unit.ptr[0]);
	if (is_word && lower_case(unit.ptr[unit.len - 1]) == 's')
		unit.len--;
	for (const struct time_unit *known = time_units; known < time_units + COUNT_OF(time_units); known++) {
		if (known->len != unit.len)
			continue;
		size_t same = 0;
		while (same < unit.len && known->name[same] == (is_word ? lower_case(unit.ptr[same]) : unit.ptr[same]))
			same++;
		if (same == unit.len)
			return number_small(known->digits, known->scale);
	}
	return NULL_NUMBER;
}

/* NULL if it is no unit of size. As in du(1), K and KiB are 1024, and kB and KB are 1000. So is k. */
static struct number bytes_in(struct span unit)
{
	static const char prefixes[] = "KMGTPE";
	if (span_equal(unit, SPAN("B")))
		return number_small(1, 0);
	if (unit.len == 0)
		return NULL_NUMBER;
	const bool is_kilo = unit.ptr[0] == 'k';
	const char *const prefix = is_kilo ? prefixes : memchr(prefixes, unit.ptr[0], sizeof prefixes - 1);
	if (!prefix)
		return NULL_NUMBER;
	const int32_t power = (int32_t)(prefix - prefixes) + 1;
	const struct span rest = span_after(unit, 1);
	if (span_equal(rest, SPAN("B")) || (is_kilo && rest.len == 0))
		return number_small(1, -3 * power);
	if (rest.len == 0 || span_equal(rest, SPAN("i")) || span_equal(rest, SPAN("iB")))
		return number_small(INT64_C(1) << 10 * power, 0);
	return NULL_NUMBER;
}

/* Adds the parts that follow a first one, as in 1h30m or `1 day, 2 hours`. NULL unless they are all of the rest. */
static struct number add_later_parts(struct number seconds, bool negative, struct cursor rest, enum decimal_mark mark,
                                     struct arena *arena)
{
	while (!cursor_at_end(&rest)) {
		struct amount part;
		consume_prefix(&rest, SPAN(", "));
		consume_spaces(&rest);
		if (!is_digit(peek(&rest, 0)) || !consume_amount(&rest, mark, &part))
			return NULL_NUMBER;
		part.negative = negative;
		seconds = number_add(seconds, number_multiply(amount_value(&part, arena), seconds_in(part.unit), arena),
		                     arena);
	}
	return seconds;
}

static struct quantity quantity_of(enum quantity_kind kind, struct number value)
{
	return (struct quantity){ value.kind == NUMBER_NULL ? QUANTITY_NONE : kind, value, EMPTY_SPAN, EMPTY_SPAN };
}

/* An amount that is all of the text, and no duration. */
static struct quantity of_amount(const struct amount *amount, enum decimal_mark mark, struct arena *arena)
{
	if (amount->unit.len > UNIT_BYTES_MAX || (amount_is_bare(amount) && mark == DECIMAL_UNSTATED))
		return quantity_of(QUANTITY_NONE, NULL_NUMBER);
	const struct number value = amount_value(amount, arena);
	if (amount_is_bare(amount))
		return quantity_of(QUANTITY_NUMBER, value);
	const struct number bytes = bytes_in(amount->unit);
	if (amount->currency.len == 0 && bytes.kind != NUMBER_NULL)
		return quantity_of(QUANTITY_SIZE, number_multiply(value, bytes, arena));
	struct quantity quantity = quantity_of(QUANTITY_OTHER, value);
	quantity.currency = amount->currency;
	quantity.unit = amount->unit;
	return quantity;
}

static NEVER_INLINE struct quantity parse_any(struct span text, enum decimal_mark mark, struct arena *arena)
{
	struct cursor rest = cursor_over(text);
	struct amount amount;
	const bool starts_with_amount = consume_amount(&rest, mark, &amount);
	const struct number seconds =
	        starts_with_amount && amount.currency.len == 0 ? seconds_in(amount.unit) : NULL_NUMBER;
	if (seconds.kind != NUMBER_NULL) {
		const struct number first = number_multiply(amount_value(&amount, arena), seconds, arena);
		return quantity_of(QUANTITY_DURATION, add_later_parts(first, amount.negative, rest, mark, arena));
	}
	const bool is_whole = starts_with_amount && cursor_at_end(&rest);
	const bool may_be_negative = text.len > 0 && (text.ptr[0] == '(' || starts_with_amount);
	if (is_whole || (may_be_negative && amount_scan(text, mark, &amount))) {
		const struct quantity quantity = of_amount(&amount, mark, arena);
		if (quantity.kind != QUANTITY_NONE)
			return quantity;
	}
	struct number plain;
	(void)number_parse(text, LIMITS_OF_SUMS, arena, &plain);
	return quantity_of(QUANTITY_NUMBER, plain);
}

/* The usual duration in a log is a few digits, with or without a point, and one unit. NULL for anything else. */
static struct number simple_duration(struct span text, struct arena *arena)
{
	struct cursor cursor = cursor_over(text);
	const struct span whole = consume_digits(&cursor);
	const bool has_point = consume_byte(&cursor, '.');
	const struct span fraction = consume_digits(&cursor);
	if (whole.len == 0 || (has_point && fraction.len == 0) || whole.len + fraction.len >= SMALL_DIGITS)
		return NULL_NUMBER;
	const uint64_t digits = digits_append(digits_append(0, whole), fraction);
	const struct number unit = seconds_in(cursor_rest(&cursor));
	if (unit.kind == NUMBER_NULL)
		return unit;
	return number_wide((int128)digits * unit.digits, (int32_t)fraction.len + unit.scale, arena);
}

struct quantity quantity_parse(struct span text, enum decimal_mark mark, struct arena *arena)
{
	const struct number seconds = mark == DECIMAL_COMMA ? NULL_NUMBER : simple_duration(text, arena);
	return seconds.kind != NUMBER_NULL ? quantity_of(QUANTITY_DURATION, seconds) : parse_any(text, mark, arena);
}

/* [days-]h:mm:ss[.fraction], as ps(1) and time(1) write it. With one colon it could be either h:mm or m:ss. */
static struct number clock_seconds(struct cursor cursor, struct arena *arena)
{
	int days = 0, hours, minutes;
	if (!consume_int(&cursor, 1, 9, &hours))
		return NULL_NUMBER;
	if (consume_byte(&cursor, '-')) {
		days = hours;
		if (!consume_int(&cursor, 1, 2, &hours))
			return NULL_NUMBER;
	}
	struct amount seconds;
	const bool fits =
	        consume_byte(&cursor, ':') && consume_int(&cursor, 2, 2, &minutes) && consume_byte(&cursor, ':') &&
	        digits_ahead(&cursor) == 2 &&
	        amount_scan(cursor_rest(&cursor), peek(&cursor, 2) == ',' ? DECIMAL_COMMA : DECIMAL_POINT, &seconds) &&
	        amount_is_bare(&seconds) && !seconds.has_sign && !seconds.is_grouped;
	if (!fits)
		return NULL_NUMBER;
	const int64_t whole =
	        (int64_t)days * DAY_SECONDS + (int64_t)hours * HOUR_SECONDS + (int64_t)minutes * MINUTE_SECONDS;
	return number_add(number_small(whole, 0), amount_value(&seconds, arena), arena);
}

/* What follows the P of ISO 8601. Before the T an M is months, which have no fixed length. */
static struct number iso_seconds(struct cursor cursor, struct arena *arena)
{
	struct number seconds = cursor_at_end(&cursor) ? NULL_NUMBER : number_small(0, 0);
	bool in_time = false;
	while (!cursor_at_end(&cursor)) {
		in_time |= consume_byte(&cursor, 'T');
		struct amount part;
		if (!consume_amount(&cursor, DECIMAL_POINT, &part) || part.unit.len == 0 || part.is_grouped)
			return NULL_NUMBER;
		cursor.at = part.unit.ptr + 1;
		const char symbol = lower_case(part.unit.ptr[0]);
		if (!strchr(in_time ? "hms" : "wd", symbol))
			return NULL_NUMBER;
		const struct number unit = seconds_in((struct span){ &symbol, 1 });
		seconds = number_add(seconds, number_multiply(amount_value(&part, arena), unit, arena), arena);
	}
	return seconds;
}

/* As in 1,250 ms. */
static bool has_ambiguous_comma(struct span text)
{
	struct amount amount;
	return memchr(text.ptr, ',', text.len) && number_style_of(text, &amount) == STYLE_AMBIGUOUS;
}

struct number duration_seconds(struct span text, enum decimal_mark mark, struct arena *arena)
{
	const struct number simple = mark == DECIMAL_COMMA ? NULL_NUMBER : simple_duration(text, arena);
	if (LIKELY(simple.kind != NUMBER_NULL))
		return simple;
	const struct quantity quantity = parse_any(text, mark, arena);
	if (quantity.kind == QUANTITY_DURATION || quantity.kind == QUANTITY_NUMBER)
		return mark == DECIMAL_UNSTATED && has_ambiguous_comma(text) ? NULL_NUMBER : quantity.value;
	struct cursor cursor = cursor_over(text);
	const bool negative = consume_byte(&cursor, '-');
	const struct number seconds =
	        consume_byte(&cursor, 'P') ? iso_seconds(cursor, arena) : clock_seconds(cursor, arena);
	return negative ? number_negate(seconds, arena) : seconds;
}

#include "value/amount.h"

#include "base/mask.h"
#include "value/digits.h"
#include "value/numeral.h"

/* Characters beyond ASCII, in UTF-8. */
#define NO_BREAK_SPACE "\xc2\xa0"
#define THIN_SPACE "\xe2\x80\x89"
#define NARROW_NO_BREAK_SPACE "\xe2\x80\xaf"
#define APOSTROPHE "\xe2\x80\x99"
#define MINUS "\xe2\x88\x92"
#define EN_DASH "\xe2\x80\x93"
#define EURO "\xe2\x82\xac"
#define RUPEE "\xe2\x82\xb9"
#define ROUBLE "\xe2\x82\xbd"
#define WON "\xe2\x82\xa9"
#define POUND "\xc2\xa3"
#define YEN "\xc2\xa5"

/* A lone \xa0 or \xa3 is the no-break space or the pound of Latin-1. */
static const char *const spaces[] = { " ", NO_BREAK_SPACE, THIN_SPACE, NARROW_NO_BREAK_SPACE, "\xa0", NULL };
static const char *const apostrophes[] = { "'", APOSTROPHE, NULL };
static const char *const minuses[] = { "-", MINUS, EN_DASH, NULL };
static const char *const currencies[] = { "$", "US$",  "R$",  EURO,  RUPEE, ROUBLE, WON,   POUND,
	                                  YEN, "\xa3", "USD", "EUR", "GBP", "CHF",  "JPY", NULL };

static bool consume_any(struct cursor *cursor, const char *const *choices)
{
	const char first = peek(cursor, 0);
	for (; *choices; choices++)
		if (first == **choices && consume_prefix(cursor, span_of(*choices)))
			return true;
	return false;
}

static char mark_byte(enum decimal_mark mark)
{
	return mark == DECIMAL_COMMA ? ',' : '.';
}

/* The separator that is next, or an empty span. */
static struct span consume_group_separator(struct cursor *cursor, enum decimal_mark mark)
{
	const char *const start = cursor->at;
	if (!consume_byte(cursor, mark == DECIMAL_COMMA ? '.' : ',') && !consume_any(cursor, apostrophes))
		consume_any(cursor, spaces);
	return span_between(start, cursor->at);
}

/* The groups that follow a first one, all with one separator. The last has three digits. */
static bool consume_groups(struct cursor *cursor, enum decimal_mark mark)
{
	struct cursor ahead = *cursor;
	const struct span separator = consume_group_separator(&ahead, mark);
	if (separator.len == 0)
		return false;
	const char *const start = cursor->at;
	do {
		const size_t len = consume_digits(&ahead).len;
		const bool is_indian = len == 2 && separator.ptr[0] == ','; /* 12,34,567 */
		if (len == 3)
			*cursor = ahead;
		else if (!is_indian)
			break;
	} while (consume_prefix(&ahead, separator));
	return cursor->at != start;
}

static bool consume_magnitude(struct cursor *cursor, enum decimal_mark mark, struct amount *amount)
{
	const struct span whole = consume_digits(cursor);
	const char next = peek(cursor, 0);
	const bool may_be_grouped = whole.len >= 1 && whole.len <= 3 && whole.ptr[0] != '0';
	amount->is_grouped =
	        may_be_grouped && next != mark_byte(mark) && !is_letter(next) && consume_groups(cursor, mark);
	amount->mark = NULL;
	if (peek(cursor, 0) == mark_byte(mark) && is_digit(peek(cursor, 1))) {
		amount->mark = cursor->at++;
		consume_digits(cursor);
	} else if (whole.len == 0) {
		return false;
	}
	if (lower_case(peek(cursor, 0)) == 'e')
		consume_exponent(cursor);
	amount->digits = span_between(whole.ptr, cursor->at);
	return true;
}

static void consume_sign(struct cursor *cursor, struct amount *amount)
{
	if (amount->has_sign)
		return;
	amount->negative = consume_any(cursor, minuses);
	amount->has_sign = amount->negative || consume_byte(cursor, '+');
}

/* The sign may stand on either side of the currency. */
static void consume_sign_and_currency(struct cursor *cursor, struct amount *amount)
{
	consume_sign(cursor, amount);
	const char *const start = cursor->at;
	if (!consume_any(cursor, currencies))
		return;
	amount->currency = span_between(start, cursor->at);
	consume_any(cursor, spaces);
	consume_sign(cursor, amount);
}

/* Bytes beyond ASCII stand for degrees, micro and currencies. */
static bool starts_unit(char c)
{
	return is_letter(c) || c == '%' || c == '$' || (unsigned char)c >= 0x80;
}

static struct span consume_unit(struct cursor *cursor)
{
	struct cursor ahead = *cursor;
	if (!is_letter(peek(&ahead, 0)) && !cursor_at_end(&ahead))
		consume_any(&ahead, spaces);
	const char *const start = ahead.at;
	if (!starts_unit(peek(&ahead, 0)) || (peek(&ahead, 0) == *MINUS && consume_any(&ahead, minuses)))
		return EMPTY_SPAN;
	while (starts_unit(peek(&ahead, 0)) || peek(&ahead, 0) == '/')
		ahead.at++;
	*cursor = ahead;
	return span_between(start, ahead.at);
}

/* Whether the digits go on after a mark that was not understood. */
static bool stops_short(const struct cursor *cursor)
{
	return (peek(cursor, 0) == ',' || peek(cursor, 0) == '.') && is_digit(peek(cursor, 1));
}

bool consume_amount(struct cursor *cursor, enum decimal_mark mark, struct amount *amount)
{
	struct cursor ahead = *cursor;
	*amount = (struct amount){ .currency = EMPTY_SPAN };
	if (!is_digit(peek(&ahead, 0)))
		consume_sign_and_currency(&ahead, amount);
	if (!consume_magnitude(&ahead, mark, amount) || stops_short(&ahead))
		return mark == DECIMAL_UNSTATED && consume_amount(cursor, DECIMAL_COMMA, amount);
	amount->unit = consume_unit(&ahead);
	*cursor = ahead;
	return true;
}

bool amount_scan(struct span text, enum decimal_mark mark, struct amount *amount)
{
	const bool in_parentheses = text.len > 2 && text.ptr[0] == '(' && text.ptr[text.len - 1] == ')';
	struct cursor cursor =
	        cursor_over(in_parentheses ? span_trim((struct span){ text.ptr + 1, text.len - 2 }) : text);
	if (!consume_amount(&cursor, mark, amount))
		return false;
	if (!amount->has_sign && amount->unit.len == 0 && !cursor_at_end(&cursor))
		amount->has_sign = amount->negative = consume_any(&cursor, minuses);
	amount->negative |= in_parentheses;
	return cursor_at_end(&cursor) && !(in_parentheses && amount->has_sign);
}

struct span amount_plain_text(const struct amount *amount, struct arena *arena)
{
	char *const start = arena_alloc(arena, amount->digits.len + 1);
	char *to = start;
	if (amount->negative)
		*to++ = '-';
	for (const char *at = amount->digits.ptr; at < span_end(amount->digits); at++) {
		if (at == amount->mark)
			*to++ = '.';
		else if (is_digit(*at) || is_sign(*at) || lower_case(*at) == 'e')
			*to++ = *at;
	}
	return span_between(start, to);
}

struct number amount_value(const struct amount *amount, struct arena *arena)
{
	const bool is_plain = !amount->negative && !amount->is_grouped && (!amount->mark || *amount->mark == '.');
	struct number value;
	(void)number_parse(is_plain ? amount->digits : amount_plain_text(amount, arena), LIMITS_OF_INPUT, arena,
	                   &value);
	return value;
}

static bool starts_with_address(struct span text)
{
	struct cursor cursor = cursor_over(text);
	for (int part = 0; part < 4; part++) {
		int value;
		if ((part > 0 && !consume_byte(&cursor, '.')) || !consume_int(&cursor, 1, 3, &value) || value > 255)
			return false;
	}
	return !is_digit(peek(&cursor, 0));
}

enum number_style number_style_of(struct span text, struct amount *amount)
{
	struct amount with_comma;
	const bool point_reads = amount_scan(text, DECIMAL_POINT, amount);
	const bool comma_reads = amount_scan(text, DECIMAL_COMMA, &with_comma) && !starts_with_address(text);
	if (point_reads && comma_reads)
		return amount->mark || with_comma.mark ? STYLE_AMBIGUOUS : STYLE_INTEGER;
	if (point_reads)
		return STYLE_POINT;
	*amount = with_comma;
	return comma_reads ? STYLE_COMMA : STYLE_NONE;
}

static NEVER_INLINE struct span respell_any(struct span cell, enum decimal_mark mark, struct arena *arena)
{
	struct amount amount;
	if (amount_scan(span_trim(cell), mark, &amount) && amount_is_bare(&amount))
		return amount_plain_text(&amount, arena);
	return (struct span){ 0 };
}

/* Most cells are a few digits, with at most a minus before them and a decimal mark among them. */
struct span number_respell(struct span cell, enum decimal_mark mark, struct arena *arena)
{
	enum { SHORT = 16 };
	if (UNLIKELY(cell.len == 0 || cell.len > SHORT || !is_digit(cell.ptr[cell.len - 1])))
		return respell_any(cell, mark, arena);
	const uint64_t after_sign = ((UINT64_C(1) << cell.len) - 1) ^ (cell.ptr[0] == '-');
	const uint64_t others = after_sign & ~mask16_between(cell.ptr, '0', '9');
	if (others == 0)
		return cell;
	const size_t at = first_bit(others);
	if (UNLIKELY(others >> at != 1 || cell.ptr[at] != mark_byte(mark)))
		return respell_any(cell, mark, arena);
	char *const copy = memcpy(arena_alloc(arena, SHORT), cell.ptr, SHORT);
	copy[at] = '.';
	return (struct span){ copy, cell.len };
}

#include "value/number_format.h"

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
static const char *const group_marks[] = { ",", ".", "'", APOSTROPHE, NULL };
static const char *const signs[] = { "-", "+", MINUS, EN_DASH, NULL };
static const char *const currencies[] = { "$", "US$",  "R$",  EURO,  RUPEE, ROUBLE, WON,   POUND,
	                                  YEN, "\xa3", "USD", "EUR", "GBP", "CHF",  "JPY", NULL };

/* Returns the choice that it consumed, or NULL. */
static const char *consume_any(struct cursor *cursor, const char *const *choices)
{
	for (; *choices; choices++)
		if (peek(cursor, 0) == **choices && consume_prefix(cursor, span_of(*choices)))
			return *choices;
	return NULL;
}

/* Consumes the groups of three digits that follow a first one, and returns the mark before each; or NULL. */
static const char *consume_groups(struct cursor *cursor)
{
	const char *mark = NULL;
	for (struct cursor after = *cursor;;) {
		const char *next = consume_any(&after, group_marks);
		if (!next)
			next = consume_any(&after, spaces);
		if (!next || (mark && next != mark))
			return mark;
		const size_t len = consume_digits(&after).len;
		const bool indian = len == 2 && *next == ','; /* 12,34,567 */
		if (len == 3) {
			mark = next;
			*cursor = after;
		} else if (!indian) {
			return mark;
		}
	}
}

/* Consumes digits, grouped or not, and a fraction after a point or comma. */
static bool consume_amount(struct cursor *cursor)
{
	const size_t whole = consume_digits(cursor).len;
	const char *const group_mark = whole >= 1 && whole <= 3 ? consume_groups(cursor) : NULL;
	struct cursor after = *cursor;
	const bool marked = consume_byte(&after, '.') || consume_byte(&after, ',');
	if (marked && !(group_mark && *group_mark == *cursor->at) && consume_digits(&after).len > 0)
		*cursor = after;
	else if (whole == 0)
		return false;
	consume_exponent(cursor);
	return true;
}

/* 192.168.100.200 has the shape of a number with points between its groups. */
static bool starts_with_address(struct span text)
{
	struct cursor cursor = cursor_over(text);
	for (int part = 0; part < 4; part++) {
		if (part > 0 && !consume_byte(&cursor, '.'))
			return false;
		const struct span digits = consume_digits(&cursor);
		if (digits.len == 0 || digits.len > 3 || (digits.len == 3 && memcmp(digits.ptr, "255", 3) > 0))
			return false;
	}
	return true;
}

/* One short word, where bytes beyond ASCII stand for degrees, micro and currencies. */
static bool is_unit(struct span text)
{
	enum { LONGEST_UNIT = 8 };
	if (text.len == 0 || text.len > LONGEST_UNIT || text.ptr[0] == '/')
		return false;
	for (size_t i = 0; i < text.len; i++) {
		const char c = text.ptr[i];
		if (!is_letter(c) && c != '%' && c != '$' && c != '/' && (unsigned char)c < 0x80)
			return false;
	}
	return true;
}

enum number_format number_format_of(struct span text)
{
	struct numeral numeral;
	if (numeral_scan(text, &numeral))
		return FORMAT_PLAIN;
	if (starts_with_address(text))
		return FORMAT_NONE;
	if (text.len > 2 && text.ptr[0] == '(' && text.ptr[text.len - 1] == ')')
		text = span_trim((struct span){ text.ptr + 1, text.len - 2 });
	struct cursor cursor = cursor_over(text);
	const bool sign_first = consume_any(&cursor, signs), currency = consume_any(&cursor, currencies);
	if (currency)
		consume_any(&cursor, spaces);
	const bool has_sign = sign_first || consume_any(&cursor, signs);
	if (!consume_amount(&cursor))
		return FORMAT_NONE;
	const struct span suffix = cursor_rest(&cursor);
	const bool minus_last = !has_sign && (span_equal(suffix, SPAN("-")) || span_equal(suffix, SPAN(MINUS)));
	if (suffix.len == 0 || minus_last)
		return currency ? FORMAT_UNIT : FORMAT_FOREIGN;
	consume_any(&cursor, spaces);
	return is_unit(cursor_rest(&cursor)) ? FORMAT_UNIT : FORMAT_NONE;
}

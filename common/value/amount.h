/* Numbers as people write them: with a decimal comma, groups of thousands, a currency or a unit.
 * One scanner both tells how a number is written and reads it. The text need not be padded. */
#pragma once

#include "base/cursor.h"
#include "value/number.h"

/* With a point or a comma for decimals, the other of the two, a space or an apostrophe may group thousands. */
enum decimal_mark { DECIMAL_UNSTATED, DECIMAL_POINT, DECIMAL_COMMA };

/* Its spans point into the text that was scanned. */
struct amount {
	struct span currency; /* before the digits; may be empty */
	struct span digits;   /* from the first digit to the end of the exponent, marks included */
	struct span unit;     /* after the digits; may be empty */
	const char *mark;     /* the decimal mark among the digits, or NULL */
	bool is_grouped, has_sign, negative;
};

/* A sign, a currency, digits and a unit, of which only the digits must be there. DECIMAL_UNSTATED tries a point, and
 * then a comma. */
bool consume_amount(struct cursor *cursor, enum decimal_mark mark, struct amount *amount);

/* The same for all of a text with no spaces around it. `12-` and `(12)` are negative. */
bool amount_scan(struct span text, enum decimal_mark mark, struct amount *amount);

static inline bool amount_is_bare(const struct amount *amount)
{
	return amount->currency.len == 0 && amount->unit.len == 0;
}

/* The sign and digits, with a point and no grouping, in padded memory. Zeros at either end stay. */
struct span amount_plain_text(const struct amount *amount, struct arena *arena);
struct number amount_value(const struct amount *amount, struct arena *arena); /* NULL past LIMITS_OF_INPUT */

/* Which decimal marks read a text as an amount. */
enum number_style {
	STYLE_NONE,      /* also an IPv4 address, which has the shape of a number in groups */
	STYLE_INTEGER,   /* 950  1 234  (12) */
	STYLE_POINT,     /* 21.5  0.250  1,234.5 */
	STYLE_COMMA,     /* 12,5  1.299,99  1.250.000 */
	STYLE_AMBIGUOUS, /* 1.250  1,250 */
};

/* Unless it returns STYLE_NONE, *amount is one of the readings. */
enum number_style number_style_of(struct span text, struct amount *amount);

/* A padded cell that is a bare amount under the mark, as amount_plain_text. No pointer for any other cell. */
struct span number_respell(struct span cell, enum decimal_mark mark, struct arena *arena);

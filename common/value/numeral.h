/* Private: the parts of a number as it is written, before any limit applies. */
#pragma once

#include "base/span.h"

struct numeral {
	struct span whole, fraction; /* the digits before and after the point */
	int32_t exponent;            /* a huge one is cut short, but stays past the limit */
	bool negative, infinite;
};

bool numeral_scan(struct span text, struct numeral *numeral); /* all of the text, which has no spaces around it */

/* These cut what they find off the front of *rest. */
static inline struct span take_digits(struct span *rest)
{
	size_t len = 0;
	while (len < rest->len && is_digit(rest->ptr[len]))
		len++;
	const struct span digits = { rest->ptr, len };
	*rest = span_after(*rest, len);
	return digits;
}

static inline bool consume_byte(struct span *rest, char byte)
{
	const bool found = rest->len > 0 && rest->ptr[0] == byte;
	*rest = span_after(*rest, found);
	return found;
}

int32_t take_exponent(struct span *rest); /* 0 if there is none */

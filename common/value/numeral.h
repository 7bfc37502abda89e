/* Private: the parts of a number as it is written, before any limit applies. */
#pragma once

#include "base/cursor.h"

struct numeral {
	struct span whole, fraction; /* the digits before and after the point */
	int32_t exponent;            /* a huge one is cut short, but stays past the limit */
	bool negative, infinite;
};

bool numeral_scan(struct span text, struct numeral *numeral); /* all of the text, which has no spaces around it */

int32_t consume_exponent(struct cursor *cursor); /* 0 if there is none */

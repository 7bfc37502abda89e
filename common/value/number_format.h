/* Private: telling text that a person would take for a number from other text. */
#pragma once

#include "base/span.h"

enum number_format {
	FORMAT_NONE,
	FORMAT_PLAIN,   /* a number, though maybe past the limits */
	FORMAT_FOREIGN, /* 1,5  1 234  1.234,5  1'234  (12)  12- */
	FORMAT_UNIT,    /* 5ms  12%  $1,234.50  5 EUR */
};

enum number_format number_format_of(struct span text); /* which has no spaces around it */

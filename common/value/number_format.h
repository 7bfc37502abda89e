/* Private: telling text that a person would take for a number from other text. */
#pragma once

#include "base/span.h"

enum dress {
	DRESS_NONE,
	DRESS_PLAIN,   /* a number, though maybe past the limits */
	DRESS_FOREIGN, /* 1,5  1 234  1.234,5  1'234  (12)  12- */
	DRESS_UNIT,    /* 5ms  12%  $1,234.50  5 EUR */
};

enum dress dress_of(struct span text); /* which has no spaces around it */

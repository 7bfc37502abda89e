/* What a number with a unit is worth: durations, sizes, and any other unit or currency.
 * The text has no spaces around it, and need not be padded. */
#pragma once

#include "value/amount.h"

enum { UNIT_BYTES_MAX = 8 }; /* a longer word after a number is prose, unless it names a duration */

struct quantity {
	enum quantity_kind {
		QUANTITY_NONE,
		QUANTITY_NUMBER,   /* 1.5; and 1,5 under DECIMAL_COMMA */
		QUANTITY_DURATION, /* 95ms  1m30s  2 hours; in seconds */
		QUANTITY_SIZE,     /* 9K  1.5MiB  20 kB; in bytes */
		QUANTITY_OTHER,    /* 9%  $12  5 EUR */
	} kind;
	struct number value;
	struct span currency, unit; /* of QUANTITY_OTHER; one of them may be empty */
};

struct quantity quantity_parse(struct span text, enum decimal_mark mark, struct arena *arena);

/* A duration with units, a bare number of seconds, `1:02:03`, `2-01:02:03` or ISO 8601's `PT1M30S`. Else NULL. */
struct number duration_seconds(struct span text, enum decimal_mark mark, struct arena *arena);

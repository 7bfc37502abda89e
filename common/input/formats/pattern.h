/* --pattern: a template such as '$ip [$time] "$request" $status', which makes a format of its own. */
#pragma once

#include "input/format.h"

enum field_kind {
	FIELD_TEXT,
	FIELD_QUOTED,      /* it ends at a quote that is not escaped */
	FIELD_BEFORE_TIME, /* with nothing between them */
	FIELD_LIST,        /* nginx's lists, in which a space after a comma or around a colon does not end the field */
	FIELD_IN_QUOTES,   /* with another field before the closing quote, which it must not pass */
	FIELD_TIME,
	FIELD_REST, /* the last, with nothing after it */
};

/* Text between fields. A space in it stands for one or more blanks. */
struct literal {
	struct span text;    /* padded */
	uint64_t word, mask; /* of its first 8 bytes */
};

struct pattern_field {
	enum field_kind kind;
	size_t column; /* NO_COLUMN for $_ */
	struct literal after;
	enum { SEQUEL_FIELD, SEQUEL_TIME, SEQUEL_END } sequel; /* what must follow `after` */
	bool may_end_line; /* a last space of `after` may have been trimmed off with an empty message */
};

struct pattern {
	struct format format; /* the first member, so that it leads to the pattern */
	struct literal start;
	struct pattern_field *fields;
	size_t field_count;
	size_t message_column; /* of a last field named message, or NO_COLUMN */
	const char *time_name; /* of the first time, or NULL */
	struct arena memory;
};

/* A template that makes no sense is a usage error. The result lasts until exit. */
const struct pattern *pattern_compile(const char *template);

/* The formats to copy, with and without continuation lines; they lack only the columns. */
extern const struct format pattern_format, pattern_with_message_format;

/* Reading timestamps: the forms that need no telling, and those of -F. */
#pragma once

#include "base/span.h"
#include "time/zone.h"

/* What bare numbers in a column mean. Its first value decides. */
enum time_unit {
	UNIT_BY_SIZE, /* nothing is decided: each number is judged alone */
	UNIT_WRITTEN, /* the first value was no number: numbers count only from 1e9 up, each judged alone */
	UNIT_SPELLED, /* 8, 12 or 14 digits that spell a date */
	UNIT_SECONDS,
	UNIT_MILLISECONDS,
	UNIT_MICROSECONDS,
	UNIT_NANOSECONDS,
};

/* How the times of one column are read. */
struct time_form {
	const char *format;      /* the argument of -F, or NULL */
	const struct zone *zone; /* of times that carry none */
	instant now;             /* places a time that has no year */
	enum time_unit unit;
};

/* NULL, or what is wrong with an argument of -F or --time-out, to follow the quoted text in a message. */
const char *time_format_problem(const char *format);

struct timestamp {
	instant time;
	enum time_unit unit; /* the one that it would give a column as its first value */
	bool date_only;      /* it has no time of day */
	bool off_utc;        /* it carries an offset other than zero */
	bool repeated;       /* a local time that occurs twice; `time` is the earlier */
};

/* What is wrong, to follow the quoted text in a message (`is not a time`), and an option that helps, or NULL. */
struct time_fault {
	const char *problem, *hint;
};

/* Reads all of the text, spaces around it aside. Returns NULL, or a fault that lasts until exit. */
const struct time_fault *timestamp_parse(const struct time_form *form, struct span text, struct timestamp *stamp);

/* Reads the date and time, bare or in [], that a log line starts with. *len is the bytes that they take, or 0
 * if the line does not start with any. A fault comes with a length: it is a time, but not one to accept. */
const struct time_fault *timestamp_parse_start(const struct time_form *form, struct span line, struct timestamp *stamp,
                                               size_t *len);

bool is_time_of_day(struct span text); /* 10:15, 10:15:00.5, 3:15 PM, with any zone: what may follow a date */

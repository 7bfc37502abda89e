/* Parsing timestamps: the built-in forms, and those of -F. */
#pragma once

#include "base/span.h"
#include "time/zone.h"

/* What bare numbers in a column mean. Its first value decides. */
/* --state stores these as numbers. */
enum time_unit {
	UNIT_BY_SIZE, /* not decided: the size of each number gives its unit */
	UNIT_NONE,    /* the first value was no number: the same, but only from 1e9 up */
	UNIT_SPELLED, /* 8, 12 or 14 digits that spell a date */
	UNIT_SECONDS,
	UNIT_MILLISECONDS,
	UNIT_MICROSECONDS,
	UNIT_NANOSECONDS,
};

/* How the times of one column are read. */
struct time_form {
	const char *format;      /* the argument of -F, or NULL */
	const struct zone *zone; /* of times that state none */
	instant now;             /* places a time that has no year */
	enum time_unit unit;
	bool zone_is_known; /* an option or the input says what `zone` is; else it is only the default */

	/* In a log line, these tell the end of the time from the start of the message. A cell may always have both. */
	bool year_after_time; /* Jun  1 10:00:00 2019 */
	bool short_offsets;   /* 10:00:00 -03 */
};

/* Sets year_after_time and short_offsets if all of a log's first records agree. Each text starts with its time. */
void time_form_learn(struct time_form *form, const struct span *starts, size_t count);

/* NULL, or what is wrong with an argument of -F or --time-out, to follow the quoted text in a message. */
const char *time_format_problem(const char *format);

enum time_unit time_unit_named(const char *format); /* UNIT_NONE unless it is s, ms, us or ns */
bool time_format_is_serial(const char *format);     /* a spreadsheet's serial days */

struct timestamp {
	instant time;
	enum time_unit unit;     /* the one that it would give a column as its first value */
	bool date_only;          /* it has no time of day */
	bool month_only;         /* 2026-06 */
	bool off_utc;            /* it states an offset other than zero */
	bool zoneless;           /* it states no zone, and was read in that of the form */
	bool yearless;           /* its year comes from the form's `now` */
	bool repeated;           /* a local time that occurs twice; `time` is the earlier */
	const struct zone *zone; /* the one that it names, or else that of the form */
};

/* What is wrong, to follow the quoted text in a message (`is not a time`), and an option that helps, or NULL. */
struct time_fault {
	const char *problem, *hint;
};

/* Reads all of the text, spaces around it aside. Returns NULL, or a fault that lasts until exit. */
const struct time_fault *timestamp_parse(const struct time_form *form, struct span text, struct timestamp *stamp);

/* Reads the date and time, bare or in [], that the text starts with; a message may follow. *len is the bytes that
 * they take, or 0 if there are none. A fault comes with a length: it is a time, but not one to accept. */
const struct time_fault *timestamp_parse_start(const struct time_form *form, struct span line, struct timestamp *stamp,
                                               size_t *len);

bool is_time_of_day(struct span text); /* 10:15, 10:15:00.5, 3:15 PM, with any zone: what may follow a date */

/* The functions below are slow, and are for messages. What they return lasts until exit. */

/* The fault of a text that timestamp_parse refuses. Its hint gives each likely -F that reads all of the text. */
const struct time_fault *timestamp_diagnose(const struct time_form *form, struct span text);

/* Such a hint for the date and time that a log line starts with, or NULL. */
const char *time_line_hint(const struct time_form *form, struct span line);
const char *time_hint_format(const char *hint, size_t index); /* each -F that it gives, and then NULL */

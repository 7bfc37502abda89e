/* Parsing has two steps: a scanner fills in the fields of a timestamp, and fields_resolve turns them into an instant.
 * Private to this folder. */
#pragma once

#include "base/cursor.h"
#include "time/calendar.h"
#include "time/timestamp.h"

/* For the reader's cache: the digits of a text that can change, and move the time by just what they say. */
struct variable_digits {
	const char *hour, *minute, *second; /* two digits each, or NULL */
	struct span unix_seconds;           /* the last 8 digits at most */
	struct span fraction;               /* of a second */
	int64_t slack_before, slack_after;  /* how many seconds the time may move; negative if it cannot be cached */
};

struct time_fields {
	struct date date;
	int hour, minute, second;
	uint32_t nanos;
	bool has_year, has_clock, has_half_day, month_only;

	bool has_offset, has_short_offset; /* the latter is a space, a sign and two digits */
	int offset;
	struct span abbreviation; /* CEST, which the input zone has to know */
	struct span zone_name;    /* Europe/Berlin */

	bool is_unix_time; /* then unix_time replaces all of the above */
	instant unix_time;
	enum time_unit unit;

	struct variable_digits digits;
};

/* What a scanner may take for part of the time. */
struct scan_mode {
	bool in_line; /* a message may follow */
	bool year_after_time, short_offsets;
};

#define WHOLE_CELL ((struct scan_mode){ .year_after_time = true, .short_offsets = true })

static inline void fields_init(struct time_fields *fields)
{
	static const struct time_fields blank = { .date = { 0, 1, 1 },
		                                  .unit = UNIT_NONE,
		                                  .digits = { .slack_before = INT32_MAX, .slack_after = INT32_MAX } };
	*fields = blank;
}

static inline void fields_limit_slack(struct time_fields *fields, int64_t before, int64_t after)
{
	fields->digits.slack_before = MIN(fields->digits.slack_before, before);
	fields->digits.slack_after = MIN(fields->digits.slack_after, after);
}

static inline void fields_forbid_caching(struct time_fields *fields)
{
	fields_limit_slack(fields, -1, -1);
}

static inline bool fields_state_zone(const struct time_fields *fields)
{
	return fields->is_unix_time || fields->has_offset || fields->abbreviation.len > 0 || fields->zone_name.len > 0;
}

/* fields.c */
extern const struct time_fault time_zone_not_used, time_zone_unknown, time_no_such_date;
const struct time_fault *fields_resolve(struct time_fields *fields, const struct time_form *form,
                                        struct timestamp *stamp);
bool fields_exist(const struct time_fields *fields); /* the date and the time of day are possible ones */

/* A scan_ function that fails may have moved the cursor and set fields. A consume_ function has not. */

/* scan_parts.c: the parts that all forms share. */
bool consume_month_name(struct cursor *cursor, int *month);     /* from 1 */
bool consume_weekday_name(struct cursor *cursor, int *weekday); /* from 0, Sunday */
bool consume_fraction(struct cursor *cursor, size_t most_digits, struct time_fields *fields);
bool consume_marked_fraction(struct cursor *cursor, struct time_fields *fields); /* after a point or a comma */
bool consume_clock_field(struct cursor *cursor, size_t least_digits, int *value, const char **position);
bool consume_any_space(struct cursor *cursor);                             /* one, which may be a no-break space */
bool scan_clock(struct cursor *cursor, struct time_fields *fields);        /* 9:05, 10:15:00.5, 7:4:5 */
void scan_packed_date(struct cursor *cursor, struct time_fields *fields);  /* 20260601 */
void scan_packed_clock(struct cursor *cursor, struct time_fields *fields); /* 101500, 1015, 10 or nothing */

/* scan_builtin.c: the forms that need no -F. */
bool scan_builtin(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields);
bool scan_ambiguous_date(struct cursor *cursor, struct scan_mode mode); /* 03/04/2026, with any time of day */

/* scan_suffix.c: what may follow a time of day, each with or without a space before it. */
bool consume_half_day(struct cursor *cursor, struct time_fields *fields); /* AM or PM; converts the hour */
bool consume_zone(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields);
bool consume_zone_name(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields);
struct span consume_area_name(struct cursor *cursor); /* Europe/Berlin, with no space before it; or empty */
bool is_common_abbreviation(struct span word);

/* Whether `rest` is sure to be no part of a time that stands before it. */
bool time_surely_ends_before(struct span rest, const struct zone *zone, bool yearless);

/* scan_number.c: bare numbers. */
#define SERIAL_DAY_OF_1970 25569
int time_unit_decimals(enum time_unit unit);
bool is_decimal_number(struct span text);
const struct time_fault *scan_bare_number(struct cursor *cursor, enum time_unit column, struct time_fields *fields);
bool scan_unix_time(struct cursor *cursor, enum time_unit unit, struct time_fields *fields);
bool scan_unix_seconds(struct cursor *cursor, struct time_fields *fields); /* whole ones, for %s */
bool scan_serial_day(struct cursor *cursor, struct time_fields *fields);
bool consume_spelled_time(struct cursor *cursor, struct time_fields *fields); /* 20260601101500, from 1900 to 2099 */

/* scan_format.c: a strptime format. */
bool scan_format(struct cursor *cursor, const char *format, struct scan_mode mode, struct time_fields *fields);

/* timestamp.c: timestamp_parse and timestamp_parse_start, with the fields that they found. */
extern const struct time_fault time_not_a_time, time_ambiguous_date;
const struct time_fault *timestamp_parse_fields(const struct time_form *form, struct span text, struct timestamp *stamp,
                                                struct time_fields *fields);
const struct time_fault *timestamp_parse_start_fields(const struct time_form *form, struct span line,
                                                      struct timestamp *stamp, size_t *len, struct time_fields *fields);

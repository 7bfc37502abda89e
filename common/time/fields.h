/* The way from text to a time: one of three scanners fills in the fields, and fields_resolve gives them a meaning.
 * Private to this folder. */
#pragma once

#include "time/calendar.h"
#include "time/offset.h"
#include "time/timestamp.h"

/* Which digits of a text could be others, for the time to differ by just what they say. The reader learns from it. */
struct digit_places {
	const char *hour, *minute, *second; /* two digits each, or NULL */
	struct span count;                  /* the last digits, 8 at most, of a Unix time's seconds */
	struct span fraction;               /* of a second */
	int64_t earlier, later;             /* by how many seconds the time could move; negative if not at all */
};

struct fields {
	struct date date;
	int hour, minute, second;
	uint32_t nanos;
	int offset;
	struct span abbreviation; /* one that the zone has to know */
	bool has_year, has_clock, has_offset;
	bool is_count; /* a Unix time, which is all in `count` */
	instant count;
	enum time_unit unit;
	struct digit_places places;
};

static inline void fields_init(struct fields *fields)
{
	static const struct fields blank = { .date = { 0, 1, 1 },
		                             .unit = UNIT_WRITTEN,
		                             .places = { .earlier = INT32_MAX, .later = INT32_MAX } };
	*fields = blank;
}

static inline void places_limit(struct digit_places *places, int64_t earlier, int64_t later)
{
	places->earlier = MIN(places->earlier, earlier);
	places->later = MIN(places->later, later);
}

/* fields.c */
extern const struct time_fault time_zone_not_used;
const struct time_fault *fields_resolve(struct fields *fields, const struct time_form *form, struct timestamp *stamp);
bool fields_take_fraction(struct cursor *cursor, size_t most_digits, struct fields *fields);
bool time_take_name(struct cursor *cursor, const char *const *names, int count, int *index); /* whole, or 3 letters */

/* written.c: the forms that need no telling. `in_line` says that a message may follow. */
bool time_scan_written(struct cursor *cursor, bool in_line, struct fields *fields);
bool time_scan_clock(struct cursor *cursor, struct fields *fields);
bool time_scan_unordered_date(struct cursor *cursor);                     /* 03/04/2026 */
void time_take_basic_date(struct cursor *cursor, struct fields *fields);  /* 20260601 */
void time_take_basic_clock(struct cursor *cursor, struct fields *fields); /* 101500, 1015 or nothing */

/* suffix.c: what may follow a time of day, each with or without a space before it. */
bool time_take_zone(struct cursor *cursor, bool in_line, struct fields *fields);
bool time_take_zone_name(struct cursor *cursor, struct fields *fields);
bool time_take_half_day(struct cursor *cursor, int hour); /* AM or PM */
bool time_is_common_abbreviation(struct span word);
bool time_surely_ends_before(struct span rest); /* `rest` changes nothing about any time in front of it */

/* number.c: bare numbers. */
enum time_unit time_unit_named(const char *format); /* UNIT_WRITTEN unless it is s, ms, us or ns */
int time_unit_decimals(enum time_unit unit);
bool time_scan_count(struct cursor *cursor, enum time_unit unit, bool with_fraction, struct fields *fields);
bool time_is_bare_number(struct span text);
const struct time_fault *time_scan_bare_number(struct cursor *cursor, enum time_unit column, struct fields *fields);

/* format_in.c: a strptime format. */
bool time_scan_format(struct cursor *cursor, const char *format, struct fields *fields);

/* advice.c: faults whose hints spell out the -F for the text. */
const struct time_fault *time_advise_order(struct span text);
const struct time_fault *time_advise_half_day(struct span text);

/* timestamp.c: timestamp_parse and timestamp_parse_start, with the fields that they found. */
extern const struct time_fault time_not_a_time;
const struct time_fault *timestamp_explain(const struct time_form *form, struct span text, struct timestamp *stamp,
                                           struct fields *fields);
const struct time_fault *timestamp_explain_start(const struct time_form *form, struct span line,
                                                 struct timestamp *stamp, size_t *len, struct fields *fields);

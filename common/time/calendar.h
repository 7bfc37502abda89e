/* The proleptic Gregorian calendar, for any year within a billion of ours. */
#pragma once

#include "base/digits.h"
#include "time/instant.h"

enum { NANOS_IN_SECOND = 1000000000, SECONDS_IN_DAY = 86400, FRACTION_DIGITS = 9 };

/* The years 0001 to 9999, in Unix seconds. */
#define FIRST_SECOND INT64_C(-62135596800)
#define LAST_SECOND INT64_C(253402300799)

extern const char *const calendar_months[12];
extern const char *const calendar_weekdays[7]; /* from Sunday */

/* C division rounds toward zero, which is wrong before 1970. The divisor is positive. */
static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
	return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_remainder(int64_t value, int64_t divisor)
{
	const int64_t rest = value % divisor;
	return rest < 0 ? rest + divisor : rest;
}

/* Dividing 128 bits is a slow call, which the years 1678 to 2261 can do without. */
static inline bool fits_64_bits(int128 value)
{
	return value == (int64_t)value;
}

static inline int128 floor_divide_wide(int128 value, int128 divisor)
{
	if (LIKELY(fits_64_bits(value) && fits_64_bits(divisor)))
		return floor_divide((int64_t)value, (int64_t)divisor);
	return value / divisor - (value % divisor < 0);
}

static inline int64_t whole_seconds(instant time)
{
	if (LIKELY(time == (uint64_t)time))
		return (int64_t)((uint64_t)time / NANOS_IN_SECOND);
	return (int64_t)floor_divide_wide(time, SECOND);
}

static inline uint32_t nanos_past_second(instant time)
{
	return (uint32_t)time - (uint32_t)whole_seconds(time) * NANOS_IN_SECOND;
}

/* 0, 3, 6 or 9. */
static inline int decimals_needed(uint32_t nanos)
{
	if (nanos % 1000 != 0)
		return 9;
	if (nanos % 1000000 != 0)
		return 6;
	return nanos != 0 ? 3 : 0;
}

/* Writes all nine digits, and returns the end of the first `decimals` of them. */
static inline char *put_decimals(char *to, uint32_t nanos, int decimals)
{
	put_pair(put_pair(to, nanos / 10000000), nanos / 100000 % 100);
	put_pair(put_pair(to + 4, nanos / 1000 % 100), nanos / 10 % 100);
	to[8] = (char)('0' + nanos % 10);
	return to + decimals;
}

struct date {
	int year, month, day; /* the month and the day count from 1 */
};

/* Days are counted from 1970-01-01. */
int64_t calendar_days(struct date date);
struct date calendar_date(int64_t days);
struct date calendar_date_of(instant time);
int calendar_month_length(int year, int month);
int calendar_weekday(int64_t days);      /* 0 is Sunday */
int64_t calendar_week_one(int year);     /* the Monday that starts its ISO 8601 weeks */
int64_t calendar_month_of(instant time); /* counted from the year 0 */

/* The same day and time of day, or the last day of a month that is too short. */
instant calendar_add_months(instant time, int64_t months);

#include "time/calendar.h"

/* The arithmetic counts in eras of 400 years that start on 1 March, so that a leap day is the last of its year. */
enum { DAYS_IN_ERA = 146097, DAYS_IN_FOUR_YEARS = 1461, DAYS_BEFORE_1970 = 719468 };

const char *const calendar_months[] = { "January", "February", "March",     "April",   "May",      "June",
	                                "July",    "August",   "September", "October", "November", "December" };
const char *const calendar_weekdays[] = {
	"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"
};

static uint32_t days_since_march(uint32_t months)
{
	return (153 * months + 2) / 5;
}

int64_t calendar_days(struct date date)
{
	const int64_t year = date.year - (date.month <= 2);
	const int64_t era = floor_divide(year, 400);
	const uint32_t years = (uint32_t)(year - era * 400);
	const uint32_t months = (uint32_t)(date.month <= 2 ? date.month + 9 : date.month - 3);
	const uint32_t days = years * 365 + years / 4 - years / 100 + days_since_march(months);
	return era * DAYS_IN_ERA + days + date.day - 1 - DAYS_BEFORE_1970;
}

struct date calendar_date(int64_t days)
{
	const int64_t era = floor_divide(days + DAYS_BEFORE_1970, DAYS_IN_ERA);
	const uint32_t quarter_days = 4 * (uint32_t)(days + DAYS_BEFORE_1970 - era * DAYS_IN_ERA) + 3;
	const uint32_t in_century = quarter_days % DAYS_IN_ERA | 3;
	const uint32_t years = quarter_days / DAYS_IN_ERA * 100 + in_century / DAYS_IN_FOUR_YEARS;
	const uint32_t in_year = in_century % DAYS_IN_FOUR_YEARS / 4;
	const uint32_t months = (5 * in_year + 2) / 153;
	const int next_year = months >= 10;
	return (struct date){ (int)(era * 400 + years) + next_year, (int)months + 3 - 12 * next_year,
		              (int)(in_year - days_since_march(months)) + 1 };
}

int calendar_month_length(int year, int month)
{
	static const uint8_t lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
	return lengths[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

int calendar_weekday(int64_t days)
{
	return (int)floor_remainder(days + 4, 7);
}

int64_t calendar_week_one(int year)
{
	const int64_t fourth = calendar_days((struct date){ year, 1, 4 });
	return fourth - (calendar_weekday(fourth) + 6) % 7;
}

static int64_t day_of(instant time)
{
	return floor_divide(whole_seconds(time), SECONDS_IN_DAY);
}

struct date calendar_date_of(instant time)
{
	return calendar_date(day_of(time));
}

static int64_t month_of(struct date date)
{
	return (int64_t)date.year * 12 + date.month - 1;
}

int64_t calendar_month_of(instant time)
{
	return month_of(calendar_date_of(time));
}

instant calendar_add_months(instant time, int64_t months)
{
	const int64_t days = day_of(time);
	const struct date from = calendar_date(days);
	const int64_t month = month_of(from) + months;
	struct date to = { (int)floor_divide(month, 12), (int)floor_remainder(month, 12) + 1, 0 };
	to.day = MIN(from.day, calendar_month_length(to.year, to.month));
	return time + (calendar_days(to) - days) * DAY;
}

/* From the fields of a timestamp to its instant. */
#include "time/fields.h"

#include "time/period.h"

#define LEEWAY (2 * DAY) /* how far after now a time with no year may lie */

const struct time_fault time_zone_not_used = { "has a zone abbreviation that the input zone does not use at that time",
	                                       "--input-zone names the zone, as in Europe/Berlin" };
const struct time_fault time_zone_unknown = { "names a zone that this system does not know",
	                                      "the tzdata package has the zones" };
const struct time_fault time_no_such_date = { "is not a possible date", NULL };
static const struct time_fault out_of_range = { "is not within the years 0001 to 9999", NULL };
static const struct time_fault no_such_clock = { "is not a possible time of day", NULL };

static bool date_exists(struct date date)
{
	return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
	       date.day <= calendar_month_length(date.year, date.month);
}

static bool clock_exists(const struct time_fields *fields)
{
	if (fields->hour == 24)
		return fields->minute == 0 && fields->second == 0 && fields->nanos == 0;
	return fields->hour < 24 && fields->minute < 60 && fields->second <= 60;
}

bool fields_exist(const struct time_fields *fields)
{
	return date_exists(fields->date) && clock_exists(fields);
}

/* Sets the time even when the abbreviation is wrong, since it may be right in another year. */
static const struct time_fault *resolve_in_zone(struct time_fields *fields, const struct zone *zone,
                                                struct timestamp *stamp)
{
	const int64_t clock = calendar_days(fields->date) * SECONDS_IN_DAY + fields->hour * 3600 + fields->minute * 60 +
	                      MIN(fields->second, 59);
	const bool abbreviated = !fields->has_offset && fields->abbreviation.len > 0;
	const struct period *const period = abbreviated ? zone_period_named(zone, clock, fields->abbreviation) : NULL;
	int offset = fields->has_offset ? fields->offset : zone->fixed.offset;
	stamp->repeated = false;
	if (period) {
		offset = period->offset;
		fields_limit_slack(fields, clock - offset - period->start, period->end - 1 - (clock - offset));
	} else if (!fields->has_offset && zone->tables) {
		const struct local_time local = zone_find_local(zone, clock);
		offset = local.period->offset;
		stamp->repeated = local.repeated;
		fields_limit_slack(fields, clock - local.start, local.end - 1 - clock);
	}
	stamp->time = (clock - offset) * SECOND + (fields->second == 60 ? NANOS_IN_SECOND - 1 : fields->nanos);
	stamp->off_utc = offset != 0 && !stamp->zoneless;
	return abbreviated && !period ? &time_zone_not_used : NULL;
}

static const struct time_fault *resolve_in_latest_year(struct time_fields *fields, instant now, struct timestamp *stamp)
{
	const instant limit = now + LEEWAY;
	const int64_t limit_second = whole_seconds(limit);
	const int latest = MIN(calendar_date(floor_divide(limit_second + OFFSET_LIMIT, SECONDS_IN_DAY)).year, 9999);
	/* Eight years may pass without a 29 February. */
	const int earliest = MAX(latest - 9, 1);
	for (int year = latest; year >= earliest; year--) {
		fields->date.year = year;
		if (!date_exists(fields->date))
			continue;
		const struct time_fault *const fault = resolve_in_zone(fields, stamp->zone, stamp);
		const int64_t ahead = whole_seconds(stamp->time) - limit_second;
		if (stamp->time <= limit) {
			fields_limit_slack(fields, INT32_MAX, -ahead - 1);
			return fault;
		}
		fields_limit_slack(fields, ahead - 1, INT32_MAX);
	}
	return &time_no_such_date;
}

const struct time_fault *fields_resolve(struct time_fields *fields, const struct time_form *form,
                                        struct timestamp *stamp)
{
	*stamp = (struct timestamp){ .unit = fields->unit, .zone = form->zone };
	if (fields->is_unix_time) {
		if (fields->unix_time < FIRST_SECOND * SECOND || fields->unix_time >= (LAST_SECOND + 1) * SECOND)
			return &out_of_range;
		stamp->time = fields->unix_time;
		fields_limit_slack(fields, INT32_MAX, LAST_SECOND - whole_seconds(stamp->time));
		return NULL;
	}
	stamp->date_only = !fields->has_clock;
	stamp->month_only = fields->month_only;
	stamp->zoneless = !fields_state_zone(fields);
	stamp->yearless = !fields->has_year;
	if (!clock_exists(fields))
		return &no_such_clock;
	if (fields->hour == 24 || fields->second == 60)
		fields_forbid_caching(fields);
	if (fields->zone_name.len > 0 && !fields->has_offset) {
		stamp->zone = zone_find(fields->zone_name);
		if (!stamp->zone)
			return &time_zone_unknown;
	}
	if (!fields->has_year)
		return resolve_in_latest_year(fields, form->now, stamp);
	if (!date_exists(fields->date))
		return &time_no_such_date;
	if (fields->date.year < 1 || fields->date.year > 9999)
		return &out_of_range;
	return resolve_in_zone(fields, stamp->zone, stamp);
}

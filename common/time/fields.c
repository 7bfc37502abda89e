/* From the fields of a timestamp to its instant. */
#include "time/fields.h"

#include "time/period.h"

#define LEEWAY (2 * DAY) /* how far after now a time with no year may lie */

const struct time_fault time_zone_not_used = { "has a zone abbreviation that the input zone does not use at that time",
	                                       "--input-zone names the zone, as in Europe/Berlin" };
static const struct time_fault out_of_range = { "is not within the years 0001 to 9999", NULL };
static const struct time_fault no_such_date = { "is not a possible date", NULL };
static const struct time_fault no_such_clock = { "is not a possible time of day", NULL };

bool fields_take_fraction(struct cursor *cursor, size_t most_digits, struct fields *fields)
{
	const struct span digits = { cursor->at, MIN(digits_ahead(cursor), most_digits) };
	int value;
	if (!consume_int(cursor, 1, MIN(digits.len, FRACTION_DIGITS), &value))
		return false;
	fields->nanos = (uint32_t)value * (uint32_t)powers_of_ten[FRACTION_DIGITS - (cursor->at - digits.ptr)];
	fields->places.fraction = digits;
	cursor->at = span_end(digits);
	return true;
}

bool time_take_name(struct cursor *cursor, const char *const *names, int count, int *index)
{
	const char start[] = { lower_case(peek(cursor, 0)), lower_case(peek(cursor, 1)), lower_case(peek(cursor, 2)) };
	for (int i = 0; i < count; i++) {
		const char *const name = names[i];
		if (start[2] != name[2] || start[1] != name[1] || start[0] != lower_case(name[0]))
			continue;
		size_t len = 3;
		while (name[len] && lower_case(peek(cursor, len)) == name[len])
			len++;
		cursor->at += name[len] ? 3 : len;
		*index = i;
		return true;
	}
	return false;
}

static bool date_exists(struct date date)
{
	return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
	       date.day <= calendar_month_length(date.year, date.month);
}

static bool clock_exists(const struct fields *fields)
{
	if (fields->hour == 24)
		return fields->minute == 0 && fields->second == 0 && fields->nanos == 0;
	return fields->hour < 24 && fields->minute < 60 && fields->second <= 60;
}

/* Gives the time even when the abbreviation is wrong, since that may be for want of the right year. */
static const struct time_fault *place_in_zone(struct fields *fields, const struct zone *zone, struct timestamp *stamp)
{
	const int64_t clock = calendar_days(fields->date) * SECONDS_IN_DAY + fields->hour * 3600 + fields->minute * 60 +
	                      MIN(fields->second, 59);
	const bool named = !fields->has_offset && fields->abbreviation.len > 0;
	const struct period *const period = named ? zone_period_named(zone, clock, fields->abbreviation) : NULL;
	int offset = fields->has_offset ? fields->offset : zone->fixed.offset;
	stamp->repeated = false;
	if (period) {
		offset = period->offset;
		places_limit(&fields->places, clock - offset - period->start, period->end - 1 - (clock - offset));
	} else if (!fields->has_offset && zone->tables) {
		const struct showing showing = zone_showing(zone, clock);
		offset = showing.period->offset;
		stamp->repeated = showing.repeated;
		places_limit(&fields->places, clock - showing.start, showing.end - 1 - clock);
	}
	stamp->time = (clock - offset) * SECOND + (fields->second == 60 ? NANOS_IN_SECOND - 1 : fields->nanos);
	stamp->off_utc = offset != 0 && (fields->has_offset || named);
	return named && !period ? &time_zone_not_used : NULL;
}

static const struct time_fault *place_in_latest_year(struct fields *fields, const struct time_form *form,
                                                     struct timestamp *stamp)
{
	const instant watermark = form->now + LEEWAY;
	const int64_t horizon_second = whole_seconds(watermark);
	const int latest = MIN(calendar_date(floor_divide(horizon_second + OFFSET_LIMIT, SECONDS_IN_DAY)).year, 9999);
	/* Eight years may pass without a 29 February. */
	for (int year = latest; year >= MAX(latest - 9, 1); year--) {
		fields->date.year = year;
		if (!date_exists(fields->date))
			continue;
		const struct time_fault *const fault = place_in_zone(fields, form->zone, stamp);
		const int64_t ahead = whole_seconds(stamp->time) - horizon_second;
		if (stamp->time <= watermark) {
			places_limit(&fields->places, INT32_MAX, -ahead - 1);
			return fault;
		}
		places_limit(&fields->places, ahead - 1, INT32_MAX);
	}
	return &no_such_date;
}

const struct time_fault *fields_resolve(struct fields *fields, const struct time_form *form, struct timestamp *stamp)
{
	*stamp = (struct timestamp){ .unit = fields->unit, .date_only = !fields->has_clock && !fields->is_count };
	if (fields->is_count) {
		if (fields->count < FIRST_SECOND * SECOND || fields->count >= (LAST_SECOND + 1) * SECOND)
			return &out_of_range;
		stamp->time = fields->count;
		places_limit(&fields->places, INT32_MAX, LAST_SECOND - whole_seconds(stamp->time));
		return NULL;
	}
	if (!clock_exists(fields))
		return &no_such_clock;
	if (fields->hour == 24 || fields->second == 60)
		places_limit(&fields->places, -1, -1);
	if (!fields->has_year)
		return place_in_latest_year(fields, form, stamp);
	if (!date_exists(fields->date))
		return &no_such_date;
	if (fields->date.year < 1 || fields->date.year > 9999)
		return &out_of_range;
	return place_in_zone(fields, form->zone, stamp);
}

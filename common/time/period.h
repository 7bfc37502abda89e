/* A zone as a sequence of periods, each with one offset. Private to this folder.
 *
 * Time is cut into tables of about a year, which are filled from libc when first needed and then read without a lock.
 * A period also ends where its table does, so neighbours may have the same offset. */
#pragma once

#include "base/span.h"
#include "time/calendar.h"
#include "time/zone.h"

#include <stdatomic.h>

enum {
	OFFSET_LIMIT = 26 * 3600, /* no offset, and no change of one, is as large */
	STEP_BITS = 17,           /* a day and a half; the shortest period of any zone lasted days */
	TABLE_BITS = 25,
	TABLE_STEPS = 1 << (TABLE_BITS - STEP_BITS),
	TABLES_BEFORE_1970 = 1853,
	TABLE_COUNT = TABLES_BEFORE_1970 + 7554, /* past the years 0001 and 9999; the outer periods go on for ever */
};

#define FOREVER (INT64_MAX / 4)

struct period {
	int64_t start, end; /* Unix seconds */
	int offset;         /* seconds east of UTC */
	char abbreviation[12];
};

struct period_table {
	uint8_t first[TABLE_STEPS]; /* the period in which each step starts */
	struct period periods[];
};

struct zone {
	struct period fixed;                    /* all of a zone that has no tables */
	_Atomic(struct period_table *) *tables; /* TABLE_COUNT of them, or NULL */
	struct period earliest;                 /* overrules libc; usually empty */
	char *setting;                          /* TZ=... */
	struct zone *opened_before;
	char *found_as; /* the name that zone_find was given, or NULL */
};

const struct period_table *zone_fill_table(const struct zone *zone, size_t index);

static inline const struct period *zone_period(const struct zone *zone, int64_t second)
{
	if (!zone->tables)
		return &zone->fixed;
	const int64_t from_first = second + ((int64_t)TABLES_BEFORE_1970 << TABLE_BITS);
	const size_t step = (size_t)MIN(MAX(from_first, 0) >> STEP_BITS, TABLE_COUNT * TABLE_STEPS - 1);
	const struct period_table *table =
	        atomic_load_explicit(&zone->tables[step / TABLE_STEPS], memory_order_acquire);
	if (UNLIKELY(!table))
		table = zone_fill_table(zone, step / TABLE_STEPS);
	const struct period *period = &table->periods[table->first[step % TABLE_STEPS]];
	while (UNLIKELY(second >= period->end))
		period++;
	return period;
}

/* The zone of a name such as Europe/Berlin that the input has, or NULL. Any thread may call it. */
const struct zone *zone_find(struct span name);

/* What the zone's clock shows at `time`. */
static inline instant zone_clock(const struct zone *zone, instant time)
{
	return time + zone_period(zone, whole_seconds(time))->offset * SECOND;
}

/* Where a second of local time lies in a zone. */
struct local_time {
	const struct period *period; /* the first that shows it, or the one before the change that skips it */
	bool skipped, repeated;
	int64_t start, end; /* the seconds of the clock, around that one, for which all of this is the same */
};

struct local_time zone_find_local(const struct zone *zone, int64_t clock_second);

/* The period with that abbreviation in which the clock shows that second, or NULL. */
const struct period *zone_period_named(const struct zone *zone, int64_t clock_second, struct span abbreviation);

/* The first instant at which the zone's clock shows `clock` or later. It never falls as `clock` rises. */
instant zone_instant_at(const struct zone *zone, instant clock);

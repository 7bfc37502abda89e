/* Asking libc for a zone's periods, and finding a time of its clock in them. */
#include "time/period.h"

#include "base/fail.h"
#include "base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* libc has one zone at a time, for all threads. */
static pthread_mutex_t libc_zone = PTHREAD_MUTEX_INITIALIZER;

static struct period period_from(const struct zone *zone, int64_t second)
{
	struct period period = zone->earliest;
	period.start = second;
	const time_t time = (time_t)second;
	struct tm clock;
	if (second < zone->earliest.end || !localtime_r(&time, &clock))
		return period;
	const int64_t days = calendar_days((struct date){ clock.tm_year + 1900, clock.tm_mon + 1, clock.tm_mday });
	period.offset = (int)(days * SECONDS_IN_DAY + clock.tm_hour * 3600 + clock.tm_min * 60 + clock.tm_sec - second);
	if (strftime(period.abbreviation, sizeof period.abbreviation, "%Z", &clock) == 0)
		period.abbreviation[0] = '\0';
	return period;
}

static bool lasts_through(const struct zone *zone, const struct period *period, int64_t second)
{
	const struct period then = period_from(zone, second);
	return then.offset == period->offset && strcmp(then.abbreviation, period->abbreviation) == 0;
}

/* The first second after the period, or `limit`. */
static int64_t find_end(const struct zone *zone, const struct period *period, int64_t limit)
{
	int64_t inside = period->start, outside = MIN(inside + (1 << STEP_BITS), limit - 1);
	while (lasts_through(zone, period, outside)) {
		if (outside == limit - 1)
			return limit;
		inside = outside;
		outside = MIN(inside + (1 << STEP_BITS), limit - 1);
	}
	while (outside - inside > 1) {
		const int64_t middle = inside + (outside - inside) / 2;
		if (lasts_through(zone, period, middle))
			inside = middle;
		else
			outside = middle;
	}
	return outside;
}

static struct period_table *probe_table(const struct zone *zone, size_t index)
{
	const int64_t start = ((int64_t)index - TABLES_BEFORE_1970) * (1 << TABLE_BITS);
	const int64_t end = start + (1 << TABLE_BITS);
	struct period_table *table = NULL;
	size_t count = 0, step = 0;
	for (int64_t second = start; second < end; count++) {
		table = reallocate(table, sizeof *table + (count + 1) * sizeof(struct period), 1);
		struct period *const period = &table->periods[count];
		*period = period_from(zone, second);
		second = period->end = find_end(zone, period, end);
		for (; start + (int64_t)(step << STEP_BITS) < second; step++)
			table->first[step] = (uint8_t)MIN(count, UINT8_MAX);
	}
	if (index == 0)
		table->periods[0].start = -FOREVER;
	if (index == TABLE_COUNT - 1)
		table->periods[count - 1].end = FOREVER;
	return table;
}

const struct period_table *zone_fill_table(const struct zone *zone, size_t index)
{
	pthread_mutex_lock(&libc_zone);
	struct period_table *table = atomic_load(&zone->tables[index]);
	if (!table) {
		if (putenv(zone->setting) != 0)
			fail(EXIT_DATA, "out of memory");
		errno = 0;
		tzset();
		table = probe_table(zone, index);
		/* libc falls back to UTC when it cannot load the rules, and only errno tells. */
		if (errno == ENOMEM || errno == EMFILE || errno == ENFILE || errno == EIO)
			fail(EXIT_DATA, "cannot load the rules of a time zone: %s",
			     errno == ENOMEM ? "out of memory" : strerror(errno));
		atomic_store(&zone->tables[index], table);
	}
	pthread_mutex_unlock(&libc_zone);
	return table;
}

/* Narrows the range of `local` so that neither edge lies within it, and says whether the edges enclose `second`. */
static bool narrow(struct local_time *local, int64_t second, int64_t start, int64_t end)
{
	const int64_t edges[] = { start, end };
	for (size_t i = 0; i < COUNT_OF(edges); i++) {
		if (edges[i] <= second)
			local->start = MAX(local->start, edges[i]);
		else
			local->end = MIN(local->end, edges[i]);
	}
	return start <= second && second < end;
}

struct local_time zone_find_local(const struct zone *zone, int64_t clock_second)
{
	/* Periods are looked at as far as they can matter to the day on either side. */
	struct local_time local = { .skipped = true,
		                    .start = clock_second - SECONDS_IN_DAY,
		                    .end = clock_second + SECONDS_IN_DAY };
	const int64_t last = local.end + OFFSET_LIMIT;
	const struct period *period = zone_period(zone, local.start - OFFSET_LIMIT);
	local.period = period;
	for (;;) {
		const int64_t start = period->start + period->offset;
		const bool shows = narrow(&local, clock_second, start, period->end + period->offset);
		local.repeated |= shows && !local.skipped;
		if (local.skipped && start <= clock_second) {
			local.period = period;
			local.skipped = !shows;
		}
		if (period->end > last)
			return local;
		period = zone_period(zone, period->end);
	}
}

const struct period *zone_period_named(const struct zone *zone, int64_t clock_second, struct span abbreviation)
{
	for (int64_t from = clock_second - OFFSET_LIMIT; from < clock_second + OFFSET_LIMIT;) {
		const struct period *const period = zone_period(zone, from);
		const int64_t second = clock_second - period->offset;
		if (period->start <= second && second < period->end &&
		    span_equal(abbreviation, span_of(period->abbreviation)))
			return period;
		from = period->end;
	}
	return NULL;
}

instant zone_instant_at(const struct zone *zone, instant clock)
{
	if (!zone->tables)
		return clock - zone->fixed.offset * SECOND;
	const struct local_time local = zone_find_local(zone, whole_seconds(clock));
	return local.skipped ? local.period->end * SECOND : clock - local.period->offset * SECOND;
}

/* From a name to a zone. libc takes any name, and means UTC by one that it does not know, so names are checked here. */
#include "time/zone.h"

#include "base/buf.h"
#include "base/fail.h"
#include "base/memory.h"
#include "time/offset.h"
#include "time/zone_file.h"

#include <pthread.h>
#include <stdlib.h>

static const struct zone utc = { .fixed = { -FOREVER, FOREVER, 0, "UTC" } };
static const struct period no_period = { -FOREVER, -FOREVER, 0, "" };
static struct zone *opened_last;
static const char *users_tz; /* as it was at the start, since using a zone overwrites it */

const struct zone *zone_utc(void)
{
	return &utc;
}

static struct zone *zone_new(void)
{
	struct zone *const zone = NEW(struct zone, 1);
	zone->opened_before = opened_last;
	return opened_last = zone;
}

static const struct zone *open_fixed(const char *name)
{
	struct cursor cursor = cursor_over(span_of(name));
	int offset;
	if (!consume_offset(&cursor, &offset) || !cursor_at_end(&cursor))
		return NULL;
	if (offset == 0)
		return &utc;
	struct zone *const zone = zone_new();
	zone->fixed = (struct period){ -FOREVER, FOREVER, offset, "" };
	return zone;
}

static const struct zone *open_by_libc(const char *prefix, const char *value, struct period earliest)
{
	struct buf setting = { 0 };
	buf_printf(&setting, "TZ=%s%s", prefix, value);
	(void)buf_string(&setting);
	struct zone *const zone = zone_new();
	zone->earliest = earliest;
	zone->setting = setting.ptr;
	zone->tables = allocate(TABLE_COUNT, sizeof *zone->tables);
	return zone;
}

static const struct zone *open_file(const char *path)
{
	struct period earliest = no_period;
	return zone_file_inspect(path, &earliest) ? open_by_libc(":", path, earliest) : NULL;
}

static const struct zone *open_named(const char *name)
{
	static const char *const utc_names[] = { "UTC", "Etc/UTC", "GMT", "Z" };
	for (size_t i = 0; i < COUNT_OF(utc_names); i++)
		if (span_equal_folded(span_of(name), span_of(utc_names[i])))
			return &utc;
	/* The zones under right/ count leap seconds, which Unix time does not. */
	if (name[0] == '/' || strstr(name, "..") || strstr(name, "right/"))
		return NULL;

	const char *const folders[] = { getenv("TZDIR"), "/usr/share/zoneinfo", "/usr/lib/zoneinfo",
		                        "/usr/share/lib/zoneinfo", "/etc/zoneinfo" };
	const struct zone *zone = NULL;
	for (size_t i = 0; i < COUNT_OF(folders) && !zone; i++) {
		if (!folders[i] || folders[i][0] != '/')
			continue;
		struct buf path = { 0 };
		buf_printf(&path, "%s/%s", folders[i], name);
		zone = open_file(buf_string(&path));
		buf_free(&path);
	}
	return zone;
}

/* As in CET-1CEST,M3.5.0,M10.5.0/3 or <+03>-3. */
static bool is_posix_rule(const char *value)
{
	struct cursor cursor = cursor_over(span_of(value));
	if (consume_byte(&cursor, '<'))
		return strchr(value, '>') != NULL;
	return consume_letters(&cursor).len >= 3 && is_digit(peek(&cursor, is_sign(peek(&cursor, 0))));
}

static const struct zone *open_local(const char *value)
{
	if (!value) {
		const struct zone *const zone = open_file("/etc/localtime");
		return zone ? zone : &utc;
	}
	value += value[0] == ':';
	if (value[0] == '\0')
		return &utc;
	const struct zone *const zone = value[0] == '/' ? open_file(value) : open_named(value);
	return zone || !is_posix_rule(value) ? zone : open_by_libc("", value, no_period);
}

void zones_init(void)
{
	static bool done;
	static struct buf copy;
	if (done)
		return;
	done = true;
	const char *const given = getenv("TZ");
	if (given) {
		buf_add(&copy, span_of(given));
		users_tz = buf_string(&copy);
	} else if (setenv("TZ", ":/etc/localtime", 1) != 0) {
		/* With TZ set before there are threads, a later putenv does not move the environment under them. */
		fail(EXIT_DATA, "out of memory");
	}
}

const struct zone *zone_open(const char *name)
{
	zones_init();
	if (strcmp(name, "local") == 0)
		return open_local(users_tz);
	return is_sign(name[0]) ? open_fixed(name) : open_named(name);
}

const struct zone *zone_find(struct span name)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	const struct zone *zone = opened_last;
	while (zone && !(zone->found_as && span_equal(name, span_of(zone->found_as))))
		zone = zone->opened_before;
	if (!zone) {
		struct buf copy = { 0 };
		buf_add(&copy, name);
		zone = open_named(buf_string(&copy));
		if (zone && zone == opened_last)
			opened_last->found_as = copy.ptr;
		else
			buf_free(&copy);
	}
	pthread_mutex_unlock(&lock);
	return zone;
}

bool zone_has_rules(const struct zone *zone)
{
	return zone->tables != NULL;
}

bool machine_is_on_utc(instant now)
{
	/* libc takes a TZ that it does not know for UTC. */
	const struct zone *const zone = zone_open("local");
	for (int month = 0; zone && month < 12; month++)
		if (zone_period(zone, whole_seconds(now - month * 30 * DAY))->offset != 0)
			return false;
	return true;
}

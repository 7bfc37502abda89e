/* From a name to a zone. libc takes any name, and means UTC by one that it does not know, so names are checked here. */
#include "time/zone.h"

#include "base/buf.h"
#include "base/fail.h"
#include "base/memory.h"
#include "time/offset.h"
#include "time/zone_file.h"

#include <stdlib.h>

static const struct zone utc = { .fixed = { -FOREVER, FOREVER, 0, "UTC" } };
static const struct period no_period = { -FOREVER, -FOREVER, 0, "" };
static struct zone *opened_last;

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
	/* With TZ in place before there are threads, a later putenv does not move the environment under them. */
	if (putenv(zone->setting) != 0)
		fail(EXIT_DATA, "out of memory");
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

const struct zone *zone_open(const char *name)
{
	/* Opening a zone overwrites TZ. */
	static struct buf users_copy;
	static const char *users_value;
	const char *const given = getenv("TZ");
	if (!opened_last && !users_value && given) {
		buf_add(&users_copy, span_of(given));
		users_value = buf_string(&users_copy);
	}

	if (strcmp(name, "local") == 0)
		return open_local(users_value);
	return is_sign(name[0]) ? open_fixed(name) : open_named(name);
}

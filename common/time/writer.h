/* Writing times: RFC 3339, or what --time-out asks for. One writer for each thread. */
#pragma once

#include "base/escape.h"
#include "time/zone.h"

struct time_style {
	const struct zone *zone;
	const char *format; /* the argument of --time-out, or NULL */
	int decimals;       /* at least these; more, up to 3, 6 or 9, for a time that needs them */
};

struct time_writer;

struct time_writer *time_writer_new(struct time_style style);
void time_writer_free(struct time_writer *writer); /* takes NULL too */

struct shown show_time(instant time, const struct zone *zone); /* slow: for a message */

/* Padded, free of tabs and line ends, and valid until the writer's next call. */
struct span time_writer_text(struct time_writer *writer, instant time);

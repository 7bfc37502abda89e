/* Times in options: a timestamp; a day or a time of day (yesterday, 10:30); or a span before now, which may be floored
 * to a grid (90m, -1h, 1 hour ago, 1d@1d, @1h). */
#pragma once

#include "time/zone.h"

/* Returns NULL, or what is wrong, to follow the quoted text in a message. `format` is that of -F, or NULL. */
const char *bound_parse(const char *text, const char *format, const struct zone *zone, instant now, instant *bound);

/* Whether a text that bound_parse accepts is counted from now. */
bool bound_is_relative(const char *text, const struct zone *zone, instant now);

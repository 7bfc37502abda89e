/* Times in options: a timestamp, or a span before now that may be floored to a grid (90m, 1d@1d, @1h). */
#pragma once

#include "time/zone.h"

/* Returns NULL, or what is wrong, to follow the quoted text in a message. `format` is that of -F, or NULL. */
const char *bound_parse(const char *text, const char *format, const struct zone *zone, instant now, instant *bound);

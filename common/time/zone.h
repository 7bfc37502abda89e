/* Time zones. A zone never changes once open, lasts until exit, and may be shared between threads. */
#pragma once

#include "time/instant.h"

struct zone;

const struct zone *zone_utc(void);

/* An IANA name, an offset like +05:30, or "local"; NULL if unknown. Call it before starting threads. */
const struct zone *zone_open(const char *name);

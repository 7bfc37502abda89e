/* Time zones. A zone never changes once open, lasts until exit, and may be shared between threads. */
#pragma once

#include "time/instant.h"

struct zone;

const struct zone *zone_utc(void);

/* Call it before starting threads, which may then meet the names of zones in their input. */
void zones_init(void);

/* An IANA name, an offset like +05:30, or "local"; NULL if unknown. Call it before starting threads. */
const struct zone *zone_open(const char *name);

bool zone_has_rules(const struct zone *zone); /* else it is a fixed offset */

/* Whether the machine's local time is UTC all through the year before `now`. Call it before starting threads. */
bool machine_is_on_utc(instant now);

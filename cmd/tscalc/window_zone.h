/* The calendar of windows that were made in a zone which -z does not name. While they all have one offset from UTC,
 * that will do for it. Once the offset changes, days and months cannot be counted, and the run stops. */
#pragma once

#include "run/run.h"

/* Adds a filter to the run that watches the column, and returns the zone of its first offset. */
const struct zone *window_zone_bind(struct run *run, size_t column);

/* Which bins a change of the raw rows puts out of date, and which changes can no longer be made. */
#pragma once

#include "store.h"

/* Whole bins of the finest tier within a day, and a minute or more, so that there are few to keep as pending. */
struct window grain_around(const struct store *store, instant time);

/* Whether bins that a row in this range would change were made from rows that are gone. */
bool is_past_changing(const struct store *store, struct window range);

/* Marks the bins of rows that were added or removed. The set grows meanwhile. */
void mark_pending(struct store *store, range_set *touched);

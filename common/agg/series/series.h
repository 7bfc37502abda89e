/* The step before counters and time weights: it walks each series' readings in time order, and adds what they
 * amount to in each window to the groups. */
#pragma once

#include "agg/engine.h"

/* The groups go to the tables, which are trimmed unless the plan is incremental. */
struct series_set *series_new(const struct plan *plan, struct run *run, struct group_tables *tables,
                              struct counter_bases *bases);
void series_free(struct series_set *set); /* takes NULL too */

/* Each row's series: its keys and its --series columns. Call it before the bad rows are taken as known. */
const struct span *series_keys(const struct series_set *set, const struct span *keys, struct evaluation at);

/* Keeps the readings of the rows that are not dropped, and of those before --since. `windows` may be NULL. */
void series_add(struct series_set *set, const struct span *series, const struct agg_input *inputs,
                const instant *windows, struct batch *batch);

/* Walks the readings before `bound`, and lets values hold up to it. END_OF_TIME ends the input.
 * False if an incremental run met a series that would have stopped another. */
bool series_walk(struct series_set *set, instant bound);

bool series_are_holding(const struct series_set *set); /* a value held on past the last bound */
void series_report(const struct series_set *set);      /* warns of what the walks so far have met */

/* All that later walks need, for an incremental plan. Saving ends the set's use; loading comes before any. */
void series_save(struct series_set *set, struct buf *out);
void series_load(struct series_set *set, struct decoder *in);

/* The stage before the counter functions: it turns each series' readings, in time order, into steps. */
#pragma once

#include "agg/engine.h"
#include "agg/groups.h"

struct series_stage *series_new(const struct plan *plan, size_t threads, struct counter_bases *bases);
void series_free(struct series_stage *stage); /* takes NULL too */

/* Each row's series: its keys and its --series columns. Call it before the bad rows are taken as known. */
const struct span *series_keys(const struct series_stage *stage, const struct span *keys, struct evaluation at);

/* Keeps the readings of the rows that are not dropped, and of those before --since. `windows` may be NULL. */
void series_add(struct series_stage *stage, const struct span *series, const struct agg_input *inputs,
                const instant *windows, struct batch *batch);

/* Adds the steps of the readings before `bound` to the groups, using one table for each thread.
 * False if an incremental run met a series that would have stopped another. */
bool series_step(struct series_stage *stage, instant bound, struct groups *parts);

void series_report(struct series_stage *stage); /* after the last step */

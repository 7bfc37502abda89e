/* The stage that puts rows in groups, and passes on a result for each: all at the end, or as a watermark closes their
 * windows. Its batches have the plan's output schema, less the results that are expressions. */
#pragma once

#include "agg/plan.h"

/* Where counters stand, so that one run can take up the steps of another. */
struct counter_bases {
	struct buf lines; /* for each series: its cells, then the base of each counter */
	instant before;   /* they stand for every reading before this time */
};

/* `bases` may be NULL; otherwise the run starts from them, and moves them on to its --until. */
struct stage *engine_new(const struct plan *plan, struct run *run, struct counter_bases *bases);

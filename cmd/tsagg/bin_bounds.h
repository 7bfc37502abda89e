/* Under --merge, refuses a --since or --until that falls within a stored bin: the bin would count whole or not at all,
 * unlike its raw rows. */
#pragma once

#include "agg/plan.h"
#include "run/run.h"

/* The stage goes before the engine. NULL if there is no bound, or the width of the bins is not known. */
struct stage *bin_bounds_stage_bind(const struct plan *plan, struct run *run);

/* Fits a call of tsagg to the columns of its input. */
#pragma once

#include "agg/plan.h"
#include "run/windowing.h"

/* The steps before and after plan_aggregates. The windowing is set up if the call has a grid. */
void bind_windows_and_keys(struct plan *plan, struct windowing *windowing);
void bind_row_times(struct plan *plan);

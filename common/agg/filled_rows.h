/* Under --merge, the stage that drops what --fill wrote: a row with a count of 0, unless a reading held through its
 * window. */
#pragma once

#include "agg/plan.h"

struct stage *filled_rows_stage_new(const struct plan *plan, const struct expr *count);

/* When each row of a snapshot ends: after an interval, at a time, or after a number of seconds. */
#pragma once

#include "agg/plan.h"

/* What the end column holds. Threads share one, which starts as row_ends_kind gives it. */
enum end_kind { ENDS_UNKNOWN, ENDS_IN_SECONDS, ENDS_AT_TIMES };

enum end_kind row_ends_kind(const struct plan *plan);

/* END_OF_TIME for a row that is still open. It may reject rows. The first end of the input awaits the worker's turn. */
const instant *row_ends_read(const struct plan *plan, _Atomic enum end_kind *kind, struct evaluation at);

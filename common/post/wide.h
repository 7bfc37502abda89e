/* --wide: the stage that makes one row of each window, with columns for each key. The keys are known only at the end,
 * so the rows wait in the run's spool. They must come in the order of their windows. */
#pragma once

#include "run/run.h"

/* `wide` must be empty, and is the schema of the next stage. It is complete once that is opened. */
struct stage *wide_stage_new(const struct schema *tall, struct schema *wide, struct run *run);

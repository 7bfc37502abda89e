/* Snapshot windows: the stage that takes the engine's place under --snapshot. It sorts the starts and ends of the rows
 * in bounded memory, and then sweeps over them. */
#pragma once

#include "agg/plan.h"

struct stage *snapshot_stage_new(const struct plan *plan, struct run *run);

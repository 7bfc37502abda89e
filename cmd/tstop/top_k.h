/* tstop's stage: for each key, the rows that rank highest. */
#pragma once

#include "rank.h"
#include "run/run.h"

/* Its batches are whole rows of the run's input. */
struct stage *top_stage_bind(struct run *run, const struct top_spec *spec);

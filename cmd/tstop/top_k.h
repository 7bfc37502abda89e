/* tstop's engine: for each key, the rows that rank highest. */
#pragma once

#include "run/run.h"

struct top_spec {
	const char *keys; /* or NULL */
	const char *by;   /* NULL ranks whole buckets */
	uint64_t limit;
	bool reverse, ties;
};

/* Its batches are whole rows of the run's input. */
struct stage *top_stage_bind(struct run *run, const struct top_spec *spec);

/* tssuppress's engine: the earliest row of each window and key. */
#pragma once

#include "run/run.h"

struct suppress_spec {
	const char *keys, *id; /* NULL where not given */
	const struct grid *grid;
	bool counts;
};

/* The watermark at which a survivor of this time is final. */
instant survivor_due(const void *spec, instant time);

/* Adds the columns of its batches to `output`, which must outlast it. */
struct stage *suppress_stage_bind(struct run *run, const struct suppress_spec *spec, struct schema *output);

/* tstop's engine: for each key, the rows that rank highest. */
#pragma once

#include "run/run.h"

struct top_spec {
	const char *keys, *where; /* NULL where not given */
	const char *by;           /* NULL ranks whole buckets */
	uint64_t limit;
	bool reverse, ties;
};

void top_run(struct run *run, const struct top_spec *spec, struct output *output);

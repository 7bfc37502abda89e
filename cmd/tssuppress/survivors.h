/* tssuppress's engine: the earliest row of each window and key. */
#pragma once

#include "run/run.h"

struct suppress_spec {
	const char *keys, *where, *id; /* NULL where not given */
	const struct grid *grid;
	bool counts;
	duration delay;
};

void suppress_prepare(const struct suppress_spec *spec, struct run_settings *settings); /* before the run opens */
void suppress_run(struct run *run, const struct suppress_spec *spec, struct output *output);

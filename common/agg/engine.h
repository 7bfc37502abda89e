/* tsagg's engine, which tstier uses too. */
#pragma once

#include "run/run.h"

enum fill_kind { FILL_NONE, FILL_NULL, FILL_ZERO, FILL_PREVIOUS, FILL_LINEAR };

#define NO_PRECISION INT32_MAX

/* Where counters stand, so that one run can take up the steps of another. */
struct counter_bases {
	struct buf lines; /* for each series: its cells, then the base of each counter */
	instant before;   /* they stand for every reading before this time */
};

/* The arguments of tsagg's options; NULL, unset or zero where one is not given. */
struct agg_spec {
	const char *aggregates, *keys, *series, *where, *having, *snapshot, *empty;
	const struct grid *grid;
	bool merge;
	struct interval resolution;
	enum fill_kind fill;
	int32_t precision;
	duration stale_after, delay;

	bool quiet;    /* gives no note that is only advice */
	bool tolerant; /* no counter stops the run: of two readings at one time, the higher counts, with a note */
	struct counter_bases *bases; /* optional; the run starts from them, and moves them on to its --until */
};

/* Refuses options that do not go together, before any input is read, and settles the defaults of a live run. */
void agg_prepare(struct agg_spec *spec, struct run_settings *settings);

/* Reads all rows of a run that was just opened, and writes the results, the header too. The output is not ended. */
void agg_run(struct run *run, const struct agg_spec *spec, struct output *output);

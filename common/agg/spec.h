/* A query of tsagg, parsed but not yet bound to an input. tstier holds one too. */
#pragma once

#include "expr/syntax.h"
#include "table/schema.h"

/* The arguments of AGGREGATES, -g and --series. The last two may be NULL. */
struct agg_text {
	const char *aggregates, *keys, *series;
};

/* NULL, unset or zero where an option is not given. */
struct agg_spec {
	syntax_list aggregates, keys, series;
	bool has_series; /* though the list may be empty */

	const struct grid *grid;
	bool ignores_bucket; /* -i all: the input's windows are only times */
	const char *snapshot;
	duration session_gap;
	bool merge;
	struct interval resolution;   /* of the input's bins */
	const char *resolution_label; /* for a resolution column before the results */
	duration stale_after;
	int wrap_bits; /* of counters: 32 or 64 */

	bool is_incremental; /* a watermark closes the windows, so no series may stop the run */
	bool is_live;        /* and it does so while rows come, so no groups may be written out */
	bool quiet;          /* gives no warning that is only advice */
	/* No counter stops the run: of two readings at one time the higher counts, and a negative one is left out,
	 * each with a warning. */
	bool tolerant;
};

/* Sets the lists. The schema tells which odd text is a column's name, and the syntax lasts as long as it does.
 * Set `merge` first. */
void agg_spec_parse(struct agg_spec *spec, struct agg_text text, struct schema *schema);
void agg_spec_release(struct agg_spec *spec);

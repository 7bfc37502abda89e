/* --fill: holds the results of the windows that have rows, and passes them on with rows for the windows between.
 * They must come by window, then by key. */
#pragma once

#include "agg/aggregate.h"
#include "table/stage.h"

enum fill_kind { FILL_NONE, FILL_NULL, FILL_ZERO, FILL_PREVIOUS, FILL_LINEAR };

struct fill_options {
	enum fill_kind kind;
	struct window range; /* --since and --until */
	/* Windows are closed by a watermark, so a key is filled only from its first row until it goes stale. */
	bool is_incremental;
	duration stale_after;
	const enum gap *gaps;   /* for each column; copied */
	struct span resolution; /* for a column of that role */
};

/* The schema has a grid. */
struct stage *fill_stage_new(const struct schema *schema, const struct fill_options *options, size_t threads);

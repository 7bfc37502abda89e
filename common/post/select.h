/* The stage that passes on some columns of each batch, in another order, without copying them. */
#pragma once

#include "table/schema.h"
#include "table/stage.h"

struct selection {
	/* For each new column the old one, named only once, or NO_COLUMN for one that a later stage sets. */
	const size_t *sources;
	size_t count;
	size_t row_width; /* how many of the new columns batch->rows spell; they are left out if it is 0 */
};

struct stage *select_stage_new(struct selection selection, size_t threads); /* copies the sources */

/* Makes `view`, which has the selection's columns and the capacity of `batch`, show the rows of that. */
void select_rows(struct selection selection, const struct batch *batch, struct batch *view);

/* The stage that computes series functions: for each row, a value from the other rows of its key.
 *
 * A late row may change any earlier result, so it holds all rows, in the run's spool, and passes them on in their
 * order at the end. It runs functions of which none needs another's result; nested ones take a stage each. */
#pragma once

#include "run/run.h"

enum series_kind {
	SERIES_PREV,
	SERIES_PREV_BY_SPAN,
	SERIES_CUMSUM,
	SERIES_MOVING_SUM,
	SERIES_MOVING_MIN,
	SERIES_MOVING_MAX,
	SERIES_KEY_SUM, /* over all of the key's rows; it alone needs no time */
};

/* Its members are columns. Only the argument of a prev may be other than numbers; the result is held as it is. */
struct series_call {
	enum series_kind kind;
	size_t argument, result;
	size_t count; /* of the values in a moving sum, or NO_COLUMN */
	struct interval span;
};

/* The stage takes over the lists, but for the keys, which must outlast it, as must the schema. */
struct series_spec {
	const struct schema *schema;
	const size_t *keys; /* columns of cells */
	size_t key_count;
	const struct zone *zone; /* whose calendar spans follow */
	LIST(struct series_call) calls;
	bool refuses_equal_times; /* within a key */

	/* What later stages need. */
	LIST(size_t) kept;
	size_t row_width; /* of batch->rows, or 0 */
	bool keeps_times;
};

struct stage *series_stage_new(struct series_spec spec, struct run *run);

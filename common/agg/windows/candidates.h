/* Private: for min or max in a snapshot, the live rows of one key that may yet be the result. A row cannot, once a
 * better one lasts as long. */
#pragma once

#include "agg/aggregate.h"
#include "base/heap.h"

/* Empty when zeroed. */
struct candidates {
	struct heap best_first;
	size_t kept; /* by the last pruning */
};

/* The memory of all candidates of one slot. Empty when zeroed, but for the slot. */
struct candidate_pool {
	const struct agg_slot *slot;
	struct arena memory;
	LIST(void *) spare, pruned;
};

/* Loads the state of a row that lasts from `now` until `end`. */
void candidates_add(struct candidates *candidates, struct candidate_pool *pool, instant now, instant end,
                    struct decoder *saved);

/* The state of the best row that lasts past `now`, or NULL. */
const void *candidates_best(struct candidates *candidates, struct candidate_pool *pool, instant now);

void candidates_release(struct candidates *candidates, struct candidate_pool *pool);
void candidate_pool_release(struct candidate_pool *pool);

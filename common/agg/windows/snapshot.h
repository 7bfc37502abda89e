/* Snapshot windows. Each row is a group of its own, which is merged into its key's state at its start and taken
 * out again at its end. */
#pragma once

#include "agg/results.h"

struct snapshot *snapshot_new(const struct plan *plan, size_t threads);
void snapshot_free(struct snapshot *snapshot);

/* When each row ends; END_OF_TIME if it is still open. The first end of the input awaits the worker's turn. */
const instant *snapshot_ends(struct snapshot *snapshot, struct evaluation at);

char **snapshot_add_rows(struct groups *groups, struct batch *batch, const struct span *keys, const instant *ends);

/* Takes all rows, in the order of their starts. */
void snapshot_sweep(struct snapshot *snapshot, const struct group_list *rows, struct results *results);

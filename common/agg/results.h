/* Finishes groups into batches, for the stage after the engine. */
#pragma once

#include "agg/bucket_labels.h"
#include "agg/groups.h"
#include "agg/plan.h"

struct results *results_new(const struct plan *plan, const struct stage *engine, size_t threads);
void results_free(struct results *results);

/* Freezes the output and opens the next stage, if that is yet to do. Windows are written as the labels have them,
 * or where those are NULL with at least so many decimals. */
void results_open(struct results *results, int decimals, const struct bucket_labels *labels);

/* Passes on the first `count` groups of the list, and releases their states. */
void results_emit(struct results *results, const struct group_list *groups, size_t count);

/* The same for all groups of a merge. `labels` has those of their windows, or is NULL. */
void results_emit_merged(struct results *results, struct group_tables *tables, struct spill *labels);

/* The next groups, which must last until the thread's next call; none or NULL after the last. One thread at a time. */
typedef const struct group_list *group_claimer(void *context, size_t thread);

/* The same for groups that can only be made in order. Other threads finish those that came before meanwhile. */
void results_emit_claimed(struct results *results, group_claimer *claim, void *context);

/* Call it after each group that is added to a list, and `at_end`. It emits and clears the list when that is large. */
void results_emit_built(struct results *results, struct group_list *built, bool at_end);

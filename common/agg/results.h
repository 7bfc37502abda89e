/* From groups in order to lines of output: running totals, the values, --fill, --having and --empty. */
#pragma once

#include "agg/bucket_labels.h"
#include "agg/groups.h"
#include "agg/plan.h"
#include "time/writer.h"

/* Checks the names of the output and binds --having, so call it before the rows are read. */
struct results *results_new(struct plan *plan, struct output *output);
void results_free(struct results *results);

/* Settles the plan and writes the header, if that is yet to do. Windows are written as the spellings have them,
 * or in the style where those are NULL. */
void results_begin(struct results *results, struct time_style style, const struct bucket_labels *labels);

/* Takes the next `count` groups of the output from the start of the list, and releases their states. */
void results_take(struct results *results, const struct group_list *groups, size_t count);

/* Call it after each group that is added to a list, and `at_end`. It takes and clears the list when that is large. */
void results_take_built(struct results *results, struct group_list *built, bool at_end);

/* No more groups will come for windows that end by the watermark. Returns whether --fill has more to write later. */
bool results_close_through(struct results *results, instant watermark);

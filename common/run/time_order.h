/* The rules that read a time by the rows before it in its file: the repeated hour, and years that jump back.
 *
 * A worker waits for its turn only at a row in a repeated hour whose past lies in an earlier block. */
#pragma once

#include "run/run.h"
#include "time/repeated_hour.h"

struct time_order *time_order_new(struct run *run); /* the caller frees it with time_order_free */
void time_order_free(struct time_order *order);

/* Call it with every row of the input, filtered or not. It moves the times of a later hour, in `times` and for
 * whoever reads the batch's times again, and rejects a row whose year jumps back. */
void time_order_apply(struct time_order *order, struct batch *batch, const struct span *cells, instant *times,
                      struct time_findings findings);

/* In the worker's turn. False if the run ends at the block's first time, so that it must have no output. */
bool time_order_end_block(struct time_order *order, struct worker *worker);

void time_order_finish(struct time_order *order); /* prints the warning that is still due */

/* What a file's rows so far mean for the next. */
struct file_order {
	instant previous; /* the last time, or NO_TIME */
	struct hour_visit visit;
};

/* That of the rows before the source's resume_at, if it has any. It reads all of them. */
struct file_order order_of_skipped_rows(const struct run *run, const struct source *source,
                                        const struct time_form *form);

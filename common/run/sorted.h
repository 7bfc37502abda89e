/* --sorted: has the input skip what lies outside the range, and holds the rows that are read to the promise. */
#pragma once

#include "run/run.h"

/* Call it once the time is bound, before the first block. It may await the sample. */
struct sorted *sorted_new(struct run *run);
void sorted_free(struct sorted *sorted); /* takes NULL too */

/* Rejects a row that is too much earlier than one before it in its block. */
void sorted_check(struct sorted *sorted, struct batch *batch, const instant *times);

/* The same against the blocks before, in the worker's turn. False if the block must have no output. */
bool sorted_end_block(struct sorted *sorted, struct worker *worker);

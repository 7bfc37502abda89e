/* Drives the stages after one that holds rows: workers make batches of those rows at once, and flush them in order.
 * A value that a later stage cannot read ends the run. */
#pragma once

#include "base/sort.h"
#include "table/schema.h"
#include "table/stage.h"

/* `from` drives `from->next`, with batches of this schema. */
struct emitter *emitter_new(const struct stage *from, const struct schema *schema, size_t threads);
void emitter_free(struct emitter *emitter); /* takes NULL too */

/* Fills the batch with the batch->count rows from `first` on. It is called on several threads at once. */
typedef void batch_maker(void *context, struct batch *batch, size_t first);

/* Returns once all `count` rows are flushed. `is_heavy` has even a few rows spread over threads. */
void emit_rows(struct emitter *emitter, size_t count, bool is_heavy, batch_maker *make, void *context);

/* Sets some of the next rows aside for a thread, and returns how many: 0 after the last. One thread at a time. */
typedef size_t row_claimer(void *context, size_t thread);

/* For rows that are read in order, and finished on several threads. `first` counts within the thread's claim. */
void emit_claimed(struct emitter *emitter, row_claimer *claim, batch_maker *make, void *context);

/* Appends the next rows to the batch, and none after the last. One thread calls it at a time. */
typedef void batch_generator(void *context, struct batch *batch);

/* For rows that can only be made in order. `about` is roughly how many there will be. */
void emit_generated(struct emitter *emitter, size_t about, batch_generator *generate, void *context);

/* For a batch_maker of whole rows that lie scattered in memory: starts loading them, and returns batch->rows. */
struct span *emit_start_rows(struct batch *batch, const struct sort_item *items, size_t row_width);

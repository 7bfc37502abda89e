/* Some rows, column by column. Readers make batches, stages pass them on, and the writer turns them into text.
 *
 * The schema says which vector holds a column: cells, numbers or times. NULL is an empty cell or one that spells it
 * (see value/type.h), NUMBER_NULL or NO_TIME. A column of times may have cells as well, which say how each is written.
 * Vectors are the batch's own, so a stage may change them in place. */
#pragma once

#include "table/worker.h"
#include "value/number.h"

enum { BATCH_ROWS = 512 };

struct batch {
	size_t count, capacity, column_count;

	/* For each column, a vector or NULL. */
	struct span **cells; /* padded, and spelled as in TSV: see base/cell_text.h */
	struct number **numbers;
	instant **instants;

	struct span *lines; /* as they were read, without the line end */
	struct span *rows;  /* as TSV, where whole rows are wanted; the cells in use then point into them */
	size_t row_width;   /* how many columns those spell, from the first on */
	instant *times;     /* each row's own, where the run reads them */
	bool *dropped;      /* rows to pass over */
	bool any_dropped;
	uint64_t position; /* of row 0; it grows in input order, and is no line number */

	/* Unless NULL, the seconds to add to each row's time in the column of that typing: see run/time_order.h. */
	int *time_shifts;
	const struct typing *shifted_typing;

	struct worker *worker; /* that has it */
	struct arena scratch;  /* for whatever lasts as long as these rows */
	struct arena vectors;
};

size_t batch_capacity(size_t cells_in_row); /* how many such rows stay in the cache */
struct batch *batch_new(size_t column_count, size_t capacity, struct worker *worker);
void batch_free(struct batch *batch); /* takes NULL too */
void batch_clear(struct batch *batch);

void *batch_new_vector(struct batch *batch, size_t item_size); /* for the functions below */

/* A column's vector, which is made on first use and outlasts batch_clear. */
static inline struct span *batch_cells(struct batch *batch, size_t column)
{
	if (UNLIKELY(!batch->cells[column]))
		batch->cells[column] = batch_new_vector(batch, sizeof(struct span));
	return batch->cells[column];
}

static inline struct number *batch_numbers(struct batch *batch, size_t column)
{
	if (UNLIKELY(!batch->numbers[column]))
		batch->numbers[column] = batch_new_vector(batch, sizeof(struct number));
	return batch->numbers[column];
}

static inline instant *batch_instants(struct batch *batch, size_t column)
{
	if (UNLIKELY(!batch->instants[column]))
		batch->instants[column] = batch_new_vector(batch, sizeof(instant));
	return batch->instants[column];
}

/* A vector that lasts until batch_clear. */
#define BATCH_VECTOR(batch, type) ((type *)arena_alloc(&(batch)->scratch, (batch)->count * sizeof(type)))

/* A vector of false: a mask under which no row can become a bad row. */
static inline const bool *batch_no_rows(struct batch *batch)
{
	return memset(BATCH_VECTOR(batch, bool), 0, batch->count * sizeof(bool));
}

static inline void batch_drop(struct batch *batch, size_t row)
{
	batch->dropped[row] = batch->any_dropped = true;
}

/* Drops a row, and records it with the worker. That may end the batch before the row. Ignores a dropped row. */
void batch_reject(struct batch *batch, size_t row, struct bad_row bad);
void batch_remove_dropped(struct batch *batch);

/* Sets a row's first `count` cells from padded text that has tabs between them. */
void batch_split_cells(struct batch *batch, size_t row, struct span joined, size_t count);
void batch_split_rows(struct batch *batch); /* gives cells to every column that `rows` spell */

/* For each row, its cell of each part, trimmed, with the separator between them. A lone part is returned as it
 * is, for a keymap that trims. */
const struct span *batch_join(struct batch *batch, const struct span *const *parts, size_t part_count, char separator);

#include "table/batch.h"

#include "base/mask.h"

#include <stdlib.h>

size_t batch_capacity(size_t cells_in_row)
{
	enum { CELLS_IN_BATCH = 1 << 14, LEAST_ROWS = 8 };
	return MAX(MIN(BATCH_ROWS, CELLS_IN_BATCH / (cells_in_row + 1)), LEAST_ROWS);
}

struct batch *batch_new(size_t column_count, size_t capacity, struct worker *worker)
{
	struct batch *const batch = NEW(struct batch, 1);
	batch->capacity = capacity;
	batch->column_count = column_count;
	batch->worker = worker;
	batch->cells = NEW(struct span *, column_count);
	batch->numbers = NEW(struct number *, column_count);
	batch->instants = NEW(instant *, column_count);
	batch->lines = NEW(struct span, capacity);
	batch->dropped = NEW(bool, capacity);
	return batch;
}

void batch_free(struct batch *batch)
{
	if (!batch)
		return;
	free(batch->numbers);
	free(batch->instants);
	free(batch->cells);
	free(batch->lines);
	free(batch->dropped);

	arena_free(&batch->scratch);
	arena_free(&batch->vectors);
	free(batch);
}

void *batch_new_vector(struct batch *batch, size_t item_size)
{
	return arena_alloc(&batch->vectors, batch->capacity * item_size);
}

static void forget_dropped(struct batch *batch)
{
	if (batch->any_dropped)
		memset(batch->dropped, 0, batch->capacity * sizeof *batch->dropped);
	batch->any_dropped = false;
}

void batch_clear(struct batch *batch)
{
	batch->count = 0;
	batch->rows = NULL;
	batch->times = NULL;
	batch->time_shifts = NULL;
	forget_dropped(batch);
	arena_reset(&batch->scratch);
}

void batch_reject(struct batch *batch, size_t row, struct bad_row bad)
{
	if (row >= batch->count || batch->dropped[row])
		return;
	batch_drop(batch, row);
	if (batch->times && batch->times[row] < batch->worker->excused_before)
		return;
	bad.line = batch->lines[row];
	worker_reject(batch->worker, bad);
	if (batch->worker->stops_at_bad || bad.severity != BAD_ROW)
		batch->count = row;
}

#define KEEP_ONLY(vector) \
	for (size_t i = 0; i < count; i++) \
	(vector)[i] = (vector)[kept[i]]

void batch_remove_dropped(struct batch *batch)
{
	if (!batch->any_dropped)
		return;
	uint32_t *const kept = BATCH_VECTOR(batch, uint32_t);
	size_t count = 0;
	for (size_t row = 0; row < batch->count; row++) {
		kept[count] = (uint32_t)row;
		count += !batch->dropped[row];
	}
	for (size_t column = 0; column < batch->column_count; column++) {
		if (batch->cells[column])
			KEEP_ONLY(batch->cells[column]);
		if (batch->numbers[column])
			KEEP_ONLY(batch->numbers[column]);
		if (batch->instants[column])
			KEEP_ONLY(batch->instants[column]);
	}
	if (batch->rows && batch->rows != batch->lines)
		KEEP_ONLY(batch->rows);
	if (batch->times)
		KEEP_ONLY(batch->times);
	if (batch->time_shifts)
		KEEP_ONLY(batch->time_shifts);
	KEEP_ONLY(batch->lines);
	batch->count = count;
	forget_dropped(batch);
}

void batch_split_cells(struct batch *batch, size_t row, struct span joined, size_t count)
{
	const char *at = joined.ptr, *const end = span_end(joined);
	for (size_t column = 0; column < count; column++) {
		const char *const tab = column + 1 < count ? find_byte(at, end, '\t') : end;
		batch_cells(batch, column)[row] = span_between(at, tab);
		at = MIN(tab + 1, end);
	}
}

void batch_split_rows(struct batch *batch)
{
	for (size_t row = 0; batch->rows && row < batch->count; row++)
		batch_split_cells(batch, row, batch->rows[row], batch->row_width);
}

const struct span *batch_join(struct batch *batch, const struct span *const *parts, size_t part_count, char separator)
{
	const size_t count = batch->count;
	if (part_count == 1)
		return parts[0];
	struct span *const joined = BATCH_VECTOR(batch, struct span);
	size_t size = count * part_count;
	for (size_t part = 0; part < part_count; part++)
		for (size_t row = 0; row < count; row++)
			size += parts[part][row].len;
	char *to = arena_alloc(&batch->scratch, size);
	for (size_t row = 0; row < count; row++) {
		const char *const start = to;
		for (size_t part = 0; part < part_count; part++) {
			to = copy_padded(to, span_trim(parts[part][row]));
			*to++ = separator;
		}
		joined[row] = span_between(start, to - (part_count > 0));
	}
	return joined;
}

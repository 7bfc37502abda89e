#include "table/batch.h"

#include <stdlib.h>

struct batch *batch_new(size_t column_count, size_t capacity)
{
	struct batch *const batch = NEW(struct batch, 1);
	batch->capacity = capacity;
	batch->column_count = column_count;
	batch->cells = NEW(struct span *, column_count);
	batch->lines = NEW(struct span, capacity);
	batch->dropped = NEW(bool, capacity);
	return batch;
}

void batch_free(struct batch *batch)
{
	if (!batch)
		return;
	for (size_t column = 0; column < batch->column_count; column++)
		free(batch->cells[column]);
	free(batch->cells);
	free(batch->lines);
	free(batch->dropped);
	free(batch->bad.at);
	arena_free(&batch->scratch);
	arena_free(&batch->bad_texts);
	free(batch);
}

void batch_use_column(struct batch *batch, size_t column)
{
	if (!batch->cells[column])
		batch->cells[column] = reallocate(NULL, batch->capacity, sizeof(struct span));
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
	forget_dropped(batch);
	arena_reset(&batch->scratch);
}

void batch_forget_bad(struct batch *batch)
{
	batch->bad.count = 0;
	batch->stopped = false;
	arena_reset(&batch->bad_texts);
}

void batch_reject_line(struct batch *batch, struct bad_row bad)
{
	enum { MORE_THAN_IS_SHOWN = 80 };
	if (!bad.text.ptr)
		bad.text = bad.line;
	bad.text = arena_copy(&batch->bad_texts, (struct span){ bad.text.ptr, MIN(bad.text.len, MORE_THAN_IS_SHOWN) });
	LIST_ADD(batch->bad, bad);
	batch->stopped |= batch->stop_at_bad || bad.severity != BAD_ROW;
}

void batch_reject(struct batch *batch, size_t row, struct bad_row bad)
{
	if (row >= batch->count || batch->dropped[row])
		return;
	batch_drop(batch, row);
	if (batch->times && batch->times[row] < batch->excused_before)
		return;
	bad.line = batch->lines[row];
	batch_reject_line(batch, bad);
	if (batch->stop_at_bad || bad.severity != BAD_ROW)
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
	for (size_t column = 0; column < batch->column_count; column++)
		if (batch->cells[column])
			KEEP_ONLY(batch->cells[column]);
	if (batch->rows && batch->rows != batch->lines)
		KEEP_ONLY(batch->rows);
	if (batch->times)
		KEEP_ONLY(batch->times);
	KEEP_ONLY(batch->lines);
	batch->count = count;
	forget_dropped(batch);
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

void batch_await_turn(const struct batch *batch)
{
	if (batch->order)
		turnstile_enter(batch->order, batch->block);
}

/* One value apart from its batch, for a stage that holds rows. Its column's storage says which member it is. */
#pragma once

#include "table/schema.h"

union datum {
	struct span cell;
	struct number number;
	instant time;
};

static inline union datum datum_null(enum storage storage)
{
	if (storage == AS_CELLS)
		return (union datum){ .cell = EMPTY_SPAN };
	return storage == AS_TIMES ? (union datum){ .time = NO_TIME } : (union datum){ .number = { .digits = 0 } };
}

static inline bool datum_is_null(union datum datum, enum storage storage)
{
	if (storage == AS_CELLS)
		return datum.cell.len == 0;
	return storage == AS_TIMES ? datum.time == NO_TIME : datum.number.kind == NUMBER_NULL;
}

static inline union datum datum_get(const struct batch *batch, size_t column, size_t row, enum storage storage)
{
	if (storage == AS_CELLS)
		return (union datum){ .cell = batch->cells[column][row] };
	if (storage == AS_TIMES)
		return (union datum){ .time = batch->instants[column][row] };
	return (union datum){ .number = batch->numbers[column][row] };
}

static inline void datum_put(struct batch *batch, size_t column, size_t row, enum storage storage, union datum datum)
{
	if (storage == AS_CELLS)
		batch_cells(batch, column)[row] = datum.cell;
	else if (storage == AS_TIMES)
		batch_instants(batch, column)[row] = datum.time;
	else
		batch_numbers(batch, column)[row] = datum.number;
}

/* A copy that lasts as long as the arena. */
static inline union datum datum_copy(union datum datum, enum storage storage, struct arena *arena)
{
	if (storage == AS_CELLS && datum.cell.len > 0)
		datum.cell = arena_copy_padded(arena, datum.cell);
	else if (storage == AS_CELLS)
		datum.cell = EMPTY_SPAN;
	else if (storage == AS_NUMBERS && datum.number.kind == NUMBER_BIG)
		datum.number = number_copy(datum.number, arena);
	return datum;
}

/* NULL for a cell that spells no number, and for a time. */
static inline struct number datum_number(union datum datum, enum storage storage, struct arena *arena)
{
	struct number number = { 0 };
	if (storage == AS_CELLS)
		(void)number_parse(datum.cell, LIMITS_OF_SUMS, arena, &number);
	return storage == AS_NUMBERS ? datum.number : number;
}

/* The number as a column of cells or numbers holds it. `written` is room to work in. */
static inline union datum datum_of_number(struct number number, enum storage storage, struct buf *written,
                                          struct arena *arena)
{
	if (storage == AS_NUMBERS)
		return (union datum){ .number = number };
	written->len = 0;
	number_write(written, number);
	return (union datum){ .cell = arena_copy_padded(arena, buf_span(written)) };
}

#include "post/round.h"

#include "table/datum.h"
#include "value/arithmetic.h"

struct round_stage {
	struct stage stage;
	const struct schema *schema;
	int32_t decimals;
};

/* A cell that was chosen from the input keeps its spelling unless it must be rounded. */
static void round_chosen_cells(struct span *cells, struct batch *batch, int32_t digits, int32_t decimals)
{
	struct buf written = { 0 };
	for (size_t row = 0; row < batch->count; row++) {
		struct number number;
		if (number_parse(cells[row], LIMITS_OF_SUMS, &batch->scratch, &number))
			continue;
		number = number_round(number, digits, decimals, &batch->scratch);
		cells[row] = datum_of_number(number, AS_CELLS, &written, &batch->scratch).cell;
	}
	buf_free(&written);
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct round_stage *const own = (struct round_stage *)stage;
	for (size_t index = 0; index < own->schema->columns.count; index++) {
		const struct column *const column = &own->schema->columns.at[index];
		const bool is_number = column->role == COLUMN_VALUE && column->typing->type == TYPE_NUMBER;
		if (!is_number || (!column->inexact && own->decimals == NO_PRECISION))
			continue;
		const int32_t digits = column->inexact ? SHOWN_DIGITS : INT32_MAX;
		if (column->storage == AS_CELLS) {
			round_chosen_cells(batch->cells[index], batch, digits, own->decimals);
			continue;
		}
		struct number *const numbers = batch->numbers[index];
		for (size_t row = 0; row < batch->count; row++)
			numbers[row] = number_round(numbers[row], digits, own->decimals, &batch->scratch);
	}
	stage_push(stage->next, batch);
}

struct stage *round_stage_new(const struct schema *schema, int32_t decimals)
{
	static const struct stage_ops ops = { .push = push };
	struct round_stage *const stage = STAGE_NEW(struct round_stage, &ops);
	stage->schema = schema;
	stage->decimals = decimals;
	return &stage->stage;
}

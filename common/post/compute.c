#include "post/compute.h"

struct compute_stage {
	struct stage stage;
	size_t column;
	const struct expr *expr;
};

static void push(struct stage *stage, struct batch *batch)
{
	const struct compute_stage *const own = (struct compute_stage *)stage;
	const struct evaluation at = { .batch = batch };
	switch (expr_storage(own->expr)) {
	case AS_CELLS: {
		const struct span *const cells = expr_cells(own->expr, at);
		memcpy(batch_cells(batch, own->column), cells, batch->count * sizeof *cells);
		break;
	}
	case AS_NUMBERS: {
		const struct number *const numbers = expr_numbers(own->expr, at);
		memcpy(batch_numbers(batch, own->column), numbers, batch->count * sizeof *numbers);
		break;
	}
	case AS_TIMES: {
		const instant *const times = expr_times(own->expr, at);
		memcpy(batch_instants(batch, own->column), times, batch->count * sizeof *times);
		break;
	}
	}
	stage_push(stage->next, batch);
}

struct stage *compute_stage_new(size_t column, const struct expr *expr)
{
	static const struct stage_ops ops = { .push = push };
	struct compute_stage *const stage = STAGE_NEW(struct compute_stage, &ops);
	stage->column = column;
	stage->expr = expr;
	return &stage->stage;
}

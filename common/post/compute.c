#include "post/compute.h"

struct compute_stage {
	struct stage stage;
	struct computation computation;
};

void compute_column(const struct computation *computation, struct batch *batch)
{
	const struct expr *const expr = computation->expr;
	const struct evaluation at = { .batch = batch };
	switch (computation->storage) {
	case AS_CELLS: {
		const struct span *const cells = expr_cells(expr, at);
		memcpy(batch_cells(batch, computation->column), cells, batch->count * sizeof *cells);
		/* Later stages go by the type. */
		if (expr_typing(expr)->late)
			typing_await_type(expr_typing(expr), cells, batch);
		break;
	}
	case AS_NUMBERS: {
		const struct number *const numbers = expr_numbers(expr, at);
		memcpy(batch_numbers(batch, computation->column), numbers, batch->count * sizeof *numbers);
		break;
	}
	case AS_TIMES: {
		const instant *const times = expr_times(expr, at);
		memcpy(batch_instants(batch, computation->column), times, batch->count * sizeof *times);
		break;
	}
	}
}

static void push(struct stage *stage, struct batch *batch)
{
	compute_column(&((struct compute_stage *)stage)->computation, batch);
	stage_push(stage->next, batch);
}

struct stage *compute_stage_new(struct computation computation)
{
	static const struct stage_ops ops = { .push = push };
	struct compute_stage *const stage = STAGE_NEW(struct compute_stage, &ops);
	stage->computation = computation;
	return &stage->stage;
}

#include "agg/filled_rows.h"

#include "agg/inputs.h"

struct filled_rows {
	struct stage stage;
	const struct plan *plan;
	const struct expr *count;
};

/* A row that a reading held through has an integral. So has one of --fill 0, but that does harm only if it has a min or
 * max too. */
static const bool *find_held_rows(const struct plan *plan, struct batch *batch)
{
	bool *const is_held = memset(BATCH_VECTOR(batch, bool), 0, batch->count);
	bool *const is_filled = memset(BATCH_VECTOR(batch, bool), 0, batch->count);
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		const bool is_integral = result->function && strcmp(result->function->name, "integral") == 0;
		if (!is_integral && !(result->function && result->function->ops->takes == TAKES_ORDERED))
			continue;
		const struct span *const cells =
		        expr_cells(result->slot->operand->expr, (struct evaluation){ .batch = batch });
		bool *const has_value = is_integral ? is_held : is_filled;
		for (size_t row = 0; row < batch->count; row++)
			has_value[row] |= !is_null(&plan->input->nulls, cells[row], TYPE_NUMBER);
	}
	for (size_t row = 0; row < batch->count; row++)
		is_held[row] &= !is_filled[row];
	return is_held;
}

static void drop_filled_rows(struct stage *stage, struct batch *batch)
{
	const struct expr *const count = ((const struct filled_rows *)stage)->count;
	const struct evaluation at = { .batch = batch };
	const struct number *const counts = expr_numbers(count, at);
	const bool all_positive = reject_negatives(count, counts, NEGATIVE_COUNT, at);
	if (!all_positive) {
		const bool *const is_held = find_held_rows(((const struct filled_rows *)stage)->plan, batch);
		for (size_t row = 0; row < batch->count; row++)
			if (counts[row].kind == NUMBER_SMALL && counts[row].digits == 0 && !is_held[row])
				batch_drop(batch, row);
	}
	batch_remove_dropped(batch);
	stage_push(stage->next, batch);
}

struct stage *filled_rows_stage_new(const struct plan *plan, const struct expr *count)
{
	static const struct stage_ops ops = { .push = drop_filled_rows };
	struct filled_rows *const filter = STAGE_NEW(struct filled_rows, &ops);
	filter->plan = plan;
	filter->count = count;
	return &filter->stage;
}

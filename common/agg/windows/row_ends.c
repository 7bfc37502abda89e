#include "agg/windows/row_ends.h"

#include "value/arithmetic.h"

/* Small numbers are seconds, unless they spell dates as the starts do. */
static enum end_kind kind_of_end(const struct plan *plan, struct span cell, struct arena *scratch)
{
	const struct typing *const starts = plan->input->columns.at[plan->time.columns[0]].typing;
	struct number number;
	struct timestamp stamp;
	const bool is_time = !timestamp_parse(&expr_typing(plan->row_end)->form, cell, &stamp);
	if (number_parse(cell, LIMITS_OF_INPUT, scratch, &number))
		return is_time ? ENDS_AT_TIMES : ENDS_UNKNOWN;
	if (is_time && stamp.unit == UNIT_SPELLED && starts->form.unit == UNIT_SPELLED)
		return ENDS_AT_TIMES;
	return number_compare(number, number_small(1000000000, 0)) < 0 ? ENDS_IN_SECONDS : ENDS_AT_TIMES;
}

enum end_kind row_ends_kind(const struct plan *plan)
{
	return plan->row_end && expr_typing(plan->row_end)->type == TYPE_TIME ? ENDS_AT_TIMES : ENDS_UNKNOWN;
}

static void await_kind(const struct plan *plan, _Atomic enum end_kind *kind, struct evaluation at)
{
	const struct span *const cells = expr_cells(plan->row_end, at);
	for (size_t row = 0; *kind == ENDS_UNKNOWN && row < at.batch->count; row++) {
		if (is_null(expr_typing(plan->row_end)->nulls, cells[row], TYPE_NUMBER))
			continue;
		worker_await_turn(at.batch->worker);
		if (*kind == ENDS_UNKNOWN)
			*kind = kind_of_end(plan, cells[row], &at.batch->scratch);
	}
}

static void reject_end(const struct plan *plan, struct batch *batch, size_t row, const char *problem)
{
	batch_reject(batch, row,
	             (struct bad_row){ .column = expr_typing(plan->row_end)->name,
	                               .text = batch->cells[plan->end_column][row],
	                               .problem = problem });
}

static instant end_after(const struct plan *plan, struct number seconds, struct batch *batch, size_t row)
{
	const duration longest = DAY * 366 * 10000;
	duration length = 0;
	if (seconds.kind == NUMBER_NULL)
		return NO_TIME;
	if (LIKELY(seconds.kind == NUMBER_SMALL && seconds.scale == 0))
		length = seconds.digits * SECOND;
	else if (!number_to_fixed(seconds, 9, &length))
		length = longest + 1;
	if (length > longest)
		reject_end(plan, batch, row, "is more seconds than there are in 10,000 years");
	return batch->times[row] + MIN(length, longest);
}

const instant *row_ends_read(const struct plan *plan, _Atomic enum end_kind *kind, struct evaluation at)
{
	struct batch *const batch = at.batch;
	instant *const ends = BATCH_VECTOR(batch, instant);
	if (!plan->row_end) {
		for (size_t row = 0; row < batch->count; row++)
			ends[row] = interval_add(plan->row_length, 1, batch->times[row], plan->zone);
		return ends;
	}
	await_kind(plan, kind, at);
	const instant *const times = *kind != ENDS_IN_SECONDS ? expr_times(plan->row_end, at) : NULL;
	const struct number *const seconds = times ? NULL : expr_numbers(plan->row_end, at);
	for (size_t row = 0; row < batch->count; row++) {
		ends[row] = times ? times[row] : end_after(plan, seconds[row], batch, row);
		if (ends[row] == NO_TIME)
			ends[row] = END_OF_TIME;
		else if (ends[row] < batch->times[row])
			reject_end(plan, batch, row, "ends before its row starts");
	}
	return ends;
}

/* Functions that give a number. */
#include "expr/functions.h"
#include "value/arithmetic.h"
#include "value/quantity.h"

static const struct number *floored(const struct expr *call, struct evaluation at)
{
	const struct number *const numbers = expr_shown_numbers(call->arguments[0], at);
	struct number *const results = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		results[row] = number_floor(numbers[row], &at.batch->scratch);
	return results;
}

static const struct number *absolute(const struct expr *call, struct evaluation at)
{
	const struct number *const numbers = expr_numbers(call->arguments[0], at);
	struct number *const results = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		results[row] =
		        number_sign(numbers[row]) < 0 ? number_negate(numbers[row], &at.batch->scratch) : numbers[row];
	return results;
}

static const struct number *rounded(const struct expr *call, struct evaluation at)
{
	enum { DECIMALS_MAX = 1 << 24 }; /* more than any number has */
	const struct number *const numbers = expr_shown_numbers(call->arguments[0], at);
	const int64_t *const places = call->arguments[1] ? argument_integers(call->arguments[1], at) : NULL;
	struct number *const results = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at) {
		const int64_t wanted = places ? places[row] : 0;
		const int32_t decimals = (int32_t)MAX(-DECIMALS_MAX, MIN(wanted, DECIMALS_MAX));
		results[row] = wanted == NO_INTEGER
		                       ? (struct number){ 0 }
		                       : number_round(numbers[row], INT32_MAX, decimals, &at.batch->scratch);
	}
	return results;
}

static void prepare_rounding(struct expr *call)
{
	require_number(call->arguments[0]);
	require_last_number(call);
	call->inexact = false;
}

static const struct number *square_root(const struct expr *call, struct evaluation at)
{
	const struct number *const numbers = expr_numbers(call->arguments[0], at);
	struct number *const results = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		results[row] = number_root_of_ratio(numbers[row], number_small(1, 0), &at.batch->scratch);
	return results;
}

static void prepare_square_root(struct expr *call)
{
	require_last_number(call);
	call->inexact = true;
}

static const struct number *seconds(const struct expr *call, struct evaluation at)
{
	const struct typing *const typing = call->arguments[0]->typing;
	const struct span *const cells = expr_cells(call->arguments[0], at);
	const struct span *const values = typing_values(typing, cells, TYPE_NUMBER, at.batch);
	struct number *const results = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at) {
		results[row] = duration_seconds(values[row], typing->collation.decimal, &at.batch->scratch);
		if (UNLIKELY(results[row].kind == NUMBER_NULL) && values[row].len > 0 && is_active(at, row))
			batch_reject(at.batch, row,
			             (struct bad_row){ .column = typing->name,
			                               .text = cells[row],
			                               .problem = "is not a duration such as 1.5s, 1m30s or 0:01:30" });
	}
	return results;
}

const struct scalar_function number_functions[] = {
	{ "floor", 1, 1, { .numbers = floored }, prepare_rounding },
	{ "round", 1, 2, { .numbers = rounded }, prepare_rounding },
	{ "abs", 1, 1, { .numbers = absolute }, require_last_number },
	{ "sqrt", 1, 1, { .numbers = square_root }, prepare_square_root },
	{ "seconds", 1, 1, { .numbers = seconds }, NULL },
	{ 0 },
};

/* if and coalesce, which evaluate a branch only for the rows that choose it. */
#include "expr/functions.h"

/* If another branch is exact, the result will not be rounded, so an inexact branch is rounded here. */
static const struct number *branch_numbers(const struct expr *call, const struct expr *branch, struct evaluation at)
{
	return call->inexact ? expr_numbers(branch, at) : expr_shown_numbers(branch, at);
}

/* Items of `size` bytes from `chosen` where the test is true, and else from `otherwise` or, without that, `null`. */
ALWAYS_INLINE const void *choose(struct evaluation at, const uint8_t *test, const void *chosen, const void *otherwise,
                                 const void *null, size_t size)
{
	char *const results = arena_alloc(&at.batch->scratch, at.batch->count * size);
	FOR_ROWS (at) {
		const char *const branch = test[row] == TRUTH_TRUE ? chosen : otherwise;
		memcpy(results + row * size, branch ? branch + row * size : null, size);
	}
	return results;
}

static const struct number *choose_numbers(struct evaluation at, const uint8_t *test, const struct number *chosen,
                                           const struct number *otherwise)
{
	return choose(at, test, chosen, otherwise, &(struct number){ 0 }, sizeof *chosen);
}

static const struct span *choose_cells(struct evaluation at, const uint8_t *test, const struct span *chosen,
                                       const struct span *otherwise)
{
	return choose(at, test, chosen, otherwise, &EMPTY_SPAN, sizeof *chosen);
}

static const struct number *if_numbers(const struct expr *call, struct evaluation at)
{
	const uint8_t *const test = expr_truths(call->arguments[0], at);
	const struct number *const chosen =
	        branch_numbers(call, call->arguments[1], narrowed(at, test, TRUTH_TRUE, true));
	const struct number *const otherwise =
	        call->arguments[2] ? branch_numbers(call, call->arguments[2], narrowed(at, test, TRUTH_TRUE, false))
	                           : NULL;
	return choose_numbers(at, test, chosen, otherwise);
}

static const struct span *if_cells(const struct expr *call, struct evaluation at)
{
	const uint8_t *const test = expr_truths(call->arguments[0], at);
	const struct span *const chosen = expr_plain_cells(call->arguments[1], narrowed(at, test, TRUTH_TRUE, true));
	const struct span *const otherwise =
	        call->arguments[2] ? expr_plain_cells(call->arguments[2], narrowed(at, test, TRUTH_TRUE, false)) : NULL;
	return choose_cells(at, test, chosen, otherwise);
}

static const struct number *coalesce_numbers(const struct expr *call, struct evaluation at)
{
	const struct number *const first = branch_numbers(call, call->arguments[0], at);
	uint8_t *const present = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		present[row] = first[row].kind != NUMBER_NULL;
	const struct number *const second =
	        branch_numbers(call, call->arguments[1], narrowed(at, present, TRUTH_TRUE, false));
	return choose_numbers(at, present, first, second);
}

static const struct span *coalesce_cells(const struct expr *call, struct evaluation at)
{
	enum type type;
	const struct span *const first = expr_values(call->arguments[0], at, &type);
	uint8_t *const present = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		present[row] = first[row].len > 0;
	const struct span *const second =
	        expr_plain_cells(call->arguments[1], narrowed(at, present, TRUTH_TRUE, false));
	return choose_cells(at, present, first, second);
}

/* A choice is a number if every branch is one. Among results, whose types are known, so is a column of numbers. */
static void prepare_choice(struct expr *call, size_t first_branch)
{
	bool all_numbers = true, any_exact = false;
	for (size_t i = first_branch; i < call->argument_count; i++) {
		const struct expr *const branch = call->arguments[i];
		all_numbers &= branch->computes_number ||
		               (!call->scope->sampler.await_rows && branch->typing->type == TYPE_NUMBER);
		any_exact |= !branch->inexact && branch->kind != SYNTAX_NUMBER;
		/* Text in quotes is then read as a number only in the rows that choose it. */
		if (branch->kind == SYNTAX_TEXT)
			call->arguments[i]->operation.numbers = NULL;
	}
	call->computes_number = all_numbers;
	call->inexact &= all_numbers && !any_exact;
}

static void prepare_if(struct expr *call)
{
	require_number(call->arguments[0]);
	prepare_choice(call, 1);
}

static void prepare_coalesce(struct expr *call)
{
	expr_await_vote(call->arguments[0]);
	prepare_choice(call, 0);
}

const struct scalar_function choice_functions[] = {
	{ "if", 2, 3, { .cells = if_cells, .numbers = if_numbers }, prepare_if },
	{ "coalesce", 2, 2, { .cells = coalesce_cells, .numbers = coalesce_numbers }, prepare_coalesce },
	{ 0 },
};

/* The functions of one row. A new one is a function here and a line in the table. */
#include "expr/node.h"
#include "value/arithmetic.h"

static const struct span *change_case(const struct expr *call, struct evaluation at, char first_letter)
{
	const uint64_t ones = EACH_BYTE(1), high = ones << 7;
	const struct span *const texts = expr_texts(call->arguments[0], at);
	struct span *const changed = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		char *const to = arena_alloc(&at.batch->scratch, texts[row].len);
		for (size_t i = 0; i < texts[row].len; i += 8) {
			uint64_t word;
			memcpy(&word, texts[row].ptr + i, sizeof word);
			const uint64_t from_first = (word | high) - ones * (uint64_t)first_letter;
			word ^= (from_first & ~((from_first | high) - ones * 26) & ~word & high) >> 2;
			memcpy(to + i, &word, sizeof word);
		}
		changed[row] = (struct span){ to, texts[row].len };
	}
	return changed;
}

static const struct span *lower(const struct expr *call, struct evaluation at)
{
	return change_case(call, at, 'A');
}

static const struct span *upper(const struct expr *call, struct evaluation at)
{
	return change_case(call, at, 'a');
}

/* Floored, and kept far from overflow. False for NULL. */
static bool whole_number(struct number number, int64_t *whole)
{
	const int64_t far = INT64_MAX / 4;
	int128 fixed = number.digits;
	if ((number.kind != NUMBER_SMALL || number.scale != 0) && !number_to_fixed(number, 0, &fixed))
		fixed = (int128)number_sign(number) * far;
	*whole = (int64_t)MAX(-far, MIN(fixed, far));
	return number.kind != NUMBER_NULL;
}

static const struct span *substr(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const struct number *const starts = expr_shown_numbers(call->arguments[1], at);
	const struct number *const lengths = call->arguments[2] ? expr_shown_numbers(call->arguments[2], at) : NULL;
	struct span *const parts = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		int64_t from, length = INT64_MAX / 2;
		parts[row] = EMPTY_SPAN;
		if (!whole_number(starts[row], &from) || (lengths && !whole_number(lengths[row], &length)))
			continue;
		const int64_t start = MAX(from - 1, 0), end = MIN(from - 1 + length, (int64_t)texts[row].len);
		if (start < end)
			parts[row] = span_between(texts[row].ptr + start, texts[row].ptr + end);
	}
	return parts;
}

static struct span field_of(struct span text, struct span separator, int64_t number)
{
	for (; number >= 1; number--) {
		const char *const found = separator.len == 1  ? memchr(text.ptr, separator.ptr[0], text.len)
		                          : separator.len > 1 ? span_find(text, separator)
		                                              : NULL;
		if (number == 1)
			return found ? span_between(text.ptr, found) : text;
		if (!found)
			break;
		text = span_between(found + separator.len, span_end(text));
	}
	return EMPTY_SPAN;
}

static const struct span *split(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const struct span *const separators = expr_texts(call->arguments[1], at);
	const struct number *const numbers = expr_shown_numbers(call->arguments[2], at);
	struct span *const fields = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		int64_t number;
		fields[row] = whole_number(numbers[row], &number) ? field_of(texts[row], separators[row], number)
		                                                  : EMPTY_SPAN;
	}
	return fields;
}

static const struct span *match(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	struct regex *const regex = regex_of(call, at);
	struct span *const captured = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		captured[row] = !at.active || at.active[row] ? regex_capture(regex, texts[row]) : EMPTY_SPAN;
	return captured;
}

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

/* Beside an exact branch, which must not be rounded, an inexact one is rounded at once. */
static const struct number *branch_numbers(const struct expr *call, const struct expr *branch, struct evaluation at)
{
	return call->inexact ? expr_numbers(branch, at) : expr_shown_numbers(branch, at);
}

#define CHOOSE(type, truths, chosen, otherwise, null) \
	type *const results = BATCH_VECTOR(at.batch, type); \
	FOR_ROWS (at) \
		results[row] = (truths)[row] == TRUTH_TRUE ? (chosen)[row] : (otherwise) ? (otherwise)[row] : (null); \
	return results

static const struct number *if_numbers(const struct expr *call, struct evaluation at)
{
	const uint8_t *const test = expr_truths(call->arguments[0], at);
	const struct number *const chosen =
	        branch_numbers(call, call->arguments[1], narrowed(at, test, TRUTH_TRUE, true));
	const struct number *const otherwise =
	        call->arguments[2] ? branch_numbers(call, call->arguments[2], narrowed(at, test, TRUTH_TRUE, false))
	                           : NULL;
	CHOOSE(struct number, test, chosen, otherwise, (struct number){ 0 });
}

static const struct span *if_cells(const struct expr *call, struct evaluation at)
{
	const uint8_t *const test = expr_truths(call->arguments[0], at);
	const struct span *const chosen = expr_plain_cells(call->arguments[1], narrowed(at, test, TRUTH_TRUE, true));
	const struct span *const otherwise =
	        call->arguments[2] ? expr_plain_cells(call->arguments[2], narrowed(at, test, TRUTH_TRUE, false)) : NULL;
	CHOOSE(struct span, test, chosen, otherwise, EMPTY_SPAN);
}

static const struct number *coalesce_numbers(const struct expr *call, struct evaluation at)
{
	const struct number *const first = branch_numbers(call, call->arguments[0], at);
	uint8_t *const present = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		present[row] = first[row].kind != NUMBER_NULL;
	const struct number *const second =
	        branch_numbers(call, call->arguments[1], narrowed(at, present, TRUTH_TRUE, false));
	CHOOSE(struct number, present, first, second, (struct number){ 0 });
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
	CHOOSE(struct span, present, first, second, EMPTY_SPAN);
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

static void prepare_last_numbers(struct expr *call)
{
	require_number(call->arguments[call->argument_count - 1]);
}

static void prepare_substr(struct expr *call)
{
	require_number(call->arguments[1]);
	prepare_last_numbers(call);
}

static void prepare_floor(struct expr *call)
{
	prepare_last_numbers(call);
	call->inexact = false;
}

static const struct scalar_function functions[] = {
	{ "lower", 1, 1, { .texts = lower }, NULL },
	{ "upper", 1, 1, { .texts = upper }, NULL },
	{ "substr", 2, 3, { .texts = substr }, prepare_substr },
	{ "split", 3, 3, { .texts = split }, prepare_last_numbers },
	{ "match", 2, 2, { .texts = match }, prepare_regex },
	{ "floor", 1, 1, { .numbers = floored }, prepare_floor },
	{ "abs", 1, 1, { .numbers = absolute }, prepare_last_numbers },
	{ "if", 2, 3, { .cells = if_cells, .numbers = if_numbers }, prepare_if },
	{ "coalesce", 2, 2, { .cells = coalesce_cells, .numbers = coalesce_numbers }, prepare_coalesce },
};

const struct scalar_function *scalar_function_named(struct span name)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		if (span_equal_folded(name, span_of(functions[i].name)))
			return &functions[i];
	return NULL;
}

void scalar_function_list_names(struct buf *list)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		buf_printf(list, "%s%s", i > 0 ? ", " : "", functions[i].name);
}

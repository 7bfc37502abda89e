/* Conversions between the kinds of value; and columns, literals, arithmetic and logic. */
#include "base/cell_text.h"
#include "expr/node.h"
#include "table/datum.h"
#include "value/arithmetic.h"

/* The vector with `convert` applied to each of its items. Mostly that changes none, and nothing is copied. */
ALWAYS_INLINE const struct span *respell(const struct span *spans, struct batch *batch,
                                         struct span (*convert)(struct span, struct arena *))
{
	struct span *changed = NULL;
	for (size_t row = 0, count = batch->count; row < count; row++) {
		if (LIKELY(!cell_may_differ(spans[row])))
			continue;
		if (!changed)
			changed = memcpy(BATCH_VECTOR(batch, struct span), spans, count * sizeof *spans);
		changed[row] = convert(spans[row], &batch->scratch);
	}
	return changed ? changed : spans;
}

const struct span *cells_decode(const struct span *cells, struct batch *batch)
{
	return respell(cells, batch, cell_decode);
}

static const struct span *number_cells(const struct expr *expr, struct evaluation at)
{
	const struct number *const numbers = expr_shown_numbers(expr, at);
	struct span *const cells = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		cells[row] = datum_of_number(numbers[row], AS_CELLS, &expr_local(expr, at)->written, &at.batch->scratch)
		                     .cell;
	return cells;
}

const struct span *expr_cells(const struct expr *expr, struct evaluation at)
{
	if (expr_storage(expr) == AS_NUMBERS)
		return number_cells(expr, at);
	if (!expr->operation.texts || expr->operation.cells)
		return expr->operation.cells(expr, at);
	return respell(expr->operation.texts(expr, at), at.batch, cell_encode);
}

const struct span *expr_plain_cells(const struct expr *expr, struct evaluation at)
{
	const struct span *const cells = expr_cells(expr, at);
	if (expr->kind != SYNTAX_NAME)
		return cells;
	struct span *const plain = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		plain[row] = is_null(expr->typing->nulls, cells[row], TYPE_TEXT) ? EMPTY_SPAN : cells[row];
	return plain;
}

const struct span *expr_texts(const struct expr *expr, struct evaluation at)
{
	if (expr->operation.texts)
		return expr->operation.texts(expr, at);
	const struct span *const cells = expr_plain_cells(expr, at), *const texts = cells_decode(cells, at.batch);
	if (texts != cells && expr->kind == SYNTAX_NAME && expr->typing->may_lack_escapes)
		FOR_ROWS (at)
			typing_check_escapes(expr->typing, cells[row]);
	return texts;
}

const struct span *expr_values(const struct expr *expr, struct evaluation at, enum type *type)
{
	return typing_await_values(expr->typing, expr_cells(expr, at), at.batch, type);
}

const struct number *expr_numbers(const struct expr *expr, struct evaluation at)
{
	if (expr->storage == AS_NUMBERS)
		return at.batch->numbers[expr->column];
	if (expr->operation.numbers)
		return expr->operation.numbers(expr, at);
	if (!expr->operation.truths)
		return typing_numbers(expr->typing, expr_cells(expr, at), expr->scope->limits, at.batch, at.active);
	const uint8_t *const truths = expr->operation.truths(expr, at);
	struct number *const numbers = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		numbers[row] = (struct number){ .digits = truths[row],
			                        .kind = truths[row] == TRUTH_NULL ? NUMBER_NULL : NUMBER_SMALL };
	return numbers;
}

const struct number *expr_shown_numbers(const struct expr *expr, struct evaluation at)
{
	const struct number *const numbers = expr_numbers(expr, at);
	if (!expr->inexact)
		return numbers;
	struct number *const shown = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		shown[row] = number_round(numbers[row], SHOWN_DIGITS, INT32_MAX, &at.batch->scratch);
	return shown;
}

const instant *expr_times(const struct expr *expr, struct evaluation at)
{
	if (expr->storage == AS_TIMES)
		return at.batch->instants[expr->column];
	if (expr->operation.times)
		return expr->operation.times(expr, at);
	return typing_times(expr->typing, &expr_local(expr, at)->times, expr_cells(expr, at), at.batch, at.active);
}

const instant *constant_times(const struct expr *expr, struct evaluation at)
{
	instant *const times = BATCH_VECTOR(at.batch, instant);
	FOR_ROWS (at)
		times[row] = expr->time;
	return times;
}

const uint8_t *expr_truths(const struct expr *expr, struct evaluation at)
{
	if (expr->operation.truths)
		return expr->operation.truths(expr, at);
	const struct number *const numbers = expr_numbers(expr, at);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		truths[row] = numbers[row].kind == NUMBER_NULL ? TRUTH_NULL : number_sign(numbers[row]) != 0;
	return truths;
}

void expr_filter(const struct expr *expr, struct batch *batch)
{
	const struct evaluation at = { batch, NULL };
	const uint8_t *const truths = expr_truths(expr, at);
	bool *const dropped = batch->dropped, any = false;
	FOR_ROWS (at)
		any |= dropped[row] |= truths[row] != TRUTH_TRUE;
	batch->any_dropped |= any;
}

struct evaluation narrowed(struct evaluation at, const uint8_t *truths, enum truth truth, bool is)
{
	bool *const active = BATCH_VECTOR(at.batch, bool);
	FOR_ROWS (at)
		active[row] = ((truths[row] == truth) == is) & is_active(at, row);
	at.active = active;
	return at;
}

static const struct span *repeated(struct span value, struct evaluation at)
{
	struct span *const values = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		values[row] = value;
	return values;
}

const struct span *times_as_cells(const struct expr *expr, struct time_style style, struct evaluation at,
                                  const instant *times)
{
	struct expr_local *const local = expr_local(expr, at);
	if (!local->time_writer)
		local->time_writer = time_writer_new(style);
	struct span *const cells = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		cells[row] = times[row] == NO_TIME
		                     ? EMPTY_SPAN
		                     : arena_copy_padded(&at.batch->scratch,
		                                         time_writer_text(local->time_writer, times[row]));
	return cells;
}

static const struct span *column_cells(const struct expr *expr, struct evaluation at)
{
	if (LIKELY(at.batch->cells[expr->column]))
		return at.batch->cells[expr->column];
	if (expr->storage == AS_TIMES)
		return times_as_cells(expr, expr->scope->schema->time_style, at, at.batch->instants[expr->column]);
	/* An open-ended schema has columns that nothing fills. */
	return repeated(EMPTY_SPAN, at);
}

static const struct span *literal_cells(const struct expr *expr, struct evaluation at)
{
	return repeated(expr->cell, at);
}

static const struct span *literal_texts(const struct expr *expr, struct evaluation at)
{
	return repeated(expr->text, at);
}

static const struct number *literal_numbers(const struct expr *expr, struct evaluation at)
{
	struct number *const numbers = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		numbers[row] = expr->number;
	return numbers;
}

/* While one type is unknown all of its cells are NULL, and so is the difference. */
static bool subtracts_times(const struct expr *expr, struct evaluation at)
{
	if (expr->kind != SYNTAX_SUBTRACT || expr->arguments[0]->computes_number || expr->arguments[1]->computes_number)
		return false;
	bool any_time = false, any_other = false;
	for (size_t i = 0; i < 2; i++) {
		const struct expr *const operand = expr->arguments[i];
		enum type type = operand->typing->type;
		if (type == TYPE_UNKNOWN)
			type = typing_await_type(operand->typing, expr_cells(operand, at), at.batch);
		const bool is_time = type == TYPE_TIME || (operand->kind == SYNTAX_TEXT && operand->time != NO_TIME);
		any_time |= is_time;
		any_other |= !is_time && type != TYPE_UNKNOWN && type != TYPE_NUMBER;
	}
	return any_time && !any_other;
}

static const struct number *seconds_between(const struct expr *expr, struct evaluation at)
{
	const instant *const left = expr_times(expr->arguments[0], at);
	const instant *const right = expr_times(expr->arguments[1], at);
	struct number *const seconds = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		seconds[row] = left[row] == NO_TIME || right[row] == NO_TIME
		                       ? (struct number){ 0 }
		                       : number_wide(left[row] - right[row], 9, &at.batch->scratch);
	return seconds;
}

typedef struct number number_combiner(struct number a, struct number b, struct arena *arena);

static number_combiner *combiner_of(enum syntax_kind kind)
{
	switch (kind) {
	case SYNTAX_ADD:
		return number_add;
	case SYNTAX_SUBTRACT:
		return number_subtract;
	case SYNTAX_MULTIPLY:
		return number_multiply;
	default:
		return number_divide;
	}
}

static const struct number *arithmetic(const struct expr *expr, struct evaluation at)
{
	if (subtracts_times(expr, at))
		return seconds_between(expr, at);
	const struct number *const left = expr_numbers(expr->arguments[0], at);
	const struct number *const right = expr->argument_count > 1 ? expr_numbers(expr->arguments[1], at) : NULL;
	struct number *const results = BATCH_VECTOR(at.batch, struct number);
	number_combiner *const combine = combiner_of(expr->kind);
	struct arena *const scratch = &at.batch->scratch;
	FOR_ROWS (at)
		results[row] = right ? combine(left[row], right[row], scratch) : number_negate(left[row], scratch);
	return results;
}

static const uint8_t *logic(const struct expr *expr, struct evaluation at)
{
	enum { F = TRUTH_FALSE, T = TRUTH_TRUE, N = TRUTH_NULL };
	static const uint8_t opposite[] = { T, F, N };
	static const uint8_t both[3][3] = { { F, F, F }, { F, T, N }, { F, N, N } };
	static const uint8_t either[3][3] = { { F, T, N }, { T, T, T }, { N, T, N } };
	const uint8_t *const left = expr_truths(expr->arguments[0], at);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	if (expr->kind == SYNTAX_NOT) {
		FOR_ROWS (at)
			truths[row] = opposite[left[row]];
		return truths;
	}
	/* As in C, the right side is not looked at where the left one decides. */
	const bool is_and = expr->kind == SYNTAX_AND;
	const uint8_t *const right =
	        expr_truths(expr->arguments[1], narrowed(at, left, is_and ? TRUTH_FALSE : TRUTH_TRUE, false));
	FOR_ROWS (at)
		truths[row] = (is_and ? both : either)[left[row]][right[row]];
	return truths;
}

const struct operation column_operation = { .cells = column_cells };
const struct operation number_operation = { .numbers = literal_numbers };
const struct operation text_operation = {
	.cells = literal_cells, .texts = literal_texts, .numbers = literal_numbers, .times = constant_times
};
const struct operation arithmetic_operation = { .numbers = arithmetic };
const struct operation logic_operation = { .truths = logic };

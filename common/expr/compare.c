/* The comparisons: as numbers, as times or as bytes. */
#include "base/cell_text.h"
#include "base/fail.h"
#include "expr/node.h"

static bool is_literal(const struct expr *expr)
{
	return expr->kind == SYNTAX_TEXT;
}

static bool asks_equality(const struct expr *comparison)
{
	return comparison->kind == SYNTAX_EQUAL || comparison->kind == SYNTAX_UNEQUAL;
}

void require_column(const struct expr *comparison)
{
	if (!comparison->reads_column)
		fail(EXIT_USAGE, "\"%s\" compares no column (quotes make text; backquotes name a column)",
		     show(comparison->typing->name).text);
}

/* A test for equality with plain text is the same for every type, so a stream need not wait for the vote. */
static bool type_matters(const struct expr *comparison, const struct expr *literal)
{
	return !asks_equality(comparison) || literal->text.len == 0 || literal->time != NO_TIME;
}

static void require_time(const struct expr *literal)
{
	if (literal->time == NO_TIME)
		fail(EXIT_USAGE, "\"%s\" is compared with a time, and is not one", show(literal->text).text);
}

void prepare_comparison(struct expr *comparison)
{
	require_column(comparison);
	for (size_t side = 0; side < 2; side++) {
		const struct expr *const one = comparison->arguments[side], *const other = comparison->arguments[!side];
		if (other->computes_number)
			require_number(one);
		else if (!is_literal(other) || type_matters(comparison, other))
			expr_await_vote(one);
		if (is_literal(other) && one->typing->type == TYPE_TIME &&
		    !is_null(one->typing->nulls, other->text, TYPE_TIME))
			require_time(other);
	}
}

/* The truth for an order of -1, 0 and 1. */
static const uint8_t *truth_by_order(enum syntax_kind kind, bool swapped)
{
	static const uint8_t less[] = { 1, 0, 0 }, at_most[] = { 1, 1, 0 }, greater[] = { 0, 0, 1 },
	                     at_least[] = { 0, 1, 1 }, equal[] = { 0, 1, 0 }, unequal[] = { 1, 0, 1 };
	switch (kind) {
	case SYNTAX_LESS:
		return swapped ? greater : less;
	case SYNTAX_LESS_OR_EQUAL:
		return swapped ? at_least : at_most;
	case SYNTAX_GREATER:
		return swapped ? less : greater;
	case SYNTAX_GREATER_OR_EQUAL:
		return swapped ? at_most : at_least;
	default:
		return kind == SYNTAX_EQUAL ? equal : unequal;
	}
}

static const uint8_t *by_number(const struct expr *expr, struct evaluation at)
{
	const struct number *const left = expr_shown_numbers(expr->arguments[0], at);
	const struct number *const right = expr_shown_numbers(expr->arguments[1], at);
	const uint8_t *const truth = truth_by_order(expr->kind, false);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		truths[row] = left[row].kind == NUMBER_NULL || right[row].kind == NUMBER_NULL
		                      ? TRUTH_NULL
		                      : truth[1 + number_compare(left[row], right[row])];
	return truths;
}

static const uint8_t *by_time(const struct expr *expr, struct evaluation at)
{
	const instant *const left = expr_times(expr->arguments[0], at);
	const instant *const right = expr_times(expr->arguments[1], at);
	const uint8_t *const truth = truth_by_order(expr->kind, false);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		truths[row] = left[row] == NO_TIME || right[row] == NO_TIME ? TRUTH_NULL
		                                                            : truth[1 + COMPARE(left[row], right[row])];
	return truths;
}

static int order_of(struct span a, struct span b)
{
	return COMPARE(span_compare(a, b), 0);
}

static uint8_t *by_bytes(const struct expr *expr, struct evaluation at, const struct span *values, struct span wanted,
                         const uint8_t *truth)
{
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	if (!asks_equality(expr)) {
		FOR_ROWS (at)
			truths[row] = truth[1 + order_of(values[row], wanted)];
		return truths;
	}
	const size_t head_len = MIN(wanted.len, 8);
	const uint64_t head = load_first(wanted.ptr, head_len);
	FOR_ROWS (at) {
		const bool starts_alike =
		        (values[row].len == wanted.len) & (load_first(values[row].ptr, head_len) == head);
		truths[row] = truth[wanted.len > 8 ? starts_alike && span_equal(values[row], wanted) : starts_alike];
	}
	return truths;
}

static const uint8_t *by_order(const struct expr *expr, struct evaluation at, const struct span *left_values,
                               const struct span *right_values)
{
	const struct span *const values[] = { left_values, right_values };
	const struct order_key *keys[2];
	const bool as_bytes =
	        expr->arguments[0]->typing->collation.as_bytes || expr->arguments[1]->typing->collation.as_bytes;
	for (size_t side = 0; side < 2; side++) {
		const struct typing *const typing = expr->arguments[side]->typing;
		keys[side] = typing_order_keys(typing, values[side],
		                               (struct collation){ as_bytes, typing->collation.decimal }, at.batch);
	}
	const uint8_t *const truth = truth_by_order(expr->kind, false);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at) {
		const struct order_key *const left = &keys[0][row], *const right = &keys[1][row];
		const bool is_null = left->class == ORDER_NULL || right->class == ORDER_NULL;
		truths[row] = is_null ? TRUTH_NULL : truth[1 + order_compare(left, right)];
	}
	return truths;
}

/* As in took > "100ms", where bytes would put 95ms above it. */
static bool orders_quantities(const struct expr *comparison, const struct expr *subject, struct span literal,
                              struct arena *arena)
{
	if (asks_equality(comparison) || !typing_is_of_quantities(subject->typing))
		return false;
	const enum quantity_kind kind = quantity_parse(literal, DECIMAL_UNSTATED, arena).kind;
	return kind != QUANTITY_NONE && kind != QUANTITY_NUMBER;
}

static const uint8_t *with_literal(const struct expr *expr, struct evaluation at)
{
	const bool swapped = is_literal(expr->arguments[0]);
	const struct expr *const subject = expr->arguments[swapped], *const literal = expr->arguments[!swapped];
	const struct span wanted = literal->text;
	const struct span *values;
	enum type type = TYPE_TEXT;
	/* A literal that spells NULL, or has spaces around it, can only mean the cell as it is written. */
	if (wanted.len > 0 &&
	    (is_null(subject->typing->nulls, wanted, TYPE_UNKNOWN) || span_trim(wanted).len < wanted.len))
		values = expr_cells(subject, at);
	else if (type_matters(expr, literal))
		values = expr_values(subject, at, &type);
	else
		values = typing_values(subject->typing, expr_cells(subject, at), TYPE_TEXT, at.batch);
	if (type == TYPE_TIME && wanted.len > 0) {
		require_time(literal);
		return by_time(expr, at);
	}
	if (orders_quantities(expr, subject, wanted, &at.batch->scratch)) {
		const struct span *const literals = expr_cells(literal, at);
		return swapped ? by_order(expr, at, literals, values) : by_order(expr, at, values, literals);
	}
	/* A cell with escapes decodes to a backslash or a control character, and so equals no plain literal. */
	if (!asks_equality(expr) || cell_may_differ(wanted))
		values = cells_decode(values, at.batch);
	uint8_t *const truths = by_bytes(expr, at, values, wanted, truth_by_order(expr->kind, swapped));
	/* A column with only NULLs so far may turn out to hold times. Its NULLs must compare alike before and after. */
	if (subject->typing->late && literal->time != NO_TIME)
		FOR_ROWS (at)
			truths[row] = values[row].len == 0 ? TRUTH_NULL : truths[row];
	return truths;
}

static const uint8_t *by_type(const struct expr *expr, struct evaluation at)
{
	enum type left_type, right_type;
	const struct span *left = expr_values(expr->arguments[0], at, &left_type);
	const struct span *right = expr_values(expr->arguments[1], at, &right_type);
	/* A number beside a time is a Unix time. A column of unknown type has only NULLs so far, which fit any type. */
	const bool textual = left_type >= TYPE_NESTED || right_type >= TYPE_NESTED;
	if (!textual)
		return left_type == TYPE_TIME || right_type == TYPE_TIME ? by_time(expr, at) : by_number(expr, at);
	if (!asks_equality(expr))
		return by_order(expr, at, left, right);
	left = cells_decode(left, at.batch);
	right = cells_decode(right, at.batch);
	const uint8_t *const truth = truth_by_order(expr->kind, false);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	FOR_ROWS (at)
		truths[row] = left[row].len == 0 || right[row].len == 0 ? TRUTH_NULL
		                                                        : truth[1 + order_of(left[row], right[row])];
	return truths;
}

static const uint8_t *compare(const struct expr *expr, struct evaluation at)
{
	const struct expr *const left = expr->arguments[0], *const right = expr->arguments[1];
	const bool has_number = left->computes_number || right->computes_number;
	if (has_number && (left->storage == AS_TIMES || right->storage == AS_TIMES))
		return by_time(expr, at);
	if (has_number || (left->storage == AS_NUMBERS && right->storage == AS_NUMBERS))
		return by_number(expr, at);
	return is_literal(left) || is_literal(right) ? with_literal(expr, at) : by_type(expr, at);
}

const struct operation comparison_operation = { .truths = compare };

#include "expr/functions.h"

#include "base/fail.h"
#include "value/arithmetic.h"

static const struct scalar_function *const subjects[] = { text_functions,   regex_functions, log_functions,
	                                                  number_functions, time_functions,  choice_functions };

const struct scalar_function *scalar_function_named(struct span name)
{
	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		for (const struct scalar_function *function = subjects[i]; function->name; function++)
			if (span_equal_folded(name, span_of(function->name)))
				return function;
	return NULL;
}

void scalar_function_list_names(struct buf *list)
{
	const char *separator = "";
	for (size_t i = 0; i < COUNT_OF(subjects); i++) {
		for (const struct scalar_function *function = subjects[i]; function->name; function++) {
			buf_printf(list, "%s%s", separator, function->name);
			separator = ", ";
		}
	}
}

static int64_t integer_of(struct number number)
{
	const int64_t far = INT64_MAX / 4;
	if (number.kind == NUMBER_NULL)
		return NO_INTEGER;
	int128 fixed = number.digits;
	if ((number.kind != NUMBER_SMALL || number.scale != 0) && !number_to_fixed(number, 0, &fixed))
		fixed = (int128)number_sign(number) * far;
	return (int64_t)MAX(-far, MIN(fixed, far));
}

const int64_t *argument_integers(const struct expr *argument, struct evaluation at)
{
	int64_t *const integers = BATCH_VECTOR(at.batch, int64_t);
	if (argument->kind == SYNTAX_NUMBER) {
		const int64_t constant = integer_of(argument->number);
		FOR_ROWS (at)
			integers[row] = constant;
		return integers;
	}
	const struct number *const numbers = expr_shown_numbers(argument, at);
	FOR_ROWS (at)
		integers[row] = integer_of(numbers[row]);
	return integers;
}

struct span argument_literal(const struct expr *call, size_t index, const char *what)
{
	if (call->arguments[index]->kind != SYNTAX_TEXT)
		fail(EXIT_USAGE, "\"%s\": %s must be in quotes", show(call->typing->name).text, what);
	return call->arguments[index]->text;
}

void require_last_number(struct expr *call)
{
	require_number(call->arguments[call->argument_count - 1]);
}

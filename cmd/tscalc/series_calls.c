#include "series_calls.h"

#include "base/fail.h"
#include "expr/functions.h"

static const struct series_name {
	const char *name;
	enum series_kind kind;
	uint8_t least_arguments, most_arguments; /* the second is a span */
	bool is_mean;
} names[] = {
	{ "prev", SERIES_PREV, 1, 2, false },
	{ "cumsum", SERIES_CUMSUM, 1, 1, false },
	{ "moving_avg", SERIES_MOVING_SUM, 2, 2, true },
	{ "moving_sum", SERIES_MOVING_SUM, 2, 2, false },
	{ "moving_min", SERIES_MOVING_MIN, 2, 2, false },
	{ "moving_max", SERIES_MOVING_MAX, 2, 2, false },
	{ "share", SERIES_KEY_SUM, 1, 1, false },
};

static const struct series_name *function_of(const struct syntax *syntax)
{
	for (size_t i = 0; syntax->kind == SYNTAX_CALL && i < COUNT_OF(names); i++)
		if (span_equal_folded(syntax->text, span_of(names[i].name)))
			return &names[i];
	return NULL;
}

bool is_series_call(const struct syntax *syntax)
{
	return function_of(syntax) != NULL;
}

void refuse_unknown_function(struct span name)
{
	struct buf list = { 0 };
	for (size_t i = 0; i < COUNT_OF(names); i++)
		buf_printf(&list, "%s, ", names[i].name);
	scalar_function_list_names(&list);
	fail(EXIT_USAGE, "no function \"%s\" (there are %s; tsagg has the aggregates)", show(name).text,
	     buf_string(&list));
}

static struct interval span_of_call(const struct syntax *call)
{
	const struct syntax *const argument = call->arguments[1];
	struct interval span;
	const char *const problem = argument->kind == SYNTAX_TEXT ? interval_parse(argument->text, false, &span)
	                                                          : "is not an interval in quotes, such as \"1h\"";
	if (problem)
		fail(EXIT_USAGE, "in %s, \"%s\" %s", show(call->source).text,
		     show(argument->kind == SYNTAX_TEXT ? argument->text : argument->source).text, problem);
	return span;
}

static void check_arguments(const struct series_name *function, const struct syntax *call)
{
	if (call->argument_count >= function->least_arguments && call->argument_count <= function->most_arguments)
		return;
	fail(EXIT_USAGE, "\"%s\": the form is %s(x%s)%s", show(call->source).text, function->name,
	     function->least_arguments > 1 ? ", \"1h\"" : "",
	     function->kind == SERIES_PREV ? " or prev(x, \"1w\")" : "");
}

static size_t add_number_column(struct calc *calc, const struct syntax *call, bool inexact, size_t pass)
{
	const struct column column = {
		.name = call->source, .role = COLUMN_HIDDEN, .storage = AS_NUMBERS, .inexact = inexact
	};
	const size_t added = calc_add_column(calc, column, pass);
	typing_declare(calc->work.columns.at[added].typing, TYPE_NUMBER);
	return added;
}

static const struct syntax *syntax_for(struct calc *calc, size_t column)
{
	const struct syntax *const name = syntax_of_name(calc->work.columns.at[column].name, &calc->work.memory);
	LIST_ADD(calc->bound, (struct bound_syntax){ name, column });
	return name;
}

static size_t quotient_column(struct calc *calc, const struct syntax *call, size_t dividend, size_t divisor)
{
	const struct syntax *operands[] = { syntax_for(calc, dividend), syntax_for(calc, divisor) };
	return calc_hidden_column(calc, &(struct syntax){ .kind = SYNTAX_DIVIDE,
	                                                  .text = EMPTY_SPAN,
	                                                  .source = call->source,
	                                                  .argument_count = 2,
	                                                  .arguments = operands });
}

size_t series_call_bind(struct calc *calc, const struct syntax *syntax)
{
	const struct series_name *const function = function_of(syntax);
	check_arguments(function, syntax);
	struct series_call call = { .kind = function->kind, .count = NO_COLUMN };
	const bool is_prev = call.kind == SERIES_PREV;
	if (syntax->argument_count > 1)
		call.span = span_of_call(syntax);
	if (syntax->argument_count > 1 && is_prev)
		call.kind = SERIES_PREV_BY_SPAN;
	if (call.kind != SERIES_KEY_SUM)
		run_need_time(calc->run);

	series_parse_early(calc, syntax->arguments[0]);
	call.argument = calc_hidden_column(calc, syntax->arguments[0]);
	if (!is_prev)
		call.argument = calc_converted_column(calc, call.argument, AS_NUMBERS);
	const size_t pass = calc->columns.at[call.argument].first_pass;
	calc_keep(calc, call.argument, pass);
	for (size_t i = 0; i < calc->keys.count; i++)
		calc_keep(calc, calc->keys.at[i], pass);

	struct column like_argument = calc->work.columns.at[call.argument];
	like_argument.role = COLUMN_HIDDEN;
	call.result = is_prev ? calc_add_column(calc, like_argument, pass + 1)
	                      : add_number_column(calc, syntax, like_argument.inexact, pass + 1);
	if (function->is_mean)
		call.count = add_number_column(calc, syntax, false, pass + 1);
	LIST_ADD(calc->calls, call);
	if (function->is_mean)
		return quotient_column(calc, syntax, call.result, call.count);
	return call.kind == SERIES_KEY_SUM ? quotient_column(calc, syntax, call.argument, call.result) : call.result;
}

static bool needs_series(struct calc *calc, const struct syntax *syntax)
{
	if (is_series_call(syntax))
		return true;
	const size_t place = syntax->kind == SYNTAX_NAME ? schema_find(&calc->named, syntax->text) : NO_COLUMN;
	if (place != NO_COLUMN)
		return calc->columns.at[calc->meanings.at[place]].first_pass > 0;
	for (size_t i = 0; i < syntax->argument_count; i++)
		if (needs_series(calc, syntax->arguments[i]))
			return true;
	return false;
}

static bool is_constant(const struct syntax *syntax)
{
	for (size_t i = 0; i < syntax->argument_count; i++)
		if (!is_constant(syntax->arguments[i]))
			return false;
	return syntax->kind != SYNTAX_NAME;
}

/* What an operator or a function will make of an operand. */
enum use { USE_AS_IT_IS, USE_BY_TYPE, USE_AS_NUMBER };

static bool is_call_of(const struct syntax *syntax, const char *name)
{
	return syntax->kind == SYNTAX_CALL && span_equal_folded(syntax->text, span_of(name));
}

static enum use use_of_first_operand(const struct syntax *syntax)
{
	static const char *const of_numbers[] = { "abs", "floor", "round", "sqrt", "if" };
	for (size_t i = 0; i < COUNT_OF(of_numbers); i++)
		if (is_call_of(syntax, of_numbers[i]))
			return USE_AS_NUMBER;
	if (syntax->kind == SYNTAX_CALL || syntax->kind == SYNTAX_MATCHES || syntax->kind == SYNTAX_MATCHES_NOT)
		return is_call_of(syntax, "strftime") ? USE_BY_TYPE : USE_AS_IT_IS;
	if (syntax->kind < SYNTAX_LESS || syntax->kind > SYNTAX_UNEQUAL)
		return USE_AS_NUMBER;
	const bool has_text = syntax->arguments[0]->kind == SYNTAX_TEXT || syntax->arguments[1]->kind == SYNTAX_TEXT;
	return has_text ? USE_AS_IT_IS : USE_BY_TYPE;
}

static void parse_operand(struct calc *calc, const struct syntax *operand, enum use use)
{
	const struct series_name *const function = function_of(operand);
	if (function && function->kind == SERIES_PREV && operand->argument_count > 0)
		parse_operand(calc, operand->arguments[0], use);
	if (function || is_constant(operand))
		return;
	if (needs_series(calc, operand)) {
		series_parse_early(calc, operand);
		return;
	}
	size_t column = calc_hidden_column(calc, operand);
	const enum type type = expr_await_vote(expr_of_column(&calc->scope, column));
	if (type == TYPE_TIME && use != USE_AS_IT_IS)
		column = calc_converted_column(calc, column, AS_TIMES);
	else if ((type == TYPE_NUMBER && use == USE_BY_TYPE) || (type != TYPE_UNKNOWN && use == USE_AS_NUMBER))
		column = calc_converted_column(calc, column, AS_NUMBERS);
	LIST_ADD(calc->bound, (struct bound_syntax){ operand, column });
}

void series_parse_early(struct calc *calc, const struct syntax *syntax)
{
	if (syntax->argument_count == 0 || is_series_call(syntax) || !needs_series(calc, syntax))
		return;
	const enum use use = use_of_first_operand(syntax);
	parse_operand(calc, syntax->arguments[0], use);
	/* The others of these are looked at only in some rows, so they may be anything in the rest. */
	const bool is_choice = is_call_of(syntax, "if") || is_call_of(syntax, "coalesce") ||
	                       syntax->kind == SYNTAX_AND || syntax->kind == SYNTAX_OR;
	for (size_t i = 1; i < syntax->argument_count && !is_choice; i++)
		parse_operand(calc, syntax->arguments[i], syntax->kind == SYNTAX_CALL ? USE_AS_IT_IS : use);
}

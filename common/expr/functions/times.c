/* Functions that take or give a time. */
#include "base/fail.h"
#include "expr/functions.h"
#include "time/bound.h"

/* As a C string, which lasts as long as the schema. */
static const char *literal_string(const struct expr *call, size_t index, const char *what)
{
	return arena_string(&call->scope->schema->memory, argument_literal(call, index, what));
}

static const struct span *formatted_times(const struct expr *call, struct evaluation at)
{
	return times_as_cells(call, call->time_style, at, expr_times(call->arguments[0], at));
}

static void prepare_strftime(struct expr *call)
{
	const char *const format = literal_string(call, 1, "a format");
	const char *const problem = time_format_problem(format);
	if (problem)
		fail(EXIT_USAGE, "strftime: \"%s\" %s", show(span_of(format)).text, problem);
	call->time_style = (struct time_style){ .zone = call->scope->literal_form.zone, .format = format };
	/* Read back as a time, it would be taken for one in the input's zone. */
	typing_declare(call->typing, TYPE_TEXT);
}

static const struct span *ago(const struct expr *call, struct evaluation at)
{
	return times_as_cells(call, call->time_style, at, expr_times(call, at));
}

static void prepare_ago(struct expr *call)
{
	const struct time_form *const form = &call->scope->literal_form;
	const char *const span = literal_string(call, 0, "a span");
	const char *const problem = bound_parse(span, form->format, form->zone, form->now, &call->time);
	if (problem)
		fail(EXIT_USAGE, "ago: \"%s\" %s", show(span_of(span)).text, problem);
	struct scope *const rows = call->scope->rows ? call->scope->rows : call->scope;
	rows->uses_real_clock |= bound_is_relative(span, form->zone, form->now);
	call->time_style = (struct time_style){ .zone = form->zone };
	typing_declare(call->typing, TYPE_TIME);
}

const struct scalar_function time_functions[] = {
	{ "strftime", 2, 2, { .cells = formatted_times }, prepare_strftime },
	{ "ago", 1, 1, { .cells = ago, .times = constant_times }, prepare_ago },
	{ 0 },
};

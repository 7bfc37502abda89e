/* Reads AGGREGATES: which functions of which columns, under which names. */
#include "agg/binder.h"

#include <stdlib.h>

static const char *const rollup_parts[] = { "count", "sum", "min", "max" };

static struct operand *new_operand(struct binder *binder, struct expr *expr, struct span source)
{
	struct operand *const operand = arena_alloc(&binder->plan->output->memory, sizeof *operand);
	*operand = (struct operand){ expr, source, binder->plan->operands.count, NULL };
	LIST_ADD(binder->plan->operands, operand);
	return operand;
}

static struct bound_column *bound_column(struct binder *binder, size_t column)
{
	while (binder->columns.count <= column)
		LIST_ADD(binder->columns, (struct bound_column){ 0 });
	return &binder->columns.at[column];
}

struct operand *bind_column_operand(struct binder *binder, size_t column)
{
	struct bound_column *const bound = bound_column(binder, column);
	if (!bound->operand)
		bound->operand = new_operand(binder, expr_of_column(run_scope(binder->run), column), EMPTY_SPAN);
	return bound->operand;
}

static struct operand *computed_operand(struct binder *binder, const struct syntax *syntax)
{
	for (size_t i = 0; i < binder->plan->operands.count; i++)
		if (span_equal(binder->plan->operands.at[i]->source, syntax->source))
			return binder->plan->operands.at[i];
	return new_operand(binder, expr_bind(run_scope(binder->run), syntax), syntax->source);
}

/* The column that tsbucket -k leaves after the bucket is a time too, though it may look like a number. */
static bool is_kept_unix_time(const struct binder *binder, size_t column)
{
	const size_t bucket = binder->plan->spec->grid ? binder->plan->time.columns[binder->plan->time.count - 1]
	                                               : binder->plan->bucket_column;
	if (bucket == NO_COLUMN || column != bucket + 1)
		return false;
	const struct schema *const schema = binder->input;
	const struct batch *const sample = run_await_sample(binder->run, 1);
	return sample->count > 0 &&
	       looks_like_unix_time(schema->columns.at[column].name, sample->cells[column][0], &schema->form);
}

/* Whether a bare function leaves the column out. */
static bool is_reserved(const struct binder *binder, size_t column)
{
	if (binder->plan->spec->merge) /* a stored min or max of times may pass for the time column */
		return keys_have_column(&binder->plan->keys, column);
	/* With no rows the first column passes for the time, and a lone one would leave nothing to take. */
	if (binder->input->columns.count == 1 && !binder->plan->has_windows && !run_settings(binder->run)->time_names &&
	    run_await_sample(binder->run, 1)->count == 0)
		return keys_have_column(&binder->plan->keys, column);
	return binder->input->columns.at[column].name.len == 0 || keys_have_column(&binder->plan->keys, column) ||
	       keys_have_column(&binder->plan->series, column) || time_column_has(&binder->plan->time, column) ||
	       column == binder->plan->bucket_column || column == binder->plan->end_column ||
	       is_kept_unix_time(binder, column);
}

static void add_resolution(struct binder *binder, struct span label)
{
	struct plan *const plan = binder->plan;
	const size_t column =
	        bind_output_column(binder, (struct column){ SPAN("resolution"), .role = COLUMN_RESOLUTION });
	typing_declare(plan->output->columns.at[column].typing, TYPE_TEXT);
	LIST_ADD(plan->results,
	         (struct result){ .column = column, .constant = arena_copy(&plan->output->memory, label) });
}

static void add_row_count(struct binder *binder, struct request request)
{
	request.function = &count_rows_function;
	request.typed = SPAN("count");
	if (binder->plan->spec->merge)
		merge_add(binder, &request, (struct span){ 0 });
	else
		bind_function(binder, &request, request.function, NULL, NULL, (struct span){ 0 }, false);
}

static void start_rollup(struct binder *binder, const struct request *request)
{
	const struct grid *const grid = binder->plan->spec->grid;
	if (request->name.ptr || !request->shown)
		fail(EXIT_USAGE,
		     "rollup gives several columns, so it can neither be named nor be part of an expression");
	if (grid && grid->hopping)
		fail(EXIT_USAGE, "rollup does not go with --hop, since bins that overlap cannot be merged");
	if (binder->has_rollup)
		return;
	binder->has_rollup = true;
	if (grid)
		add_resolution(binder, binder->plan->windowing.interval);
	add_row_count(binder, *request);
}

/* The operand is NULL under --merge, where the subject names stored columns. */
static void add_for_subject(struct binder *binder, const struct request *request, struct operand *operand,
                            struct span subject, bool is_bare)
{
	for (size_t i = 0; i < (request->function ? 1 : COUNT_OF(rollup_parts)); i++) {
		struct request part = *request;
		const struct agg_function *function = request->function;
		if (!function) {
			part.typed = span_of(rollup_parts[i]);
			function = agg_function_named(part.typed, NULL, &part.fraction);
		}
		if (operand) {
			bind_function(binder, &part, function, operand, NULL, subject, is_bare);
		} else {
			part.function = function;
			merge_add(binder, &part, subject);
		}
	}
}

static bool try_bare_column(struct binder *binder, const struct request *request, size_t column)
{
	const struct agg_function *const function = request->function;
	struct span subject = binder->input->columns.at[column].name;
	if (binder->plan->spec->merge) {
		const bool offers = merge_finds_subject(binder, function, column, &subject);
		if (offers)
			add_for_subject(binder, request, NULL, subject, true);
		return offers;
	}
	struct typing *const typing = binder->input->columns.at[column].typing;
	const enum type type = run_await_vote(binder->run, column);
	const bool may_surprise = type != TYPE_NUMBER && (!function || function->is_expected_of_numbers);
	if (may_surprise && !binder->input->open_ended && !bound_column(binder, column)->is_left_out) {
		bound_column(binder, column)->is_left_out = true;
		LIST_ADD(binder->plan->left_out, typing);
	}
	if (type != TYPE_UNKNOWN && !type_suits(type, function ? function->suits : SUITS_NUMBERS))
		return false;
	add_for_subject(binder, request, bind_column_operand(binder, column), subject, true);
	return true;
}

static void add_bare(struct binder *binder, const struct request *request)
{
	struct schema *const schema = binder->input;
	size_t taken = 0;
	run_projection(binder->run)->takes_any = true;
	for (size_t column = 0; column < schema->columns.count; column++)
		taken += !is_reserved(binder, column) && try_bare_column(binder, request, column);
	/* A rollup of no numbers still counts the rows. */
	if (taken == 0 && request->function && !schema->open_ended) {
		if (binder->plan->spec->merge)
			merge_refuse(request, SPAN("COL"));
		refuse_unsuited(binder->plan, request->typed);
	}
	if ((taken > 1 && request->name.ptr) || (taken != 1 && !request->shown))
		fail(EXIT_USAGE, "%s needs a column here, as in %s(COL)", show(request->typed).text,
		     show(request->typed).text);
}

static void add_argument(struct binder *binder, const struct request *request, const struct syntax *argument)
{
	const struct span source = argument->source;
	const bool is_column = argument->kind == SYNTAX_NAME || argument->kind == SYNTAX_NUMBER;
	if (span_equal(request->typed, SPAN("count")) && syntax_is_condition(argument))
		fail(EXIT_USAGE,
		     "count would take the rows where \"%s\" is false too (NAME=sum(%s) counts the true ones)",
		     show(source).text, show(source).text);
	if (!is_column && request->shown && !request->name.ptr)
		fail(EXIT_USAGE, "\"%s\" is no column; an expression needs a name, as in NAME=%s(%s)",
		     show(source).text, show(request->typed).text, show(source).text);
	if (binder->plan->spec->merge) {
		add_for_subject(binder, request, NULL, is_column ? argument->text : source, false);
	} else if (is_column) {
		const size_t column = schema_require(binder->input, argument->text);
		add_for_subject(binder, request, bind_column_operand(binder, column),
		                binder->input->columns.at[column].name, false);
	} else {
		add_for_subject(binder, request, computed_operand(binder, argument), source, false);
	}
}

/* False if the syntax is neither a function's name nor a call of one. */
static bool add_aggregate(struct binder *binder, const struct syntax *syntax, struct span name, bool shown)
{
	struct arena *const arena = &binder->plan->output->memory;
	if (syntax->kind != SYNTAX_CALL && (syntax->kind != SYNTAX_NAME || syntax->quoted))
		return false;
	char *const typed = arena_alloc(arena, syntax->text.len);
	for (size_t i = 0; i < syntax->text.len; i++)
		typed[i] = lower_case(syntax->text.ptr[i]);
	struct request request = { .typed = { typed, syntax->text.len }, .name = name, .shown = shown };
	request.function = agg_function_named(request.typed, arena, &request.fraction);
	if (!request.function && !span_equal(request.typed, SPAN("rollup")))
		return false;
	if (!request.function)
		start_rollup(binder, &request);
	if (syntax->argument_count > 1 && (name.ptr || !shown))
		fail(EXIT_USAGE, "\"%s\" gives several columns where one is needed", show(syntax->source).text);
	if (syntax->argument_count == 0 && span_equal(request.typed, SPAN("count")))
		add_row_count(binder, request);
	else if (syntax->argument_count == 0)
		add_bare(binder, &request);
	for (size_t i = 0; i < syntax->argument_count; i++)
		add_argument(binder, &request, syntax->arguments[i]);
	return true;
}

static _Noreturn void refuse_unknown(struct span name)
{
	struct buf names = { 0 };
	agg_function_list_names(&names);
	fail(EXIT_USAGE, "\"%s\" is no aggregate, nor an earlier output (the aggregates are %s)", show(name).text,
	     buf_string(&names));
}

/* The keys and the window come before all results. */
static size_t shown_result(const struct binder *binder, struct span name)
{
	const struct plan *const plan = binder->plan;
	const size_t column = schema_exact(plan->output, name);
	return plan->results.count > 0 && column >= plan->results.at[0].column ? column : NO_COLUMN;
}

static size_t shown_result_in_any_case(const struct binder *binder, struct span name)
{
	const struct plan *const plan = binder->plan;
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct column *const column = result_column(plan, &plan->results.at[i]);
		if (column->role != COLUMN_HIDDEN && span_equal_folded(column->name, name))
			return plan->results.at[i].column;
	}
	return NO_COLUMN;
}

/* Within an expression, a name is an earlier output, and an aggregate becomes a result that is not shown. */
static size_t resolve(void *context, const struct syntax *syntax)
{
	struct binder *const binder = context;
	size_t earlier = syntax->kind == SYNTAX_NAME ? shown_result(binder, syntax->text) : NO_COLUMN;
	if (syntax->kind == SYNTAX_NAME && earlier == NO_COLUMN)
		earlier = shown_result_in_any_case(binder, syntax->text);
	if (earlier != NO_COLUMN)
		return earlier;
	if (add_aggregate(binder, syntax, (struct span){ 0 }, false))
		return binder->plan->output->columns.count - 1;
	if (syntax->kind == SYNTAX_NAME || (syntax->kind == SYNTAX_CALL && !expr_is_function(syntax->text)))
		refuse_unknown(syntax->text);
	return NO_COLUMN;
}

static void add_item(struct binder *binder, struct syntax_item item)
{
	const bool names_output = item.syntax->kind == SYNTAX_NAME && item.name.ptr &&
	                          shown_result(binder, item.syntax->text) != NO_COLUMN;
	if (!names_output && add_aggregate(binder, item.syntax, item.name, true))
		return;
	const struct expr *const expr = expr_bind(binder->plan->output_scope, item.syntax);
	if (!item.name.ptr)
		fail(EXIT_USAGE, "\"%s\" needs a name, as in NAME=%s", show(item.syntax->source).text,
		     show(item.syntax->source).text);
	const size_t column = bind_output_column(binder, expr_as_column(expr, item.name));
	LIST_ADD(binder->plan->results, (struct result){ .column = column, .expr = expr });
}

void bind_aggregates(struct binder *binder)
{
	const struct agg_spec *const spec = binder->plan->spec;
	struct scope *const scope = binder->plan->output_scope;
	scope->resolve = resolve;
	scope->context = binder;
	if (spec->resolution_label)
		add_resolution(binder, span_of(spec->resolution_label));
	for (size_t i = 0; i < spec->aggregates.count; i++)
		add_item(binder, spec->aggregates.at[i]);
	scope->resolve = NULL;
	scope->context = NULL;
	free(binder->columns.at);
}

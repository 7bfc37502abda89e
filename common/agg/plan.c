/* Reads AGGREGATES: which functions of which columns, under which names. */
#include "agg/plan.h"

#include <stdlib.h>

static const char *const rollup_parts[] = { "count", "sum", "min", "max" };

static struct operand *new_operand(struct plan *plan, struct expr *expr, struct span source)
{
	struct operand *const operand = arena_alloc(&plan->result_table.memory, sizeof *operand);
	*operand = (struct operand){ expr, source, plan->operands.count, NULL };
	LIST_ADD(plan->operands, operand);
	return operand;
}

struct operand *plan_column_operand(struct plan *plan, size_t column)
{
	const struct table *const table = plan->input.table;
	if (table->open_ended) /* it has no rows, and its columns are still growing */
		return new_operand(plan, expr_of_column(&plan->input, column), EMPTY_SPAN);
	if (!plan->operand_of_column[column])
		plan->operand_of_column[column] = new_operand(plan, expr_of_column(&plan->input, column), EMPTY_SPAN);
	return plan->operand_of_column[column];
}

static struct operand *computed_operand(struct plan *plan, const struct syntax *syntax)
{
	for (size_t i = 0; i < plan->operands.count; i++)
		if (span_equal(plan->operands.at[i]->source, syntax->source))
			return plan->operands.at[i];
	return new_operand(plan, expr_bind(&plan->input, syntax), syntax->source);
}

/* The column that tsbucket -k leaves after the bucket is a time too, though it may look like a number. */
static bool is_kept_unix_time(const struct plan *plan, size_t column)
{
	const size_t bucket = plan->spec->grid ? plan->time->columns[plan->time->count - 1] : plan->bucket_column;
	if (bucket == NO_COLUMN || column != bucket + 1)
		return false;
	const struct table *const table = plan->input.table;
	const struct batch *const sample = run_sample(plan->input.run, 1);
	return sample->count > 0 &&
	       looks_like_unix_time(table->columns.at[column].name, sample->cells[column][0], &table->form);
}

/* Whether a bare function leaves the column out. */
static bool is_reserved(const struct plan *plan, size_t column)
{
	if (plan->spec->merge) /* a stored min or max of times may pass for the time column */
		return keys_have_column(&plan->keys, column);
	/* With no rows the first column passes for the time, and a lone one would leave nothing to take. */
	if (plan->input.table->columns.count == 1 && !plan->has_windows && !plan->input.settings->time_names &&
	    run_sample(plan->input.run, 1)->count == 0)
		return keys_have_column(&plan->keys, column);
	return plan->input.table->columns.at[column].name.len == 0 || keys_have_column(&plan->keys, column) ||
	       keys_have_column(&plan->series, column) || time_column_has(plan->time, column) ||
	       column == plan->bucket_column || column == plan->end_column || is_kept_unix_time(plan, column);
}

static bool type_suits(enum type type, enum suits suits)
{
	return suits == SUITS_NUMBERS ? type == TYPE_NUMBER : type != TYPE_NESTED;
}

static void add_plain_result(struct plan *plan, struct result result)
{
	const size_t index = table_add(&plan->result_table, result.name);
	struct column *const column = &plan->result_table.columns.at[index];
	typing_declare(column->typing, TYPE_TEXT);
	if (result.expr) {
		column->typing = expr_typing(result.expr);
		column->inexact = expr_is_inexact(result.expr);
	}
	LIST_ADD(plan->results, result);
}

static void add_row_count(struct plan *plan, struct request request)
{
	request.function = &count_rows_function;
	request.typed = SPAN("count");
	if (plan->spec->merge)
		merge_add(plan, &request, (struct span){ 0 });
	else
		plan_add(plan, &request, request.function, NULL, NULL, (struct span){ 0 }, false);
}

static void start_rollup(struct plan *plan, const struct request *request)
{
	const struct grid *const grid = plan->spec->grid;
	if (request->name.ptr || !request->shown)
		fail(EXIT_USAGE,
		     "rollup gives several columns, so it can neither be named nor be part of an expression");
	if (grid && grid->hopping)
		fail(EXIT_USAGE, "rollup does not go with --hop, since bins that overlap cannot be merged");
	if (plan->has_rollup)
		return;
	plan->has_rollup = true;
	char text[INTERVAL_TEXT_MAX];
	if (grid)
		add_plain_result(plan,
		                 (struct result){ .name = SPAN("resolution"),
		                                  .shown = true,
		                                  .constant = arena_copy(
		                                          &plan->result_table.memory,
		                                          (struct span){ text, interval_write(grid->length, text) }) });
	add_row_count(plan, *request);
}

/* The operand is NULL under --merge, where the subject names stored columns. */
static void add_for_subject(struct plan *plan, const struct request *request, struct operand *operand,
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
			plan_add(plan, &part, function, operand, NULL, subject, is_bare);
		} else {
			part.function = function;
			merge_add(plan, &part, subject);
		}
	}
}

static bool try_bare_column(struct plan *plan, const struct request *request, size_t column)
{
	const struct agg_function *const function = request->function;
	struct span subject = plan->input.table->columns.at[column].name;
	if (plan->spec->merge) {
		const bool offers = merge_finds_subject(plan, function, column, &subject);
		if (offers)
			add_for_subject(plan, request, NULL, subject, true);
		return offers;
	}
	struct typing *const typing = plan->input.table->columns.at[column].typing;
	const enum type type = typing_await_vote(typing);
	if (type != TYPE_NUMBER && (!function || function->is_expected_of_numbers))
		LIST_ADD(plan->left_out, typing);
	if (type != TYPE_UNKNOWN && !type_suits(type, function ? function->suits : SUITS_NUMBERS))
		return false;
	add_for_subject(plan, request, plan_column_operand(plan, column), subject, true);
	return true;
}

static void note_left_out(struct plan *plan)
{
	for (size_t i = 0; i < plan->left_out.count; i++) {
		struct typing *const typing = plan->left_out.at[i];
		if (typing->type == TYPE_TEXT && typing->vote.number_like > 0)
			note("column %s is left out as text, though some of its cells look like numbers (--type "
			     "%s=number insists)",
			     show(typing->name).text, show(typing->name).text);
		typing->vote.number_like = 0; /* once is enough */
	}
}

static _Noreturn void refuse_none_suits(struct plan *plan, struct span function)
{
	struct buf names = { 0 };
	table_list_names(plan->input.table, &names);
	note_left_out(plan);
	fail(EXIT_USAGE, "no column suits %s (the columns are %s; name one, or see --type)", show(function).text,
	     buf_string(&names));
}

static void add_bare(struct plan *plan, const struct request *request)
{
	struct table *const table = plan->input.table;
	size_t taken = 0;
	table->takes_any = true;
	for (size_t column = 0; column < table->columns.count; column++)
		taken += !is_reserved(plan, column) && try_bare_column(plan, request, column);
	/* A rollup of no numbers still counts the rows. */
	if (taken == 0 && request->function && !table->open_ended) {
		if (plan->spec->merge)
			merge_refuse(request, SPAN("COL"));
		refuse_none_suits(plan, request->typed);
	}
	if ((taken > 1 && request->name.ptr) || (taken != 1 && !request->shown))
		fail(EXIT_USAGE, "%s needs a column here, as in %s(COL)", show(request->typed).text,
		     show(request->typed).text);
}

static void add_argument(struct plan *plan, const struct request *request, const struct syntax *argument)
{
	const struct span source = argument->source;
	const bool is_column = argument->kind == SYNTAX_NAME || argument->kind == SYNTAX_NUMBER;
	if (!is_column && request->shown && !request->name.ptr)
		fail(EXIT_USAGE, "\"%s\" is no column; an expression needs a name, as in NAME=%s(%s)",
		     show(source).text, show(request->typed).text, show(source).text);
	if (plan->spec->merge) {
		add_for_subject(plan, request, NULL, is_column ? argument->text : source, false);
	} else if (is_column) {
		const size_t column = table_require(plan->input.table, argument->text);
		add_for_subject(plan, request, plan_column_operand(plan, column),
		                plan->input.table->columns.at[column].name, false);
	} else {
		add_for_subject(plan, request, computed_operand(plan, argument), source, false);
	}
}

/* False if the syntax is neither a function's name nor a call of one. */
static bool add_aggregate(struct plan *plan, const struct syntax *syntax, struct span name, bool shown)
{
	struct arena *const arena = &plan->result_table.memory;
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
		start_rollup(plan, &request);
	if (syntax->argument_count > 1 && (name.ptr || !shown))
		fail(EXIT_USAGE, "\"%s\" gives several columns where one is needed", show(syntax->source).text);
	if (syntax->argument_count == 0 && span_equal(request.typed, SPAN("count")))
		add_row_count(plan, request);
	else if (syntax->argument_count == 0)
		add_bare(plan, &request);
	for (size_t i = 0; i < syntax->argument_count; i++)
		add_argument(plan, &request, syntax->arguments[i]);
	return true;
}

static _Noreturn void refuse_unknown(struct span name)
{
	struct buf names = { 0 };
	agg_function_list_names(&names);
	fail(EXIT_USAGE, "\"%s\" is no aggregate, nor an earlier output (the aggregates are %s)", show(name).text,
	     buf_string(&names));
}

static size_t shown_result(const struct plan *plan, struct span name, bool (*matches)(struct span, struct span))
{
	for (size_t i = 0; i < plan->results.count; i++)
		if (plan->results.at[i].shown && matches(plan->results.at[i].name, name))
			return i;
	return NO_COLUMN;
}

/* Within an expression, a name is an earlier output, and an aggregate becomes a result that is not shown. */
static size_t resolve(void *context, const struct syntax *syntax)
{
	struct plan *const plan = context;
	size_t earlier = syntax->kind == SYNTAX_NAME ? shown_result(plan, syntax->text, span_equal) : NO_COLUMN;
	if (syntax->kind == SYNTAX_NAME && earlier == NO_COLUMN)
		earlier = shown_result(plan, syntax->text, span_equal_folded);
	if (earlier != NO_COLUMN)
		return earlier;
	if (add_aggregate(plan, syntax, (struct span){ 0 }, false))
		return plan->results.count - 1;
	if (syntax->kind == SYNTAX_NAME || (syntax->kind == SYNTAX_CALL && !expr_is_function(syntax->text)))
		refuse_unknown(syntax->text);
	return NO_COLUMN;
}

static void add_item(struct plan *plan, struct syntax_item item)
{
	const bool names_output = item.syntax->kind == SYNTAX_NAME && item.name.ptr &&
	                          table_exact(&plan->result_table, item.syntax->text) != NO_COLUMN;
	if (!names_output && add_aggregate(plan, item.syntax, item.name, true))
		return;
	const struct expr *const expr = expr_bind(&plan->result_scope, item.syntax);
	if (!item.name.ptr)
		fail(EXIT_USAGE, "\"%s\" needs a name, as in NAME=%s", show(item.syntax->source).text,
		     show(item.syntax->source).text);
	add_plain_result(plan, (struct result){ .name = item.name, .shown = true, .expr = expr });
}

void plan_aggregates(struct plan *plan)
{
	plan->operand_of_column = NEW(struct operand *, plan->input.table->columns.count);
	plan->state_size = plan->spec->snapshot ? sizeof(instant) : 0;
	plan->result_table.form = plan->input.table->form;
	plan->result_scope = (struct scope){ .table = &plan->result_table,
		                             .settings = plan->input.settings,
		                             .resolve = resolve,
		                             .context = plan,
		                             .limits = LIMITS_OF_SUMS };
	struct syntax_source source = scope_source(&plan->input, "AGGREGATES", plan->spec->aggregates);
	if (plan->spec->merge) {
		source.is_name = merge_is_subject;
		source.context = plan;
	}
	const syntax_list items = syntax_parse_list(&source);
	if (items.count == 0)
		fail(EXIT_USAGE, "AGGREGATES is empty (try count or avg)");
	for (size_t i = 0; i < items.count; i++)
		add_item(plan, items.at[i]);
	free(items.at);
}

void plan_settle(struct plan *plan)
{
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->condition != ALWAYS)
			typing_final(expr_typing(plan->slots.at[i]->operand->expr));
	const struct result *unsuited = NULL;
	bool any_shown = false;
	for (struct result *result = plan->results.at; result < plan->results.at + plan->results.count; result++) {
		if (result->text_slot && slot_type(result->slot) == TYPE_TEXT)
			result->slot = result->text_slot;
		if (result->tentative && !type_suits(result->tentative->type, result->suits)) {
			result->shown = false;
			unsuited = result;
		}
		any_shown |= result->shown;
	}
	if (unsuited && !any_shown)
		refuse_none_suits(plan, span_of(unsuited->function->name));
	note_left_out(plan);
}

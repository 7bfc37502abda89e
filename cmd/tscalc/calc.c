#include "calc.h"

#include "base/fail.h"
#include "expr/keys.h"
#include "post/select.h"
#include "series_calls.h"
#include "table/datum.h"

#include <stdlib.h>

size_t calc_add_column(struct calc *calc, struct column column, size_t pass)
{
	LIST_ADD(calc->columns, (struct work_column){ pass, pass, NO_COLUMN });
	LIST_ADD(calc->sources, NO_COLUMN);
	return schema_add_column(&calc->work, column);
}

static size_t add_name(struct calc *calc, struct span name, size_t meaning)
{
	LIST_ADD(calc->meanings, meaning);
	return schema_add(&calc->named, name);
}

void calc_adopt_input_columns(struct calc *calc)
{
	const struct schema *const input = run_schema(calc->run);
	for (size_t source = calc->input_names.count; source < input->columns.count; source++) {
		struct column column = input->columns.at[source];
		column.role = COLUMN_KEY;
		const size_t added = calc_add_column(calc, column, 0), place = add_name(calc, column.name, added);
		calc->sources.at[added] = source;
		LIST_ADD(calc->input_names, place);
	}
}

size_t calc_require(struct calc *calc, struct span name)
{
	const size_t place = schema_find(&calc->named, name);
	if (place != NO_COLUMN)
		return place;
	const size_t source = schema_require(run_schema(calc->run), name);
	calc_adopt_input_columns(calc);
	return calc->input_names.at[source];
}

void calc_keep(struct calc *calc, size_t column, size_t pass)
{
	calc->columns.at[column].last_pass = MAX(calc->columns.at[column].last_pass, pass);
	if (calc->sources.at[column] != NO_COLUMN)
		projection_add(run_projection(calc->run), calc->sources.at[column]);
}

static bool is_infinity(const struct calc *calc, const struct syntax *name)
{
	return !name->quoted && schema_find(&calc->named, name->text) == NO_COLUMN && spells_infinity(name->text);
}

/* The column that has the value of the syntax without a step of its own, or NO_COLUMN. */
static size_t column_for(struct calc *calc, const struct syntax *syntax)
{
	for (size_t i = 0; i < calc->bound.count; i++)
		if (calc->bound.at[i].syntax == syntax)
			return calc->bound.at[i].column;
	if (is_series_call(syntax))
		return series_call_bind(calc, syntax);
	if (syntax->kind == SYNTAX_CALL && !expr_is_function(syntax->text))
		refuse_unknown_function(syntax->text);
	if (syntax->kind != SYNTAX_NAME || is_infinity(calc, syntax))
		return NO_COLUMN;
	const size_t place = calc_require(calc, syntax->text), column = calc->meanings.at[place];
	/* The run goes by its own scope for the columns that expressions read. */
	if (calc->sources.at[column] != NO_COLUMN)
		expr_of_column(run_scope(calc->run), calc->sources.at[column]);
	return column;
}

static size_t resolve(void *context, const struct syntax *syntax)
{
	struct calc *const calc = context;
	const size_t column = column_for(calc, syntax);
	if (column != NO_COLUMN)
		LIST_ADD(calc->reads, column);
	return column;
}

/* Adds a column that the expression computes, in the first pass that has all that it reads. */
static size_t computed_column(struct calc *calc, const struct syntax *syntax, struct span name, enum column_role role)
{
	const size_t outer_reads = calc->reads.count;
	const struct expr *const expr = expr_bind(&calc->scope, syntax);
	size_t pass = 0;
	for (size_t i = outer_reads; i < calc->reads.count; i++)
		pass = MAX(pass, calc->columns.at[calc->reads.at[i]].first_pass);
	while (calc->reads.count > outer_reads)
		calc_keep(calc, calc->reads.at[--calc->reads.count], pass);
	struct column column = expr_as_column(expr, name);
	column.role = role;
	const size_t added = calc_add_column(calc, column, pass);
	LIST_ADD(calc->steps, (struct computation){ added, expr, column.storage });
	return added;
}

size_t calc_hidden_column(struct calc *calc, const struct syntax *syntax)
{
	const size_t column = column_for(calc, syntax);
	return column != NO_COLUMN ? column : computed_column(calc, syntax, syntax->source, COLUMN_HIDDEN);
}

size_t calc_converted_column(struct calc *calc, size_t column, enum storage storage)
{
	struct column converted = calc->work.columns.at[column];
	const size_t known = calc->columns.at[column].converted;
	if (converted.storage == storage)
		return column;
	if (known != NO_COLUMN && calc->work.columns.at[known].storage == storage)
		return known;
	calc_keep(calc, column, calc->columns.at[column].first_pass);
	converted.role = COLUMN_HIDDEN;
	converted.storage = storage;
	const size_t added = calc_add_column(calc, converted, calc->columns.at[column].first_pass);
	LIST_ADD(calc->steps, (struct computation){ added, expr_of_column(&calc->scope, column), storage });
	return calc->columns.at[column].converted = added;
}

/* For a vote, a series function gives each row its own argument, and counts that once. */
static void stand_in(const struct calc *calc, const struct series_call *call, struct batch *sample)
{
	const enum storage storage = calc->work.columns.at[call->argument].storage;
	for (size_t row = 0; row < sample->count; row++) {
		datum_put(sample, call->result, row, storage, datum_get(sample, call->argument, row, storage));
		if (call->count != NO_COLUMN)
			batch_numbers(sample, call->count)[row] = number_small(1, 0);
	}
}

/* The input's first rows, with the columns that are computed from them. */
static struct batch *await_sample(void *context, size_t column)
{
	struct calc *const calc = context;
	const size_t source = column == NO_COLUMN ? NO_COLUMN : calc->sources.at[column];
	const struct sampler input = run_scope(calc->run)->sampler;
	const struct batch *const rows = input.await_rows(input.context, source);
	batch_free(calc->sample);
	calc->sample = batch_new(calc->sources.count, rows->capacity, rows->worker);
	select_rows((struct selection){ calc->sources.at, calc->sources.count, 0 }, rows, calc->sample);
	if (source != NO_COLUMN || rows->count == 0)
		return calc->sample;
	for (size_t made = 0, step = 0, call = 0; made < calc->columns.count; made++) {
		if (step < calc->steps.count && calc->steps.at[step].column == made)
			compute_column(&calc->steps.at[step++], calc->sample);
		else if (call < calc->calls.count && calc->calls.at[call].result == made)
			stand_in(calc, &calc->calls.at[call++], calc->sample);
	}
	return calc->sample;
}

struct calc *calc_new(struct run *run)
{
	const struct schema *const input = run_schema(run);
	struct calc *const calc = NEW(struct calc, 1);
	calc->run = run;
	calc->work = (struct schema){
		.nulls = input->nulls, .form = input->form, .saved_types = input->saved_types, .decimal = input->decimal
	};
	calc->work.time_style.zone = run_settings(run)->zone;
	calc->scope = (struct scope){ .schema = &calc->work,
		                      .sampler = { await_sample, calc },
		                      .literal_form = run_scope(run)->literal_form,
		                      .threads = run_threads(run),
		                      .resolve = resolve,
		                      .context = calc,
		                      .rows = run_scope(run) };
	calc_adopt_input_columns(calc);
	return calc;
}

void calc_free(struct calc *calc)
{
	batch_free(calc->sample);
	scope_free(&calc->scope);
	schema_free(&calc->work);
	schema_free(&calc->named);
	free(calc->columns.at);
	free(calc->sources.at);
	free(calc->steps.at);
	free(calc->calls.at);
	free(calc->keys.at);
	free(calc->meanings.at);
	free(calc->input_names.at);
	free(calc->bound.at);
	free(calc->reads.at);
	free(calc);
}

void calc_bind_keys(struct calc *calc, const char *text)
{
	const syntax_list items = keys_parse(run_schema(calc->run), "--group", text);
	for (size_t i = 0; i < items.count; i++) {
		const struct syntax_item item = items.at[i];
		const struct syntax *syntax = item.syntax;
		if (!item.name.ptr && syntax->kind != SYNTAX_NAME && syntax->kind != SYNTAX_CALL)
			syntax = syntax_of_name(syntax->source, &calc->work.memory);
		const size_t column = calc_hidden_column(calc, syntax);
		if (calc->calls.count > 0)
			fail(EXIT_USAGE, "--group cannot use a series function, which needs the keys");
		LIST_ADD(calc->keys, calc_converted_column(calc, column, AS_CELLS));
	}
	free(items.at);
}

void calc_define(struct calc *calc, struct syntax_item item)
{
	if (!item.name.ptr)
		fail(EXIT_USAGE, "\"%s\" is not NAME=EXPR (give '' for no new column; --only chooses columns)",
		     show(item.syntax->source).text);
	series_parse_early(calc, item.syntax);
	const size_t column = computed_column(calc, item.syntax, item.name, COLUMN_VALUE);
	calc->bound.count = 0;
	if (schema_exact(&calc->named, item.name) == NO_COLUMN) {
		add_name(calc, item.name, column);
		return;
	}
	size_t *const meaning = &calc->meanings.at[schema_find(&calc->named, item.name)];
	calc->work.columns.at[*meaning].role = COLUMN_HIDDEN;
	*meaning = column;
}

#include "calc.h"

#include "base/fail.h"
#include "post/select.h"

#include <stdlib.h>

static size_t add_work_column(struct calc *calc, struct column column, size_t source)
{
	LIST_ADD(calc->sources, source);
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
		const size_t place = add_name(calc, column.name, add_work_column(calc, column, source));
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

static bool is_infinity(struct calc *calc, const struct syntax *name)
{
	struct number number;
	return !name->quoted && schema_find(&calc->named, name->text) == NO_COLUMN &&
	       !number_parse(name->text, LIMITS_OF_INPUT, &calc->work.memory, &number);
}

static size_t resolve(void *context, const struct syntax *syntax)
{
	struct calc *const calc = context;
	if (syntax->kind != SYNTAX_NAME || is_infinity(calc, syntax))
		return NO_COLUMN;
	const size_t place = calc_require(calc, syntax->text), column = calc->meanings.at[place];
	if (calc->sources.at[column] != NO_COLUMN)
		projection_add(run_projection(calc->run), calc->sources.at[column]);
	return column;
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
	for (size_t i = 0; source == NO_COLUMN && i < calc->steps.count; i++)
		compute_column(&calc->steps.at[i], calc->sample);
	return calc->sample;
}

struct calc *calc_new(struct run *run)
{
	const struct schema *const input = run_schema(run);
	struct calc *const calc = NEW(struct calc, 1);
	calc->run = run;
	calc->work = (struct schema){ .nulls = input->nulls, .form = input->form };
	calc->work.time_style.zone = run_settings(run)->zone;
	calc->scope = (struct scope){ .schema = &calc->work,
		                      .sampler = { await_sample, calc },
		                      .literal_form = run_scope(run)->literal_form,
		                      .threads = run_threads(run),
		                      .resolve = resolve,
		                      .context = calc };
	calc_adopt_input_columns(calc);
	return calc;
}

void calc_free(struct calc *calc)
{
	batch_free(calc->sample);
	scope_free(&calc->scope);
	schema_free(&calc->work);
	schema_free(&calc->named);
	free(calc->sources.at);
	free(calc->steps.at);
	free(calc->meanings.at);
	free(calc->input_names.at);
	free(calc);
}

void calc_define(struct calc *calc, struct syntax_item item)
{
	if (!item.name.ptr)
		fail(EXIT_USAGE, "\"%s\" is not NAME=EXPR (give '' for no new column; --only chooses columns)",
		     show(item.syntax->source).text);
	const struct expr *const expr = expr_bind(&calc->scope, item.syntax);
	const size_t column = add_work_column(calc, expr_as_column(expr, item.name), NO_COLUMN);
	LIST_ADD(calc->steps, (struct computation){ column, expr, expr_storage(expr) });
	if (schema_exact(&calc->named, item.name) == NO_COLUMN) {
		add_name(calc, item.name, column);
		return;
	}
	size_t *const meaning = &calc->meanings.at[schema_find(&calc->named, item.name)];
	calc->work.columns.at[*meaning].role = COLUMN_HIDDEN;
	*meaning = column;
}

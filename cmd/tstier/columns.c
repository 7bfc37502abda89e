#include "columns.h"

#include <stdio.h>
#include <stdlib.h>

size_t column_in(const struct store *store, size_t index, const struct schema *schema)
{
	const struct span name = span_of(store->columns.at[index].name);
	const bool is_in_place = index < schema->columns.count && span_equal(schema->columns.at[index].name, name);
	return is_in_place ? index : schema_exact(schema, name);
}

/* Appends a name as expressions spell it. */
static void add_quoted(struct buf *text, struct span name)
{
	buf_add_byte(text, '`');
	for (size_t i = 0; i < name.len; i++) {
		if (name.ptr[i] == '`')
			buf_add_byte(text, '\\');
		buf_add_byte(text, name.ptr[i]);
	}
	buf_add_byte(text, '`');
}

/* As -N would. */
static void name_if_unnamed(struct schema *schema, size_t index)
{
	char name[32];
	if (index < schema->columns.count && schema->columns.at[index].name.len == 0)
		schema->columns.at[index].name = arena_copy(
		        &schema->memory, (struct span){ name, (size_t)snprintf(name, sizeof name, "c%zu", index + 1) });
}

void columns_list(struct store *store, const struct plan *plan, struct run *run)
{
	struct schema *const schema = run_schema(run);
	for (size_t i = 0; i < schema->columns.count; i++) {
		const struct column *const column = &schema->columns.at[i];
		if (memchr(column->name.ptr, '\0', column->name.len))
			fail(EXIT_USAGE, "column %zu has a NUL byte in its name (-c names the columns)", i + 1);
		/* The time is asked for by name, and an unnamed last column is lost where it starts out empty. */
		if (time_column_has(&plan->time, i) || i + 1 == schema->columns.count)
			name_if_unnamed(schema, i);
		run_await_vote(run, i);
		enum role role = time_column_has(&plan->time, i) ? ROLE_JOINED : ROLE_VALUE;
		if (i == plan->time.columns[0])
			role = ROLE_TIME;
		LIST_ADD(store->columns, (struct field){ keep_text(column->name), .role = role });
	}
}

static const char *keep_and_free(struct buf *text)
{
	const char *const kept = keep_text(buf_span(text));
	buf_free(text);
	return kept;
}

/* Positions and letter case mean something only in this input, so a plain column is spelled by its name. */
static const char *spell_keys(const char *given, const syntax_list *items, const key_list *keys)
{
	if (!given)
		return NULL;
	struct buf text = { 0 };
	for (size_t i = 0; i < keys->count; i++) {
		buf_add(&text, i > 0 ? SPAN(",") : EMPTY_SPAN);
		add_quoted(&text, keys->at[i].name);
		if (keys->at[i].column != NO_COLUMN)
			continue;
		buf_add_byte(&text, '=');
		buf_add(&text, items->at[i].syntax->source);
	}

	return keep_and_free(&text);
}

static const char *spell_time(const struct store *store, const struct time_column *time)
{
	struct buf text = { 0 };
	for (size_t i = 0; i < time->count; i++)
		buf_printf(&text, "%s%s", i > 0 ? "," : "", store->columns.at[time->columns[i]].name);
	return keep_and_free(&text);
}

/* As f(`column`), with its name only where that is not the usual one, so that --merge finds its count. */
static void spell_result(const struct result *result, struct span name, struct buf *text)
{
	const struct operand *const operand = result->slot->operand;
	const bool is_computed = operand && operand->source.len > 0;
	const struct span column = operand ? expr_typing(operand->expr)->name : EMPTY_SPAN;
	struct buf usual = { 0 };
	buf_printf(&usual, "%s%s", result->function->name, operand ? "_" : "");
	buf_add(&usual, column);
	if (is_computed || !span_equal(buf_span(&usual), name)) {
		add_quoted(text, name);
		buf_add_byte(text, '=');
	}
	buf_free(&usual);
	buf_printf(text, "%s(", result->function->name);
	if (operand && !is_computed)
		add_quoted(text, column);
	else
		buf_add(text, operand ? operand->source : SPAN("*"));
	buf_add_byte(text, ')');
	/* Its type would be voted on anew by each roll. */
	if (is_computed && result->function->gives == GIVES_CELL && !expr_computes_number(operand->expr))
		fail(EXIT_USAGE, "%s: a store cannot order text that an expression makes (adding 0 makes it a number)",
		     show(name).text);
}

static void add_binned(struct store *store, struct span name, enum type type, enum role role)
{
	if (span_equal(name, SPAN("bucket")) || span_equal(name, SPAN("resolution")))
		fail(EXIT_USAGE,
		     "bins have a column %s of their own (NAME=%s in the options of init gives this one another name)",
		     show(name).text, show(name).text);
	LIST_ADD(store->binned, (struct field){ keep_text(name), type, role });
}

void columns_fix(struct store *store, const struct plan *plan)
{
	plan_freeze_output(plan);
	for (size_t i = 0; i < store->columns.count; i++) {
		struct field *const field = &store->columns.at[i];
		field->type = field->role == ROLE_TIME ? TYPE_TIME : typing_final(plan->input->columns.at[i].typing);
	}
	store->fixed.time = spell_time(store, &plan->time);
	store->fixed.keys = spell_keys(store->given.keys, &plan->spec->keys, &plan->keys);
	store->fixed.series = spell_keys(store->given.series, &plan->spec->series, &plan->series);
	for (size_t i = 0; i < plan->keys.count; i++)
		add_binned(store, plan->keys.at[i].name, TYPE_TEXT, ROLE_KEY);
	struct buf aggregates = { 0 };
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct result *const result = &plan->results.at[i];
		const struct column *const column = result_column(plan, result);
		if (column->role == COLUMN_HIDDEN || !result->function)
			continue;
		buf_add(&aggregates, aggregates.len > 0 ? SPAN(",") : EMPTY_SPAN);
		spell_result(result, column->name, &aggregates);
		add_binned(store, column->name, typing_final(column->typing),
		           result->function->ops->takes == TAKES_STEPS ? ROLE_COUNTER : ROLE_VALUE);
	}
	store->fixed.aggregates = keep_and_free(&aggregates);
}

static _Noreturn void refuse(const struct store *store, const char *input_name, struct span column, const char *problem)
{
	struct schema stored = { 0 };
	struct buf names = { 0 };
	for (size_t i = 0; i < store->columns.count; i++)
		schema_add(&stored, span_of(store->columns.at[i].name));
	schema_list_names(&stored, &names);
	fail(EXIT_USAGE, "%s: column %s %s (the first put fixed the columns: %s)", input_name, show(column).text,
	     problem, buf_string(&names));
}

void columns_require(const struct store *store, struct run *run, const char *input_name)
{
	struct schema *const schema = run_schema(run);
	const struct run_settings *const settings = run_settings(run);
	/* Where rows or #fields lines name the columns, one input need not have all, nor only those. */
	const bool is_loose = input_is_by_name(run_input(run));
	for (size_t i = 0; i < store->columns.count; i++) {
		const struct field *const field = &store->columns.at[i];
		if (field->name[0] != '\0')
			name_if_unnamed(schema, i);
		size_t column = column_in(store, i, schema);
		if (column == NO_COLUMN && !is_loose)
			refuse(store, input_name, span_of(field->name), "is missing");
		column = column == NO_COLUMN ? schema_add(schema, span_of(field->name)) : column;
		projection_add(run_projection(run), column);
		if (field->role == ROLE_VALUE)
			typing_declare(schema->columns.at[column].typing, field->type);
	}
	for (size_t i = 0; i < settings->types.count; i++) {
		const struct column *const column =
		        &schema->columns.at[schema_require(schema, settings->types.at[i].column)];
		if (column->typing->type != settings->types.at[i].type)
			refuse(store, input_name, column->name, "cannot change its type");
	}
	for (size_t column = 0; column < schema->columns.count; column++) {
		const struct span name = schema->columns.at[column].name;
		if (projection_has(run_projection(run), column))
			continue;
		if (!is_loose)
			refuse(store, input_name, name, "is new");
		note("%s: \"%s\" is none of the store's columns, and is left out (-c names the columns)", input_name,
		     show(name).text);
	}
}

void columns_require_time(const struct store *store, const struct plan *plan, const char *input_name)
{
	for (size_t i = 0; i < store->columns.count; i++) {
		const struct field *const field = &store->columns.at[i];
		if ((field->role != ROLE_VALUE) != time_column_has(&plan->time, column_in(store, i, plan->input)))
			refuse(store, input_name, span_of(field->name),
			       field->role == ROLE_VALUE ? "is not the store's time" : "is the store's time");
	}
}

#include "columns.h"

#include "bins.h"

#include <stdio.h>
#include <stdlib.h>

size_t column_in(const struct store *store, size_t index, const struct table *table)
{
	const struct span name = span_of(store->columns.at[index].name);
	const bool is_in_place = index < table->columns.count && span_equal(table->columns.at[index].name, name);
	return is_in_place ? index : table_exact(table, name);
}

/* As -N would. */
static void name_if_unnamed(struct table *table, size_t index)
{
	char name[32];
	if (index < table->columns.count && table->columns.at[index].name.len == 0)
		table->columns.at[index].name = arena_copy(
		        &table->memory, (struct span){ name, (size_t)snprintf(name, sizeof name, "c%zu", index + 1) });
}

void columns_list(struct store *store, const struct plan *plan)
{
	const struct table *const table = plan->input.table;
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *const column = &table->columns.at[i];
		if (memchr(column->name.ptr, '\0', column->name.len))
			fail(EXIT_USAGE, "column %zu has a NUL byte in its name (-c names the columns)", i + 1);
		/* The time is asked for by name, and an unnamed last column is lost where it starts out empty. */
		if (time_column_has(plan->time, i) || i + 1 == table->columns.count)
			name_if_unnamed(plan->input.table, i);
		typing_await_vote(column->typing);
		const enum role role = i == plan->time->columns[0]      ? ROLE_TIME
		                       : time_column_has(plan->time, i) ? ROLE_JOINED
		                                                        : ROLE_VALUE;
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
static const char *spell_keys(struct plan *plan, const char *given, const key_list *keys)
{
	if (!given)
		return NULL;
	struct syntax_source source = scope_source(&plan->input, "--group", given);
	source.items_may_be_names = true;
	const syntax_list items = syntax_parse_list(&source);
	struct buf text = { 0 };
	for (size_t i = 0; i < keys->count; i++) {
		buf_add(&text, i > 0 ? SPAN(",") : EMPTY_SPAN);
		add_quoted(&text, keys->at[i].name);
		if (keys->at[i].column != NO_COLUMN)
			continue;
		buf_add_byte(&text, '=');
		buf_add(&text, items.at[i].syntax->source);
	}
	free(items.at);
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
static void spell_result(const struct result *result, struct buf *text)
{
	const struct operand *const operand = result->slot->operand;
	const bool is_computed = operand && operand->source.len > 0;
	const struct span column = operand ? expr_typing(operand->expr)->name : EMPTY_SPAN;
	struct buf usual = { 0 };
	buf_printf(&usual, "%s%s", result->function->name, operand ? "_" : "");
	buf_add(&usual, column);
	if (is_computed || !span_equal(buf_span(&usual), result->name)) {
		add_quoted(text, result->name);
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
		     show(result->name).text);
}

static void add_binned(struct store *store, struct span name, enum type type, enum role role)
{
	if (span_equal(name, SPAN("bucket")) || span_equal(name, SPAN("resolution")))
		fail(EXIT_USAGE,
		     "bins have a column %s of their own (NAME=%s in the options of init gives this one another name)",
		     show(name).text, show(name).text);
	LIST_ADD(store->binned, (struct field){ keep_text(name), type, role });
}

void columns_fix(struct store *store, struct plan *plan)
{
	plan_settle(plan);
	for (size_t i = 0; i < store->columns.count; i++) {
		struct field *const field = &store->columns.at[i];
		field->type =
		        field->role == ROLE_TIME ? TYPE_TIME : typing_final(plan->input.table->columns.at[i].typing);
	}
	store->fixed.time = spell_time(store, plan->time);
	store->fixed.keys = spell_keys(plan, store->given.keys, &plan->keys);
	store->fixed.series = spell_keys(plan, store->given.series, &plan->series);
	for (size_t i = 0; i < plan->keys.count; i++)
		add_binned(store, plan->keys.at[i].name, TYPE_TEXT, ROLE_KEY);
	struct buf aggregates = { 0 };
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct result *const result = &plan->results.at[i];
		if (!result->shown || !result->function)
			continue;
		buf_add(&aggregates, aggregates.len > 0 ? SPAN(",") : EMPTY_SPAN);
		spell_result(result, &aggregates);
		add_binned(store, result->name, typing_final(plan->result_table.columns.at[i].typing),
		           result->function->ops->takes == TAKES_STEPS ? ROLE_COUNTER : ROLE_VALUE);
	}
	store->fixed.aggregates = keep_and_free(&aggregates);
}

static _Noreturn void refuse(const struct store *store, const char *input_name, struct span column, const char *problem)
{
	struct table stored = { 0 };
	struct buf names = { 0 };
	for (size_t i = 0; i < store->columns.count; i++)
		table_add(&stored, span_of(store->columns.at[i].name));
	table_list_names(&stored, &names);
	fail(EXIT_USAGE, "%s: column %s %s (the first put fixed the columns: %s)", input_name, show(column).text,
	     problem, buf_string(&names));
}

void columns_require(const struct store *store, struct run *run, const char *input_name)
{
	struct table *const table = run_table(run);
	const struct run_settings *const settings = run_settings(run);
	/* Where rows or #fields lines name the columns, one input need not have all, nor only those. */
	const bool is_loose = table->is_by_name;
	for (size_t i = 0; i < store->columns.count; i++) {
		const struct field *const field = &store->columns.at[i];
		if (field->name[0] != '\0')
			name_if_unnamed(table, i);
		size_t column = column_in(store, i, table);
		if (column == NO_COLUMN && !is_loose)
			refuse(store, input_name, span_of(field->name), "is missing");
		column = column == NO_COLUMN ? table_add(table, span_of(field->name)) : column;
		table->columns.at[column].used = true;
		if (field->role == ROLE_VALUE)
			typing_declare(table->columns.at[column].typing, field->type);
	}
	for (size_t i = 0; i < settings->types.count; i++) {
		const struct column *const column =
		        &table->columns.at[table_require(table, settings->types.at[i].column)];
		if (column->typing->type != settings->types.at[i].type)
			refuse(store, input_name, column->name, "cannot change its type");
	}
	for (const struct column *column = table->columns.at; column < table->columns.at + table->columns.count;
	     column++) {
		if (!column->used && !is_loose)
			refuse(store, input_name, column->name, "is new");
		if (!column->used)
			note("%s: \"%s\" is none of the store's columns, and is left out (-c names the columns)",
			     input_name, show(column->name).text);
	}
}

void columns_require_time(const struct store *store, const struct plan *plan, const char *input_name)
{
	for (size_t i = 0; i < store->columns.count; i++) {
		const struct field *const field = &store->columns.at[i];
		if ((field->role != ROLE_VALUE) != time_column_has(plan->time, column_in(store, i, plan->input.table)))
			refuse(store, input_name, span_of(field->name),
			       field->role == ROLE_VALUE ? "is not the store's time" : "is the store's time");
	}
}

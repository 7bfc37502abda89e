#include "columns.h"

#include "input/parser.h"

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
		schema_rename(schema, index,
		              (struct span){ name, (size_t)snprintf(name, sizeof name, "c%zu", index + 1) });
}

static void add_column(struct store *store, const struct schema *schema, size_t column, enum role role)
{
	const struct span name = schema->columns.at[column].name;
	if (memchr(name.ptr, '\0', name.len))
		fail(EXIT_USAGE, "column %zu has a NUL byte in its name (-c names the columns)", column + 1);
	if (store->columns.count == COLUMNS_MAX)
		fail(EXIT_DATA, "column %s goes past the limit of 65,536 columns (-c names those to store)",
		     show(name).text);
	LIST_ADD(store->columns, (struct field){ keep_text(name), TYPE_UNKNOWN, role });
}

void columns_list(struct store *store, const struct plan *plan, struct run *run)
{
	struct schema *const schema = run_schema(run);
	for (size_t i = 0; i < schema->columns.count; i++) {
		/* The time is asked for by name, and an unnamed last column is lost where it starts out empty. */
		if (time_column_has(&plan->time, i) || i + 1 == schema->columns.count)
			name_if_unnamed(schema, i);
		run_await_vote(run, i);
		enum role role = time_column_has(&plan->time, i) ? ROLE_JOINED : ROLE_VALUE;
		if (i == plan->time.columns[0])
			role = ROLE_TIME;
		add_column(store, schema, i, role);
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

static struct field binned_field(struct span name, enum type type, enum role role)
{
	if (span_equal(name, SPAN("bucket")) || span_equal(name, SPAN("resolution")))
		fail(EXIT_USAGE,
		     "bins have a column %s of their own (NAME=%s in the options of init gives this one another name)",
		     show(name).text, show(name).text);
	return (struct field){ keep_text(name), type, role };
}

/* The typing of the column that a result takes as it is, or NULL. */
static struct typing *plain_operand(const struct result *result)
{
	const struct operand *const operand = result->function ? result->slot->operand : NULL;
	return operand && operand->source.len == 0 ? expr_typing(operand->expr) : NULL;
}

static enum role role_of(const struct result *result)
{
	if (result->function->ops->takes == TAKES_HOLDS)
		return ROLE_HOLD;
	return result->function->ops->takes == TAKES_STEPS ? ROLE_COUNTER : ROLE_VALUE;
}

/* A column with no value is a number if a statistic needs one and cannot be deferred: one that names the column, a
 * counter, for which every file of bases has a place, or any where no other is left. */
static void declare_needed_numbers(const struct plan *plan)
{
	bool has_certain_result = false;
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count; result++)
		has_certain_result |=
		        result->function && (!result->tentative || result->tentative->type == TYPE_NUMBER);
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		struct typing *const typing = plain_operand(result);
		if (!typing)
			continue;
		const bool needs_number = !result->tentative && result->function->suits == SUITS_NUMBERS;
		if (needs_number || role_of(result) != ROLE_VALUE || !has_certain_result)
			typing_final(typing);
	}
}

static bool is_open(const struct store *store, const struct plan *plan, const struct typing *typing)
{
	const size_t column = typing ? schema_exact(plan->input, typing->name) : NO_COLUMN;
	return column != NO_COLUMN && store->columns.at[column].type == TYPE_UNKNOWN;
}

static void fix_statistics(struct store *store, const struct plan *plan)
{
	struct buf aggregates = { 0 };
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct result *const result = &plan->results.at[i];
		const struct column *const column = result_column(plan, result);
		if (column->role == COLUMN_HIDDEN || !result->function)
			continue;
		struct field field = binned_field(column->name, typing_final(column->typing), role_of(result));
		const bool takes_open_column = is_open(store, plan, plain_operand(result));
		if (takes_open_column && result->tentative) {
			struct buf aggregate = { 0 };
			spell_result(result, column->name, &aggregate);
			field.role = result->function->gap == GAP_ZERO ? ROLE_COUNT : ROLE_VALUE;
			LIST_ADD(store->deferred,
			         (struct deferred_statistic){ field, keep_text(result->tentative->name),
			                                      keep_and_free(&aggregate) });
			continue;
		}
		if (takes_open_column && result->function->gives == GIVES_CELL)
			field.type = TYPE_UNKNOWN;
		buf_add(&aggregates, aggregates.len > 0 ? SPAN(",") : EMPTY_SPAN);
		spell_result(result, column->name, &aggregates);
		LIST_ADD(store->binned, field);
	}
	store->fixed.aggregates = keep_and_free(&aggregates);
}

void columns_fix(struct store *store, const struct plan *plan)
{
	declare_needed_numbers(plan);
	for (size_t i = 0; i < store->columns.count; i++) {
		struct field *const field = &store->columns.at[i];
		field->type = field->role == ROLE_TIME ? TYPE_TIME : plan->input->columns.at[i].typing->type;
	}
	plan_freeze_output(plan);
	store->fixed.time = spell_time(store, &plan->time);
	store->fixed.keys = spell_keys(store->given.keys, &plan->spec->keys, &plan->keys);
	store->fixed.series = spell_keys(store->given.series, &plan->spec->series, &plan->series);
	for (size_t i = 0; i < plan->keys.count; i++)
		LIST_ADD(store->binned, binned_field(plan->keys.at[i].name, TYPE_TEXT, ROLE_KEY));
	fix_statistics(store, plan);
	if (store->binned.count + store->deferred.count + 2 > COLUMNS_MAX)
		fail(EXIT_USAGE, "the bins would go past the limit of 65,536 columns (init -a names fewer statistics)");
}

void columns_fix_open_types(struct store *store, const struct schema *input)
{
	for (size_t i = 0; i < store->columns.count; i++) {
		struct field *const field = &store->columns.at[i];
		if (field->type == TYPE_UNKNOWN && field->role == ROLE_VALUE)
			field->type = input->columns.at[column_in(store, i, input)].typing->type;
	}
	struct buf aggregates = { 0 };
	buf_add(&aggregates, span_of(store->fixed.aggregates));
	size_t kept = 0;
	for (size_t i = 0; i < store->deferred.count; i++) {
		const struct deferred_statistic statistic = store->deferred.at[i];
		const size_t column = schema_exact(input, span_of(statistic.column));
		const enum type type = column == NO_COLUMN ? TYPE_UNKNOWN : input->columns.at[column].typing->type;
		if (type == TYPE_UNKNOWN) {
			store->deferred.at[kept++] = statistic;
		} else if (type == TYPE_NUMBER) {
			buf_printf(&aggregates, ",%s", statistic.aggregate);
			LIST_ADD(store->binned, statistic.field);
		}
	}
	if (kept < store->deferred.count)
		store->fixed.aggregates = keep_text(buf_span(&aggregates));
	store->deferred.count = kept;
	buf_free(&aggregates);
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

/* Returns the input's index of each of the store's columns, as a projection. */
static struct projection match_columns(const struct store *store, struct run *run, const char *input_name)
{
	struct schema *const schema = run_schema(run);
	struct projection matched = { 0 };
	for (size_t i = 0; i < store->columns.count; i++) {
		const struct field *const field = &store->columns.at[i];
		if (field->name[0] != '\0')
			name_if_unnamed(schema, i);
		size_t column = column_in(store, i, schema);
		if (column == NO_COLUMN && !input_is_by_name(run_input(run)))
			refuse(store, input_name, span_of(field->name), "is missing");
		if (column == NO_COLUMN)
			column = schema_add(schema, span_of(field->name));
		projection_add(&matched, column);
		if (field->role == ROLE_VALUE && field->type != TYPE_UNKNOWN)
			typing_declare(schema->columns.at[column].typing, field->type);
	}
	return matched;
}

void columns_require(struct store *store, struct run *run, const char *input_name, bool adds_new)
{
	struct schema *const schema = run_schema(run);
	const struct run_settings *const settings = run_settings(run);
	const struct projection matched = match_columns(store, run, input_name);
	for (size_t i = 0; i < settings->types.count; i++) {
		const struct column *const column =
		        &schema->columns.at[schema_require(schema, settings->types.at[i].column)];
		if (column->typing->type != settings->types.at[i].type)
			refuse(store, input_name, column->name, "cannot change its type");
	}
	for (size_t column = 0; column < schema->columns.count; column++) {
		if (projection_has(&matched, column))
			continue;
		if (!input_is_by_name(run_input(run)))
			refuse(store, input_name, schema->columns.at[column].name, "is new");
		if (adds_new)
			add_column(store, schema, column, ROLE_VALUE);
	}
	free(matched.used.at);
	for (size_t i = 0; i < store->columns.count; i++)
		if (store->columns.at[i].type == TYPE_UNKNOWN && store->columns.at[i].role == ROLE_VALUE)
			run_await_vote(run, column_in(store, i, schema));
}

void columns_discover(struct run *run)
{
	if (!input_is_by_name(run_input(run)) || run_await_sample(run, SAMPLE_ROWS)->count < SAMPLE_ROWS / 2)
		return;
	struct run *const scout = run_open(run_settings(run));
	struct parser *const parser = input_new_parser(run_input(scout));
	parser->discovering = parser->sampling = true;
	struct worker worker = { 0 };
	struct batch *const batch = batch_new(0, BATCH_ROWS, &worker);
	struct block block = { 0 };
	while (input_next(run_input(scout), &block, NO_TIMEOUT)) {
		parser_start(parser, block.text, block.layout);
		while (!parser_is_done(parser)) {
			batch_clear(batch);
			worker_forget_bad(&worker);
			parser_fill(parser, batch);
		}
	}
	const struct schema *const found = run_schema(scout);
	for (size_t i = 0; i < found->columns.count; i++)
		if (schema_exact(run_schema(run), found->columns.at[i].name) == NO_COLUMN)
			schema_add(run_schema(run), found->columns.at[i].name);
	block_free(&block);
	batch_free(batch);
	worker_release(&worker);
	parser_free(parser);
	run_close(scout);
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

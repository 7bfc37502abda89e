/* From syntax to an expression over the columns of a table. */
#include "expr/functions.h"

#include "base/cell_text.h"
#include "base/fail.h"
#include "base/lines.h"

#include <stdlib.h>

void scope_free(struct scope *scope)
{
	for (size_t i = 0; i < scope->exprs.count; i++) {
		struct expr *const expr = scope->exprs.at[i];
		for (size_t thread = 0; thread < scope->threads; thread++) {
			time_reader_free(expr->locals[thread].times.reader);
			regex_free(expr->locals[thread].regex);
			time_writer_free(expr->locals[thread].time_writer);
			buf_free(&expr->locals[thread].written);
		}
		free(expr->locals);
		free(expr);
	}
	free(scope->exprs.at);
}

static bool is_column_name(const void *schema, struct span text)
{
	return schema_find(schema, text) != NO_COLUMN;
}

struct syntax_source schema_syntax_source(struct schema *schema, const char *option, const char *text)
{
	return (struct syntax_source){ option, text, &schema->memory, is_column_name, schema, false };
}

static struct expr *add_node(struct scope *scope, struct expr node)
{
	struct expr *const expr = NEW(struct expr, 1);
	*expr = node;
	expr->scope = scope;
	expr->locals = NEW(struct expr_local, scope->threads);
	LIST_ADD(scope->exprs, expr);
	return expr;
}

struct expr *expr_of_column(struct scope *scope, size_t column)
{
	const struct column *const read = &scope->schema->columns.at[column];
	if (scope->projection)
		projection_add(scope->projection, column);
	return add_node(scope, (struct expr){ .operation = column_operation,
	                                      .kind = SYNTAX_NAME,
	                                      .typing = read->typing,
	                                      .inexact = read->inexact,
	                                      .reads_column = true,
	                                      .column = column,
	                                      .storage = read->storage });
}

enum type expr_await_vote(const struct expr *expr)
{
	const struct sampler sampler = expr->scope->sampler;
	const bool is_stored_text = sampler.await_rows && expr->kind == SYNTAX_NAME && typing_lacks_tally(expr->typing);
	if (expr->typing->voted && !is_stored_text)
		return expr->typing->type;
	if (!sampler.await_rows)
		return typing_vote(expr->typing, NULL, 0);
	struct batch *const sample =
	        sampler.await_rows(sampler.context, expr->kind == SYNTAX_NAME ? expr->column : NO_COLUMN);
	const struct span *const cells = expr_cells(expr, (struct evaluation){ .batch = sample });
	return typing_vote(expr->typing, cells, sample->count);
}

void scope_await_votes(struct scope *scope)
{
	for (size_t i = 0; i < scope->exprs.count; i++)
		expr_await_vote(scope->exprs.at[i]);
}

/* A time in quotes is read like any time in an option, else in the form of -F. */
static instant literal_time(const struct scope *scope, struct span text)
{
	struct time_form form = scope->literal_form;
	form.format = NULL;
	form.unit = UNIT_NONE;
	struct timestamp stamp;
	if (!timestamp_parse(&form, text, &stamp))
		return stamp.time;
	form.format = scope->literal_form.format;
	return form.format && !timestamp_parse(&form, text, &stamp) ? stamp.time : NO_TIME;
}

static void read_literal(struct expr *literal, struct span text)
{
	struct arena *const arena = &literal->scope->schema->memory;
	literal->typed = text;
	literal->text = cell_decode(text, arena);
	const bool is_cell = !memchr(text.ptr, '\t', text.len) && count_line_ends(text) == 0;
	literal->cell = is_cell ? text : cell_encode(literal->text, arena);
	const char *const problem = number_parse(text, LIMITS_OF_INPUT, arena, &literal->number);
	if (problem && literal->kind == SYNTAX_NUMBER)
		fail(EXIT_USAGE, "\"%s\" %s", show(text).text, problem);
	literal->time = literal_time(literal->scope, text);
}

void require_number(const struct expr *operand)
{
	if (operand->kind == SYNTAX_TEXT && operand->number.kind == NUMBER_NULL && operand->text.len > 0)
		fail(EXIT_USAGE, "\"%s\" is quoted text where a number is needed (backquotes name a column)",
		     show(operand->text).text);
}

static void prepare_arithmetic(struct expr *expr)
{
	struct expr *const left = expr->arguments[0], *const right = expr->arguments[1];
	const bool may_be_times = expr->kind == SYNTAX_SUBTRACT && !left->computes_number && !right->computes_number;
	for (size_t i = 0; i < expr->argument_count; i++) {
		struct expr *const operand = expr->arguments[i];
		if (!may_be_times || operand->kind != SYNTAX_TEXT || operand->time == NO_TIME)
			require_number(operand);
		if (may_be_times)
			expr_await_vote(operand);
	}
	expr->inexact |= expr->kind == SYNTAX_DIVIDE;
}

static void prepare_logic(struct expr *expr)
{
	for (size_t i = 0; i < expr->argument_count; i++)
		require_number(expr->arguments[i]);
}

static const struct scalar_function *function_for(const struct syntax *call)
{
	const struct scalar_function *const function = scalar_function_named(call->text);
	if (!function) {
		struct buf names = { 0 };
		scalar_function_list_names(&names);
		fail(EXIT_USAGE, "no function \"%s\" here (there are %s)", show(call->text).text, buf_string(&names));
	}
	if (call->argument_count < function->least_arguments || call->argument_count > function->most_arguments)
		fail(EXIT_USAGE, "\"%s\": %s takes %zu argument%s%s", show(call->source).text, function->name,
		     function->most_arguments, function->most_arguments > 1 ? "s" : "",
		     function->least_arguments < function->most_arguments ? ", or one fewer" : "");
	return function;
}

/* What a node does, and what checks it once its arguments are bound. */
static struct scalar_function behaviour_of(const struct syntax *syntax)
{
	switch (syntax->kind) {
	case SYNTAX_CALL:
		return *function_for(syntax);
	case SYNTAX_NUMBER:
		return (struct scalar_function){ .operation = number_operation };
	case SYNTAX_TEXT:
		return (struct scalar_function){ .operation = text_operation };
	case SYNTAX_NEGATE:
	case SYNTAX_MULTIPLY:
	case SYNTAX_DIVIDE:
	case SYNTAX_ADD:
	case SYNTAX_SUBTRACT:
		return (struct scalar_function){ .operation = arithmetic_operation, .prepare = prepare_arithmetic };
	case SYNTAX_NOT:
	case SYNTAX_AND:
	case SYNTAX_OR:
		return (struct scalar_function){ .operation = logic_operation, .prepare = prepare_logic };
	case SYNTAX_MATCHES:
	case SYNTAX_MATCHES_NOT:
		return (struct scalar_function){ .operation = match_operation, .prepare = prepare_matches };
	default:
		return (struct scalar_function){ .operation = comparison_operation, .prepare = prepare_comparison };
	}
}

static bool means_infinity(const struct scope *scope, const struct syntax *name)
{
	return !name->quoted && schema_find(scope->schema, name->text) == NO_COLUMN && spells_infinity(name->text);
}

/* As in method == GET, where the shell may have taken the quotes. In JSON, a later row may yet have such a member. */
static void check_for_unquoted_text(const struct scope *scope, const struct syntax *operand)
{
	struct schema *const schema = scope->schema;
	if (operand->kind != SYNTAX_NAME || operand->quoted || scope->resolve ||
	    is_column_name(schema, operand->text) || spells_infinity(operand->text))
		return;
	const char *const usual_hint = schema->hint_for_missing;
	schema->hint_for_missing = QUOTES_HINT;
	const size_t column = schema_require(schema, operand->text);
	schema->columns.at[column].may_lack_quotes = true;
	schema->hint_for_missing = usual_hint;
}

struct expr *expr_bind(struct scope *scope, const struct syntax *syntax)
{
	const size_t resolved = scope->resolve ? scope->resolve(scope->context, syntax) : NO_COLUMN;
	if (resolved != NO_COLUMN)
		return expr_of_column(scope, resolved);
	if (syntax->kind == SYNTAX_NAME && means_infinity(scope, syntax))
		return expr_bind(
		        scope,
		        &(struct syntax){ .kind = SYNTAX_NUMBER, .text = syntax->text, .source = syntax->source });
	if (syntax->kind == SYNTAX_NAME)
		return expr_of_column(scope, schema_require(scope->schema, syntax->text));

	const struct scalar_function behaviour = behaviour_of(syntax);
	struct expr *const expr = add_node(
	        scope, (struct expr){ .operation = behaviour.operation,
	                              .kind = syntax->kind,
	                              .argument_count = syntax->argument_count,
	                              .typing = schema_new_typing(scope->schema, syntax->source),
	                              .computes_number = !behaviour.operation.cells && !behaviour.operation.texts });
	for (size_t i = 0; i < syntax->argument_count; i++) {
		if (i == 1 && syntax_is_comparison(syntax))
			check_for_unquoted_text(scope, syntax->arguments[i]);
		expr->arguments[i] = expr_bind(scope, syntax->arguments[i]);
		expr->reads_column |= expr->arguments[i]->reads_column;
		expr->inexact |= expr->arguments[i]->inexact && behaviour.operation.numbers;
	}
	/* Text that is cut from a column spells its numbers as that does. */
	if (syntax->argument_count > 0 && !expr->computes_number)
		expr->typing->collation.decimal = expr->arguments[0]->typing->collation.decimal;
	if (syntax->kind == SYNTAX_NUMBER || syntax->kind == SYNTAX_TEXT)
		read_literal(expr, syntax->text);
	if (behaviour.prepare)
		behaviour.prepare(expr);
	const bool needs_no_vote = expr->computes_number || syntax->kind == SYNTAX_TEXT || !scope->sampler.await_rows;
	if (needs_no_vote && !expr->typing->voted)
		typing_declare(expr->typing, expr->computes_number ? TYPE_NUMBER : TYPE_TEXT);
	return expr;
}

struct expr *expr_bind_condition(struct scope *scope, const char *option, const char *text)
{
	const struct syntax_source source = schema_syntax_source(scope->schema, option, text);
	struct expr *const condition = expr_bind(scope, syntax_parse(&source));
	require_number(condition);
	return condition;
}

bool expr_is_function(struct span name)
{
	return scalar_function_named(name) != NULL;
}

struct typing *expr_typing(const struct expr *expr)
{
	return expr->typing;
}

bool expr_computes_number(const struct expr *expr)
{
	return expr->computes_number;
}

enum storage expr_storage(const struct expr *expr)
{
	return expr->computes_number ? AS_NUMBERS : expr->storage;
}

bool expr_is_inexact(const struct expr *expr)
{
	return expr->inexact;
}

struct column expr_as_column(const struct expr *expr, struct span name)
{
	return (struct column){ name, expr->typing, .storage = expr_storage(expr), .inexact = expr->inexact };
}

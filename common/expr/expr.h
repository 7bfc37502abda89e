/* Expressions: bound to a table once, then evaluated for a batch of rows at a time. */
#pragma once

#include "expr/syntax.h"
#include "table/projection.h"
#include "table/schema.h"

/* Gives the first rows of an input, which vote on types. It may block until they have come. */
struct sampler {
	/* With the cells of this column at least, or of all for NO_COLUMN. Valid until the next call. */
	struct batch *(*await_rows)(void *context, size_t column);
	void *context;
};

/* Where expressions are bound. It owns them. */
struct scope {
	struct schema *schema;
	struct projection *projection; /* is told of the columns that are read; may be NULL */
	struct sampler sampler;        /* empty for results, whose types are known */
	struct time_form literal_form; /* of times in quotes */
	size_t threads;
	/* Optional. The column that a name or call stands for, or NO_COLUMN to leave it to the usual rules. */
	size_t (*resolve)(void *context, const struct syntax *syntax);
	void *context;
	enum number_limits limits;
	struct scope *rows;   /* in a scope of results, that of the rows which they come from */
	bool uses_real_clock; /* an expression compares times with now, as ago() does */
	LIST(struct expr *) exprs;
};

void scope_free(struct scope *scope);
void scope_await_votes(struct scope *scope); /* expr_await_vote for all that is bound */

/* For parsing text that names the schema's columns. The syntax lasts as long as the schema. */
struct syntax_source schema_syntax_source(struct schema *schema, const char *option, const char *text);

/* Whatever is wrong with it is a usage error. Where it depends on a type, this awaits the vote. */
struct expr *expr_bind(struct scope *scope, const struct syntax *syntax);
struct expr *expr_of_column(struct scope *scope, size_t column);
struct expr *expr_bind_condition(struct scope *scope, const char *option, const char *text);
bool expr_is_function(struct span name);

struct typing *expr_typing(const struct expr *expr);
bool expr_computes_number(const struct expr *expr); /* else it gives text, which may spell one */
enum storage expr_storage(const struct expr *expr); /* the form that its values have without conversion */
enum type expr_await_vote(const struct expr *expr); /* before the run; TYPE_UNKNOWN if the type is late */
bool expr_is_inexact(const struct expr *expr);
struct column expr_as_column(const struct expr *expr, struct span name); /* a value, for the schema of its results */

/* A row that `active` marks false may get any value, and never becomes a bad row. */
struct evaluation {
	struct batch *batch;
	const bool *active; /* NULL for all */
};

enum truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_NULL };

/* Each gives a value for every row, which lasts as long as the batch's rows. A bad row may shorten the batch.
 * While a type or the form of a time is not known, they may await the worker's turn. */
const struct span *expr_cells(const struct expr *expr, struct evaluation at);           /* spelled as in TSV */
const struct number *expr_numbers(const struct expr *expr, struct evaluation at);       /* with working digits */
const struct number *expr_shown_numbers(const struct expr *expr, struct evaluation at); /* as they would be written */
const instant *expr_times(const struct expr *expr, struct evaluation at);
const uint8_t *expr_truths(const struct expr *expr, struct evaluation at); /* of enum truth */

/* Drops the rows for which the expression is not true. */
void expr_filter(const struct expr *expr, struct batch *batch);

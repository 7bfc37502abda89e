/* Expressions: bound to a table once, then evaluated for a batch of rows at a time. */
#pragma once

#include "expr/syntax.h"
#include "run/run.h"

/* Where expressions are bound. It owns them. */
struct scope {
	struct table *table;
	struct run *run; /* whose first rows give the type of computed text; NULL for a table of results */
	const struct run_settings *settings;
	/* Optional. The column that a name or call stands for, or NO_COLUMN to leave it to the usual rules. */
	size_t (*resolve)(void *context, const struct syntax *syntax);
	void *context;
	enum number_limits limits;
	LIST(struct expr *) exprs;
};

struct scope scope_of_run(struct run *run);
void scope_free(struct scope *scope);
struct syntax_source scope_source(struct scope *scope, const char *option, const char *text);

/* Whatever is wrong with it is a usage error. The columns that it reads are marked as used. */
struct expr *expr_bind(struct scope *scope, const struct syntax *syntax);
struct expr *expr_of_column(struct scope *scope, size_t column);
bool expr_is_function(struct span name);

struct typing *expr_typing(const struct expr *expr);
bool expr_computes_number(const struct expr *expr); /* else it gives text, which may spell one */
bool expr_is_inexact(const struct expr *expr);

/* A row that `active` marks false may get any value, and never becomes a bad row. */
struct evaluation {
	struct batch *batch;
	size_t thread;
	const bool *active; /* NULL for all */
};

enum truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_NULL };

/* Each gives a value for every row, which lasts as long as the batch's rows. A bad row may shorten the batch. */
const struct span *expr_texts(const struct expr *expr, struct evaluation at);     /* a column's cells as they are */
const struct number *expr_numbers(const struct expr *expr, struct evaluation at); /* with working digits */
const struct number *expr_shown_numbers(const struct expr *expr, struct evaluation at); /* as they would be written */
const instant *expr_times(const struct expr *expr, struct evaluation at);
const uint8_t *expr_truths(const struct expr *expr, struct evaluation at); /* of enum truth */

/* Drops the rows for which the expression is not true. */
void expr_filter(const struct expr *expr, struct batch *batch, size_t thread);

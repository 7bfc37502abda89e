/* A bound expression, as the files of expr/ see it. */
#pragma once

#include "expr/expr.h"
#include "regex/regex.h"

/* An operation sets the functions for the kinds of value that it gives. Conversions make the others. */
struct operation {
	const struct span *(*cells)(const struct expr *expr, struct evaluation at); /* spelled as in TSV */
	const struct span *(*texts)(const struct expr *expr, struct evaluation at); /* real bytes, and empty for NULL */
	const struct number *(*numbers)(const struct expr *expr, struct evaluation at);
	const instant *(*times)(const struct expr *expr, struct evaluation at);
	const uint8_t *(*truths)(const struct expr *expr, struct evaluation at);
};

/* What one thread keeps for one node. */
struct expr_local {
	struct time_cursor times;
	struct regex *regex;
	struct time_writer *time_writer;
	struct buf written;
};

struct expr {
	struct operation operation;
	enum syntax_kind kind;
	struct scope *scope;
	struct expr *arguments[3];
	size_t argument_count;
	struct typing *typing;
	bool computes_number, inexact, reads_column;

	size_t column;
	enum storage storage;
	struct span typed;            /* a literal as it is between its quotes, which is how a regex is read */
	struct span text, cell;       /* the same as real bytes, and as a cell */
	struct number number;         /* of a literal, or NULL if it is none */
	instant time;                 /* likewise, or NO_TIME */
	struct time_style time_style; /* of a function that writes times */
	const struct replacement_piece *replacement; /* of replace, if that is in quotes */
	struct expr_local *locals;
};

/* These refuse what is wrong with a node whose arguments are bound. */
void prepare_comparison(struct expr *comparison);
void prepare_matches(struct expr *test);
void require_number(const struct expr *operand);
void require_column(const struct expr *comparison);

extern const struct operation column_operation, number_operation, text_operation, arithmetic_operation, logic_operation,
        comparison_operation, match_operation;

/* Trimmed, and empty for NULL by the type, which must have been voted on. */
const struct span *expr_values(const struct expr *expr, struct evaluation at, enum type *type);

/* As they are, but empty for what is NULL even as text. It needs no vote. */
const struct span *expr_plain_cells(const struct expr *expr, struct evaluation at);

/* The same with their real bytes, which is what regexes and the functions of text see. */
const struct span *expr_texts(const struct expr *expr, struct evaluation at);
const struct span *cells_decode(const struct span *cells, struct batch *batch);

const instant *constant_times(const struct expr *expr, struct evaluation at); /* its `time` for every row */
const struct span *times_as_cells(const struct expr *expr, struct time_style style, struct evaluation at,
                                  const instant *times);

static inline bool is_active(struct evaluation at, size_t row)
{
	return !at.active || at.active[row];
}

static inline struct expr_local *expr_local(const struct expr *expr, struct evaluation at)
{
	return &expr->locals[at.batch->worker->index];
}

/* The same evaluation, for those of its rows whose truth is, or is not, the given one. */
struct evaluation narrowed(struct evaluation at, const uint8_t *truths, enum truth truth, bool is);

#define FOR_ROWS(at) for (size_t row = 0, row_count = (at).batch->count; row < row_count; row++)

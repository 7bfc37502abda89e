/* The columns that tscalc works on, and the scope in which its expressions are bound.
 *
 * A work column is an input column or a computed one, and is never changed: a name that is defined again gets a new
 * one. The input may gain columns while names are bound, so the two kinds come in any order.
 *
 * The rows make one *pass* for each depth of series functions. What needs no such function is computed in pass 0, as
 * the input is read, and a function of what pass N computes is there from pass N + 1 on. */
#pragma once

#include "post/compute.h"
#include "post/series.h"

typedef LIST(size_t) column_list;

struct work_column {
	size_t first_pass, last_pass; /* in which it is made, and last read */
	size_t converted;             /* a column with its values in another storage, or NO_COLUMN */
};

/* A part of an expression that is already bound. */
struct bound_syntax {
	const struct syntax *syntax;
	size_t column;
};

struct calc {
	struct run *run;
	struct schema work; /* only what has a name and was computed is COLUMN_VALUE */
	LIST(struct work_column) columns;
	column_list sources; /* for each of them, the input's column or NO_COLUMN */

	LIST(struct computation) steps; /* each after those that it reads */
	LIST(struct series_call) calls; /* likewise */
	column_list keys;

	/* What a name means so far. The columns of `named` have only their names. */
	struct schema named;
	column_list meanings;    /* for each of those, its work column */
	column_list input_names; /* for each input column, its place in `named` */

	struct scope scope;
	LIST(struct bound_syntax) bound;
	column_list reads; /* by the expressions that are being bound, the outermost first */
	struct batch *sample;
};

struct calc *calc_new(struct run *run); /* the run must outlast it */
void calc_free(struct calc *calc);

void calc_adopt_input_columns(struct calc *calc);         /* those that the input has gained */
void calc_bind_keys(struct calc *calc, const char *text); /* before any column is defined; the text may be NULL */
void calc_define(struct calc *calc, struct syntax_item item);

/* The place of a name in calc->named. One that is not there is a usage error. */
size_t calc_require(struct calc *calc, struct span name);

void calc_keep(struct calc *calc, size_t column, size_t pass); /* it is read in that pass */

/* For series_calls.c. */
size_t calc_add_column(struct calc *calc, struct column column, size_t pass);
size_t calc_hidden_column(struct calc *calc, const struct syntax *syntax); /* that has the value of the syntax */
size_t calc_converted_column(struct calc *calc, size_t column, enum storage storage);

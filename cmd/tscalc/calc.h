/* The columns that tscalc works on, and the scope in which its expressions are bound.
 *
 * A work column is an input column or a computed one, and is never changed: a name that is defined again gets a new
 * one. The input may gain columns while names are bound, so the two kinds come in any order. */
#pragma once

#include "post/compute.h"
#include "run/run.h"

struct calc {
	struct run *run;
	struct schema work; /* only what has a name and was computed is COLUMN_VALUE */
	struct scope scope;
	LIST(size_t) sources; /* for each work column, the input's, or NO_COLUMN */
	LIST(struct computation) steps;

	/* What a name means so far. The columns of `named` have only their names. */
	struct schema named;
	LIST(size_t) meanings;    /* for each of those, its work column */
	LIST(size_t) input_names; /* for each input column, its place in `named` */

	struct batch *sample;
};

struct calc *calc_new(struct run *run); /* the run must outlast it */
void calc_free(struct calc *calc);

void calc_adopt_input_columns(struct calc *calc); /* those that the input has gained */
void calc_define(struct calc *calc, struct syntax_item item);

/* The place of a name in calc->named. One that is not there is a usage error. */
size_t calc_require(struct calc *calc, struct span name);

/* The stage that sets a column to the value of an expression over other columns. */
#pragma once

#include "expr/expr.h"
#include "table/stage.h"

/* The storage is the expression's own, or one that its cells are read into. */
struct computation {
	size_t column;
	const struct expr *expr;
	enum storage storage;
};

void compute_column(const struct computation *computation, struct batch *batch);
struct stage *compute_stage_new(struct computation computation);

/* The stage that sets a column to the value of an expression over other columns. */
#pragma once

#include "expr/expr.h"
#include "table/stage.h"

struct stage *compute_stage_new(size_t column, const struct expr *expr);

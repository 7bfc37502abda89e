/* The stage that keeps the rows for which a condition is true: --where, and --having. */
#pragma once

#include "expr/expr.h"
#include "table/stage.h"

typedef LIST(const char *) condition_list;

/* A chain with a stage for each condition, so that each sees only the rows that passed the one before. NULL if
 * there are none. */
struct stage *filter_stages_bind(struct scope *scope, const char *option, const condition_list *conditions);

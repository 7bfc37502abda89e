/* A store's columns: how the first put fixes them, and how later inputs are held to them. */
#pragma once

#include "agg/plan.h"
#include "store.h"

/* The first put lists the columns before its rows are read, and fixes types and statistics afterwards. */
void columns_list(struct store *store, const struct plan *plan, struct run *run);
void columns_fix(struct store *store, const struct plan *plan);

/* Gives an input's columns the store's types, and ends the run if they are not the store's. */
void columns_require(const struct store *store, struct run *run, const char *input_name);
void columns_require_time(const struct store *store, const struct plan *plan, const char *input_name);

/* Where the table has the store's column of this index. */
size_t column_in(const struct store *store, size_t index, const struct schema *schema);

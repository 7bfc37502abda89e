/* A store's columns: how the first put fixes them, and how later inputs are held to them. */
#pragma once

#include "agg/plan.h"
#include "store.h"

/* Where rows name the columns, reads the whole input once for those that its first rows lack. */
void columns_discover(struct run *run);

/* The first put lists the columns before its rows are read, and fixes types and statistics afterwards. */
void columns_list(struct store *store, const struct plan *plan, struct run *run);
void columns_fix(struct store *store, const struct plan *plan);

/* Gives an input's columns the store's types, and ends the run if they are not the store's. Where rows or #fields lines
 * name the columns, the input may lack some, and with `adds_new` its others are added to the store. */
void columns_require(struct store *store, struct run *run, const char *input_name, bool adds_new);
void columns_require_time(const struct store *store, const struct plan *plan, const char *input_name);

/* After a later input was read: the types that it has given to open columns, and the statistics that follow. */
void columns_fix_open_types(struct store *store, const struct schema *input);

/* Where the table has the store's column of this index. */
size_t column_in(const struct store *store, size_t index, const struct schema *schema);

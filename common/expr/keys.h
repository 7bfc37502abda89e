/* What a call picks from its input: the rows, by --where, and the keys, by -g. */
#pragma once

#include "expr/expr.h"

void where_add(struct scope *scope, const char *where); /* takes NULL too */

struct key {
	struct span name;
	struct expr *expr;
	size_t column; /* NO_COLUMN if it is computed */
};

typedef LIST(struct key) key_list; /* the caller frees `at` */

/* COL or NAME=EXPR, with commas between them. Takes NULL too. It passes over the name `implied`, if that has a pointer.
 */
key_list keys_bind(struct scope *scope, const char *option, const char *list, struct span implied);
bool keys_have_column(const key_list *keys, size_t column);

/* Each row's keys, joined by tabs as they are written, for a keymap that trims. NULL if there are none. */
const struct span *keys_join(const key_list *keys, struct evaluation at);

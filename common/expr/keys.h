/* The keys by which rows are grouped. */
#pragma once

#include "expr/expr.h"

struct key {
	struct span name;
	struct expr *expr;
	size_t column; /* NO_COLUMN if it is computed */
};

typedef LIST(struct key) key_list; /* the caller frees `at` */

/* COL or NAME=EXPR, with commas between them. The text may be NULL. */
syntax_list keys_parse(struct schema *schema, const char *option, const char *text);

/* Passes over the name `implied`, if that has a pointer. */
key_list keys_bind(struct scope *scope, const char *option, const syntax_list *items, struct span implied);
key_list keys_bind_group(struct scope *scope, const char *text); /* both steps, for the argument of -g */
bool keys_have_column(const key_list *keys, size_t column);

/* Each row's keys, joined by tabs as they are written, for a keymap that trims. NULL if there are none. */
const struct span *keys_join(const key_list *keys, struct evaluation at);

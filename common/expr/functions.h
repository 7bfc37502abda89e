/* The functions of one row. Each file of functions/ has a table for one subject, which ends with an entry that has no
 * name. A new function is a line in one of them. */
#pragma once

#include "expr/node.h"

struct scalar_function {
	const char *name;
	size_t least_arguments, most_arguments;
	struct operation operation;
	void (*prepare)(struct expr *call); /* optional; may refuse the call */
};

extern const struct scalar_function text_functions[], regex_functions[], log_functions[], number_functions[],
        time_functions[], choice_functions[];

const struct scalar_function *scalar_function_named(struct span name); /* or NULL */
void scalar_function_list_names(struct buf *list);

/* An argument for each row, floored and kept far from overflow; NO_INTEGER for NULL. */
#define NO_INTEGER INT64_MIN
const int64_t *argument_integers(const struct expr *argument, struct evaluation at);

struct span argument_literal(const struct expr *call, size_t index,
                             const char *what); /* refuses what is not in quotes */
void require_last_number(struct expr *call);

/* Private: a plan while it is being bound. bind.c gives the order of the steps. */
#pragma once

#include "agg/plan.h"
#include "base/fail.h"

struct bound_column {
	struct operand *operand; /* or NULL */
	bool is_left_out;        /* plan->left_out has it */
};

struct binder {
	struct plan *plan;
	struct run *run;
	struct schema *input;
	LIST(struct bound_column) columns; /* of the input, which gains any member that a query names */
	struct agg_slot *row_count;        /* the slots that have no operand */
	bool has_rollup;
};

/* One use of a function. */
struct request {
	const struct agg_function *function; /* NULL for rollup */
	struct span typed;                   /* its name, in lower case */
	struct number fraction;
	struct span name; /* given with NAME=; no pointer otherwise */
	bool shown;
};

void bind_aggregates(struct binder *binder);
struct operand *bind_column_operand(struct binder *binder, size_t column);

/* Adds a column to the output, and refuses a second one of its name. */
size_t bind_output_column(struct binder *binder, struct column column);

/* Adds function(operand), named after `subject`. */
void bind_function(struct binder *binder, const struct request *request, const struct agg_function *function,
                   struct operand *operand, struct operand *counts, struct span subject, bool is_bare);

_Noreturn void refuse_unsuited(const struct plan *plan, struct span function); /* no column suits it */

static inline bool type_suits(enum type type, enum suits suits)
{
	return suits == SUITS_NUMBERS ? type == TYPE_NUMBER : type != TYPE_NESTED;
}

/* Under --merge: f(subject) from its stored columns. `subject` has no pointer for count(*). */
void merge_add(struct binder *binder, const struct request *request, struct span subject);
bool merge_finds_subject(const struct binder *binder, const struct agg_function *function, size_t column,
                         struct span *subject);
_Noreturn void merge_refuse(const struct request *request, struct span subject);

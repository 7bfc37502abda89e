/* What a call computes: from AGGREGATES and the columns, the terms that each group keeps and the results. */
#pragma once

#include "agg/aggregate.h"
#include "agg/engine.h"
#include "expr/keys.h"

/* A column of the output, or an aggregate within an expression. */
struct result {
	struct span name;
	bool shown;
	const struct agg_function *function; /* NULL for an expression or a constant */
	const struct agg_slot *slot;
	const struct agg_slot *text_slot; /* the one to use if a late type turns out to be text, or NULL */
	struct number fraction;
	const struct expr *expr; /* over the earlier results */
	struct span constant;
	struct typing *tentative; /* a late type that has to suit a bare function, or NULL */
	enum suits suits;
};

struct plan {
	const struct agg_spec *spec;
	struct scope input;
	key_list keys, series;
	const struct time_column *time;
	size_t bucket_column; /* that the rows are grouped by, or NO_COLUMN */
	size_t end_column;    /* of a snapshot, or NO_COLUMN */
	bool has_windows;
	bool keeps_resolution; /* as the last of the keys, though it is written after the bucket */

	LIST(struct operand *) operands;
	struct operand **operand_of_column;
	LIST(struct agg_slot *) slots;
	struct agg_slot *row_count;
	size_t state_size; /* a snapshot's states start with the instant of their end */
	bool has_counters, needs_row_time;
	bool states_grow; /* some family has a weight */

	LIST(struct result) results;
	struct table result_table; /* a column for each result; `used` where an expression needs it */
	struct scope result_scope;
	bool has_rollup;
	LIST(struct typing *) left_out; /* by a bare sum or avg, unless they turn out to be numbers */
};

static inline instant *window_end_in(char *snapshot_states)
{
	return (instant *)(void *)snapshot_states;
}

/* Expects call, input, keys, series, time and the columns to be set. */
void plan_aggregates(struct plan *plan);

/* Fixes the late types, and with them which results are shown. Call it before the first output. */
void plan_settle(struct plan *plan);
void plan_free(struct plan *plan);

void plan_merge(const struct plan *plan, char *into, const char *from);
void plan_release(const struct plan *plan, char *states); /* leaves them as garbage */
size_t plan_weight(const struct plan *plan, const char *states);

/* For plan.c and stored.c: one use of a function. */
struct request {
	const struct agg_function *function; /* NULL for rollup */
	struct span typed;                   /* its name, in lower case */
	struct number fraction;
	struct span name; /* given with NAME=; no pointer otherwise */
	bool shown;
};

struct operand *plan_column_operand(struct plan *plan, size_t column);

/* Adds function(operand), named after `subject`. */
void plan_add(struct plan *plan, const struct request *request, const struct agg_function *function,
              struct operand *operand, struct operand *counts, struct span subject, bool is_bare);

/* Under --merge: f(subject) from its stored columns. `subject` has no pointer for count(*). */
void merge_add(struct plan *plan, const struct request *request, struct span subject);
bool merge_finds_subject(const struct plan *plan, const struct agg_function *function, size_t column,
                         struct span *subject);
bool merge_is_subject(const void *plan, struct span text);
_Noreturn void merge_refuse(const struct request *request, struct span subject);

/* A query bound to the columns of an input: the state that each group keeps, and the results that are read from it.
 * A plan never changes once it is bound, so threads share it. */
#pragma once

#include "agg/aggregate.h"
#include "agg/group_tables.h"
#include "agg/spec.h"
#include "expr/keys.h"
#include "run/windowing.h"

/* A column of the output after the keys and the window, or an aggregate within an expression, which is hidden. */
struct result {
	size_t column;                       /* in the output */
	const struct agg_function *function; /* NULL for an expression or a constant */
	const struct agg_slot *slot;
	const struct agg_slot *text_slot; /* the one to use if a late type turns out to be text, or NULL */
	struct number fraction;
	const struct expr *expr; /* over earlier results; a later stage computes it */
	struct span constant;
	const struct typing *tentative; /* a late type that has to suit a bare function, or NULL */
	enum suits suits;
};

struct plan {
	const struct agg_spec *spec;
	const struct schema *input;
	struct window range; /* --since and --until */
	instant now;
	const struct zone *zone;
	bool ending;

	key_list keys, series;
	bool keeps_resolution; /* as the last of the keys, though it is written after the window */
	struct time_column time;

	/* Windows come from the spec's grid, from a column, from the starts and ends of the rows, or from the gaps
	 * between them. */
	bool has_windows;
	bool has_window_ends;     /* in the states, where window_end_in finds them */
	const struct grid *panes; /* that rows are grouped in, or NULL */
	struct grid session_panes;
	struct windowing windowing;
	size_t bucket_column;       /* or NO_COLUMN */
	bool keeps_labels;          /* its windows are written as the input spells them */
	const struct expr *row_end; /* of a snapshot, or NULL */
	size_t end_column;          /* that it reads, or NO_COLUMN */
	struct interval row_length; /* where every row lasts as long */

	LIST(struct operand *) operands;
	LIST(struct agg_slot *) slots;
	size_t state_size;
	bool has_series; /* for counters or time weights */
	bool needs_row_time;
	bool states_grow, states_have_heap, states_shed; /* those of some slot */

	LIST(struct result) results;
	LIST(const struct typing *) left_out; /* by a bare sum or avg, unless they turn out to be numbers */
	struct schema *output;                /* stages may add to it; plan_freeze_output ends that */
	struct scope *output_scope;
};

/* Binds --where too, and may block for the input's first rows. The spec and the run must outlast the plan. */
const struct plan *plan_bind(const struct agg_spec *spec, struct run *run);
void plan_free(const struct plan *plan);

/* Before the first output: fixes the late types, and hides the results that do not suit them. */
void plan_freeze_output(const struct plan *plan);
const struct agg_slot *result_slot(const struct result *result); /* once the output is frozen */

static inline const struct column *result_column(const struct plan *plan, const struct result *result)
{
	return &plan->output->columns.at[result->column];
}

/* For the states of one group. */
void plan_merge(const struct plan *plan, char *into, const char *from);
void plan_release(const struct plan *plan, char *states); /* leaves them as garbage */
size_t plan_heap_bytes(const struct plan *plan, const char *states);
void plan_load(const struct plan *plan, char *zeroed_states, struct decoder *in);
void plan_save_group(const struct plan *plan, struct span key, instant window, const char *states, struct buf *out);

/* If the states are large, moves their values to the spool, where they can. */
void plan_shed(const struct plan *plan, char *states, size_t if_over_bytes);
uint64_t plan_shed_bytes(const struct plan *plan, const char *states); /* that they have there */

/* For the temporary files of this process, where values on the spool are only referred to. Load each part once. */
void plan_save_part(const struct plan *plan, const char *states, struct buf *out);
void plan_load_part(const struct plan *plan, char *zeroed_states, struct decoder *in);
struct state_ops plan_state_ops(const struct plan *plan); /* for tables of groups */

static inline instant *window_end_in(char *states)
{
	return (instant *)(void *)states;
}

/* integral and twavg: what a group keeps of the values that held within its window. */
#include "agg/aggregate.h"
#include "value/arithmetic.h"

struct weighted {
	struct sum integral; /* first, so that the functions of sums take it */
	duration span;
};

static void add_holds(void *state, const struct steps *steps)
{
	struct weighted *const weighted = state;
	sum_merge(&weighted->integral, &steps->amount);
	weighted->span += steps->span;
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	merge_sum(slot, into, from);
	((struct weighted *)into)->span += ((const struct weighted *)from)->span;
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	save_sum(slot, state, out);
	encode_wide(out, ((const struct weighted *)state)->span);
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	load_sum(slot, state, in);
	((struct weighted *)state)->span = decode_wide(in);
}

static struct value finish_mean(void *state, const struct finish_context *context)
{
	const struct weighted *const weighted = state;
	const struct number seconds = number_of_seconds(weighted->span, context->arena);
	return (struct value){ .number = number_divide(sum_total(&weighted->integral, context->arena), seconds,
		                                       context->arena) };
}

static const struct agg_ops holds = { sizeof(struct weighted),
	                              TAKES_HOLDS,
	                              .needs_row_time = true,
	                              .add_steps = add_holds,
	                              .merge = merge,
	                              .release = release_sum,
	                              .save = save,
	                              .load = load };

static const struct agg_function stored_integral = { "integral", &sum_ops, finish_sum, .gap = GAP_SUM };

const struct agg_function integral_function = { "integral",           &holds,
	                                        finish_sum,           .gap = GAP_SUM,
	                                        .stored = "integral", .merged = &stored_integral };
const struct agg_function twavg_function = { "twavg", &holds, finish_mean, .gives = GIVES_INEXACT };

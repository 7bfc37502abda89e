/* increase, rate and total: what a group keeps of the steps that series/ finds. */
#include "agg/aggregate.h"
#include "value/arithmetic.h"

#include <stdlib.h>

static void add_rise(void *state, const struct steps *steps)
{
	sum_merge(state, &steps->amount);
}

typedef LIST(struct steps) step_list;

static void add_series(void *state, const struct steps *steps)
{
	step_list *const list = state;
	if (list->count == 0 || list->at[list->count - 1].series != steps->series)
		LIST_ADD(*list, (struct steps){ .series = steps->series });
	struct steps *const last = &list->at[list->count - 1];
	sum_merge(&last->amount, &steps->amount);
	last->span += steps->span;
}

static void merge_series(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	const step_list *const other = from;
	for (size_t i = 0; i < other->count; i++)
		add_series(into, &other->at[i]);
}

static void release_series(void *state)
{
	step_list *const list = state;
	for (size_t i = 0; i < list->count; i++)
		sum_release(&list->at[i].amount);
	free(list->at);
}

static size_t series_bytes(const void *state)
{
	return ((const step_list *)state)->capacity * sizeof(struct steps);
}

static void save_series(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	const step_list *const list = state;
	encode_uint(out, list->count);
	for (size_t i = 0; i < list->count; i++) {
		encode_uint(out, list->at[i].series);
		encode_sum(out, &list->at[i].amount);
		encode_wide(out, list->at[i].span);
	}
}

static void load_series(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	step_list *const list = state;
	for (size_t left = decode_count(in); left > 0; left--) {
		struct steps steps = { .series = decode_uint(in) };
		decode_sum(in, &steps.amount);
		steps.span = decode_wide(in);
		LIST_ADD(*list, steps);
	}
}

static int by_series(const void *a, const void *b)
{
	return COMPARE(((const struct steps *)a)->series, ((const struct steps *)b)->series);
}

static struct value finish_rate(void *state, const struct finish_context *context)
{
	const step_list *const list = state;
	struct arena *const arena = context->arena;
	if (list->count > 1)
		qsort(list->at, list->count, sizeof *list->at, by_series);
	struct sum rates = { 0 }, rise = { 0 };
	duration span = 0;
	for (size_t i = 0; i < list->count; i++) {
		sum_merge(&rise, &list->at[i].amount);
		span += list->at[i].span;
		if (i + 1 < list->count && list->at[i + 1].series == list->at[i].series)
			continue;
		sum_add(&rates, number_divide(sum_total(&rise, arena), number_wide(span, 9, arena), arena));
		sum_release(&rise);
		span = 0;
	}
	const struct value value = { .number = sum_total(&rates, arena) };
	sum_release(&rates);
	return value;
}

#define STEPS .takes = TAKES_STEPS, .needs_row_time = true, .if_negative = "is negative, which a counter cannot be"
static const struct agg_ops rises = { SUM_STATE, STEPS, .add_steps = add_rise };
static const struct agg_ops series_rises = { sizeof(step_list),
	                                     STEPS,
	                                     .add_steps = add_series,
	                                     .merge = merge_series,
	                                     .release = release_series,
	                                     .heap_bytes = series_bytes,
	                                     .grows = true,
	                                     .save = save_series,
	                                     .load = load_series };

static const struct agg_function stored_increase = { "increase", &sum_ops, finish_sum, .gap = GAP_SUM };
static const struct agg_function stored_total = { "total", &sum_ops, finish_sum, .gap = GAP_RUNNING };

const struct agg_function increase_function = { "increase",           &rises,
	                                        finish_sum,           .gap = GAP_SUM,
	                                        .stored = "increase", .merged = &stored_increase };
/* A later stage adds the earlier windows to a total. */
const struct agg_function total_function = {
	"total", &rises, finish_sum, .gap = GAP_RUNNING, .stored = "increase", .merged = &stored_total
};
const struct agg_function rate_function = { "rate", &series_rises, finish_rate, .gives = GIVES_INEXACT };

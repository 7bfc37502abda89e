/* sum, avg and stddev, all from exact sums. */
#include "agg/aggregate.h"
#include "value/arithmetic.h"

static struct number count_of(const struct sum *sum)
{
	return number_small((int64_t)sum_count(sum), 0);
}

void add_to_sum(const struct agg_input *input)
{
	const struct agg_input fixed = *input; /* which no store can change, as the compiler can tell */
#pragma GCC unroll 2
	FOR_INPUT (&fixed)
		sum_add(ROW_STATE(&fixed), fixed.numbers[row]);
}

void merge_sum(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	sum_merge(into, from);
}

static void apply_saved(void *state, struct decoder *in, int sign)
{
	struct sum part = { 0 };
	decode_sum(in, &part);
	if (sign > 0)
		sum_merge(state, &part);
	else
		sum_remove(state, &part);
	if (UNLIKELY(part.wide))
		sum_release(&part);
}

void release_sum(void *state)
{
	sum_release(state);
}

void save_sum(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	encode_sum(out, state);
}

void load_sum(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	decode_sum(in, state);
}

struct value finish_sum(void *state, const struct finish_context *context)
{
	return (struct value){ .number = sum_total(state, context->arena) };
}

struct value finish_sum_from_zero(void *state, const struct finish_context *context)
{
	return sum_count(state) > 0 ? finish_sum(state, context) : (struct value){ .number = number_small(0, 0) };
}

static struct value finish_avg(void *state, const struct finish_context *context)
{
	return (struct value){ .number = number_divide(sum_total(state, context->arena), count_of(state),
		                                       context->arena) };
}

/* A sum, and beside it that of the squares, or that of the stored counts. */
struct two_sums {
	struct sum values, other;
};

static void merge_two(const struct agg_slot *slot, void *into, const void *from)
{
	merge_sum(slot, into, from);
	sum_merge(&((struct two_sums *)into)->other, &((const struct two_sums *)from)->other);
}

static void release_two(void *state)
{
	release_sum(state);
	sum_release(&((struct two_sums *)state)->other);
}

static void save_two(const struct agg_slot *slot, const void *state, struct buf *out)
{
	save_sum(slot, state, out);
	encode_sum(out, &((const struct two_sums *)state)->other);
}

static void load_two(const struct agg_slot *slot, void *state, struct decoder *in)
{
	load_sum(slot, state, in);
	decode_sum(in, &((struct two_sums *)state)->other);
}

static void add_with_squares(const struct agg_input *input)
{
	FOR_INPUT (input) {
		struct two_sums *const sums = ROW_STATE(input);
		sum_add(&sums->values, input->numbers[row]);
		sum_add_square(&sums->other, input->numbers[row]);
	}
}

/* The difference of the two large products is exact, so nothing cancels. */
static struct value finish_stddev(void *state, const struct finish_context *context)
{
	const struct two_sums *const sums = state;
	struct arena *const arena = context->arena;
	const struct number count = count_of(&sums->values), total = sum_total(&sums->values, arena);
	const struct number spread = number_subtract(number_multiply(count, sum_total(&sums->other, arena), arena),
	                                             number_multiply(total, total, arena), arena);
	const struct number pairs = number_multiply(count, number_small(count.digits - 1, 0), arena);
	return (struct value){ .number = number_root_of_ratio(spread, pairs, arena) };
}

static void add_stored(const struct agg_input *input)
{
	FOR_INPUT (input) {
		struct two_sums *const sums = ROW_STATE(input);
		sum_add(&sums->values, input->numbers[row]);
		if (!input->counts)
			continue;
		sum_add(&sums->other, input->counts[row]);
		/* Values without a sum were both infinities. */
		if (input->numbers[row].kind == NUMBER_NULL && number_sign(input->counts[row]) > 0) {
			sum_add(&sums->values, number_infinite(1));
			sum_add(&sums->values, number_infinite(-1));
		}
	}
}

static struct value finish_stored_avg(void *state, const struct finish_context *context)
{
	const struct two_sums *const sums = state;
	struct arena *const arena = context->arena;
	return (struct value){ .number = number_divide(sum_total(&sums->values, arena), sum_total(&sums->other, arena),
		                                       arena) };
}

const struct agg_ops sum_ops = { SUM_STATE, .takes = TAKES_NUMBERS, .add = add_to_sum, .apply_saved = apply_saved };
#define TWO_SUMS \
	.size = sizeof(struct two_sums), .merge = merge_two, .release = release_two, .save = save_two, .load = load_two
static const struct agg_ops squares = { TWO_SUMS, .takes = TAKES_NUMBERS, .add = add_with_squares };
static const struct agg_ops stored = { TWO_SUMS, .takes = TAKES_NUMBERS, .add = add_stored };

static const struct agg_function stored_sum = { "sum", &stored, finish_sum, .gap = GAP_SUM };
static const struct agg_function stored_avg = { "avg", &stored, finish_stored_avg, .gives = GIVES_INEXACT };

const struct agg_function sum_function = { "sum",
	                                   &sum_ops,
	                                   finish_sum,
	                                   .gap = GAP_SUM,
	                                   .stored = "sum",
	                                   .merged = &stored_sum,
	                                   .merge_heeds_counts = true,
	                                   .is_expected_of_numbers = true };
const struct agg_function avg_function = { "avg",
	                                   &sum_ops,
	                                   finish_avg,
	                                   .gives = GIVES_INEXACT,
	                                   .stored = "sum",
	                                   .merged = &stored_avg,
	                                   .merge_needs_counts = true,
	                                   .merge_heeds_counts = true,
	                                   .is_expected_of_numbers = true };
const struct agg_function stddev_function = { "stddev", &squares, finish_stddev, .gives = GIVES_INEXACT };

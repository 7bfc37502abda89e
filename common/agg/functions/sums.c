/* sum, avg and stddev, all from exact sums. */
#include "agg/aggregate.h"
#include "value/arithmetic.h"

static struct number count_of(const struct sum *sum)
{
	return number_small((int64_t)sum_count(sum), 0);
}

void add_to_sum(const struct feed *feed)
{
	const struct feed fixed = *feed; /* which no store can change, as the compiler can tell */
#pragma GCC unroll 2
	FOR_FEED (&fixed)
		sum_add(ROW_STATE(&fixed), fixed.numbers[row]);
}

void merge_sum(const struct term *term, void *into, const void *from)
{
	(void)term;
	sum_merge(into, from);
}

static void remove_sum(void *from, const void *part)
{
	sum_remove(from, part);
}

void release_sum(void *state)
{
	sum_release(state);
}

struct value finish_sum(void *state, const struct finishing *finishing)
{
	return (struct value){ .number = sum_total(state, finishing->arena) };
}

struct value finish_sum_from_zero(void *state, const struct finishing *finishing)
{
	return sum_count(state) > 0 ? finish_sum(state, finishing) : (struct value){ .number = number_small(0, 0) };
}

static struct value finish_avg(void *state, const struct finishing *finishing)
{
	return (struct value){ .number = number_divide(sum_total(state, finishing->arena), count_of(state),
		                                       finishing->arena) };
}

/* A sum, and beside it that of the squares, or that of the stored counts. */
struct two_sums {
	struct sum values, other;
};

static void merge_two(const struct term *term, void *into, const void *from)
{
	merge_sum(term, into, from);
	sum_merge(&((struct two_sums *)into)->other, &((const struct two_sums *)from)->other);
}

static void release_two(void *state)
{
	release_sum(state);
	sum_release(&((struct two_sums *)state)->other);
}

static void add_with_squares(const struct feed *feed)
{
	FOR_FEED (feed) {
		struct two_sums *const sums = ROW_STATE(feed);
		sum_add(&sums->values, feed->numbers[row]);
		sum_add_square(&sums->other, feed->numbers[row]);
	}
}

/* The difference of the two large products is exact, so nothing cancels. */
static struct value finish_stddev(void *state, const struct finishing *finishing)
{
	const struct two_sums *const sums = state;
	struct arena *const arena = finishing->arena;
	const struct number count = count_of(&sums->values), total = sum_total(&sums->values, arena);
	const struct number spread = number_subtract(number_multiply(count, sum_total(&sums->other, arena), arena),
	                                             number_multiply(total, total, arena), arena);
	const struct number pairs = number_multiply(count, number_small(count.digits - 1, 0), arena);
	return (struct value){ .number = number_root_of_ratio(spread, pairs, arena) };
}

static void add_stored(const struct feed *feed)
{
	FOR_FEED (feed) {
		struct two_sums *const sums = ROW_STATE(feed);
		sum_add(&sums->values, feed->numbers[row]);
		if (!feed->counts)
			continue;
		sum_add(&sums->other, feed->counts[row]);
		/* Values without a sum were both infinities. */
		if (feed->numbers[row].kind == NUMBER_NULL && number_sign(feed->counts[row]) > 0) {
			sum_add(&sums->values, number_infinite(1));
			sum_add(&sums->values, number_infinite(-1));
		}
	}
}

static struct value finish_stored_avg(void *state, const struct finishing *finishing)
{
	const struct two_sums *const sums = state;
	struct arena *const arena = finishing->arena;
	return (struct value){ .number = number_divide(sum_total(&sums->values, arena), sum_total(&sums->other, arena),
		                                       arena) };
}

const struct family sum_family = { sizeof(struct sum), TAKES_NUMBERS,          .add = add_to_sum,
	                           .merge = merge_sum, .release = release_sum, .remove = remove_sum };
static const struct family squares = { sizeof(struct two_sums), TAKES_NUMBERS, .add = add_with_squares,
	                               .merge = merge_two, .release = release_two };
static const struct family stored = { sizeof(struct two_sums), TAKES_NUMBERS, .add = add_stored, .merge = merge_two,
	                              .release = release_two };

static const struct function stored_sum = { "sum", &stored, finish_sum, .gap = GAP_SUM };
static const struct function stored_avg = { "avg", &stored, finish_stored_avg, .gives = GIVES_INEXACT };

const struct function sum_function = { "sum",
	                               &sum_family,
	                               finish_sum,
	                               .gap = GAP_SUM,
	                               .stored = "sum",
	                               .merged = &stored_sum,
	                               .merge_heeds_counts = true,
	                               .is_expected_of_numbers = true };
const struct function avg_function = { "avg",
	                               &sum_family,
	                               finish_avg,
	                               .gives = GIVES_INEXACT,
	                               .stored = "sum",
	                               .merged = &stored_avg,
	                               .merge_needs_counts = true,
	                               .merge_heeds_counts = true,
	                               .is_expected_of_numbers = true };
const struct function stddev_function = { "stddev", &squares, finish_stddev, .gives = GIVES_INEXACT };

/* count, of rows and of cells that are not NULL. */
#include "agg/aggregate.h"

static void add_rows(const struct feed *feed)
{
	FOR_FEED (feed)
		++*(uint64_t *)ROW_STATE(feed);
}

static void add_cells(const struct feed *feed)
{
	FOR_FEED (feed)
		*(uint64_t *)ROW_STATE(feed) += feed->texts[row].len > 0;
}

static void merge(const struct term *term, void *into, const void *from)
{
	(void)term;
	*(uint64_t *)into += *(const uint64_t *)from;
}

static void take_out(void *from, const void *part)
{
	*(uint64_t *)from -= *(const uint64_t *)part;
}

static struct value finish(void *state, const struct finishing *finishing)
{
	(void)finishing;
	const uint64_t *const count = state;
	return (struct value){ .number = number_small((int64_t)count[0], 0) };
}

static const struct family rows = { sizeof(uint64_t), TAKES_ROWS, .add = add_rows, .merge = merge, .remove = take_out };
static const struct family cells = { sizeof(uint64_t), TAKES_VALUES, .add = add_cells, .merge = merge,
	                             .remove = take_out };

static const struct function stored_count = { "count", &sum_family, finish_sum_from_zero, .gap = GAP_ZERO };

const struct function count_rows_function = {
	"count", &rows, finish, .gap = GAP_ZERO, .stored = "count", .merged = &stored_count
};
const struct function count_function = {
	"count", &cells, finish, SUITS_ANY, .gap = GAP_ZERO, .stored = "count", .merged = &stored_count
};

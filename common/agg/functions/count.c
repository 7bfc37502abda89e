/* count, of rows and of cells that are not NULL. */
#include "agg/aggregate.h"

static void add_rows(const struct agg_input *input)
{
	FOR_INPUT (input)
		++*(uint64_t *)ROW_STATE(input);
}

static void add_cells(const struct agg_input *input)
{
	FOR_INPUT (input)
		*(uint64_t *)ROW_STATE(input) += input->texts[row].len > 0;
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	*(uint64_t *)into += *(const uint64_t *)from;
}

static void apply_saved(void *state, struct decoder *in, int sign)
{
	*(uint64_t *)state += decode_uint(in) * (uint64_t)sign;
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	encode_uint(out, *(const uint64_t *)state);
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	*(uint64_t *)state = decode_uint(in);
}

static struct value finish(void *state, const struct finish_context *context)
{
	(void)context;
	const uint64_t *const count = state;
	return (struct value){ .number = number_small((int64_t)count[0], 0) };
}

static const struct agg_ops rows = { sizeof(uint64_t), TAKES_ROWS,   .add = add_rows,           .merge = merge,
	                             .save = save,     .load = load, .apply_saved = apply_saved };
static const struct agg_ops cells = { sizeof(uint64_t), TAKES_VALUES, .add = add_cells,          .merge = merge,
	                              .save = save,     .load = load, .apply_saved = apply_saved };

static const struct agg_ops stored_counts = { SUM_STATE, .takes = TAKES_NUMBERS, .if_negative = NEGATIVE_COUNT,
	                                      .add = add_to_sum };

static const struct agg_function stored_count = { "count", &stored_counts, finish_sum_from_zero, .gap = GAP_ZERO };

const struct agg_function count_rows_function = {
	"count", &rows, finish, .gap = GAP_ZERO, .stored = "count", .merged = &stored_count
};
const struct agg_function count_function = {
	"count", &cells, finish, SUITS_ANY, .gap = GAP_ZERO, .stored = "count", .merged = &stored_count
};

/* Exact percentiles, by selection among all the values of a group. */
#include "agg/functions/value_pile.h"

static void add(const struct agg_input *input)
{
	FOR_INPUT (input)
		if (input->numbers[row].kind != NUMBER_NULL)
			pile_add(ROW_STATE(input), input->slot, input->numbers[row]);
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	pile_merge(into, slot, from);
}

static void release(void *state)
{
	pile_free(state);
}

static size_t heap_bytes(const void *state)
{
	const struct value_pile *const pile = state;
	return values_heap_bytes(&pile->held) + overflow_heap_bytes(pile->overflow);
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	pile_save(state, out);
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	pile_load(state, slot, in);
}

static void shed(const struct agg_slot *slot, void *state)
{
	pile_shed(state, slot);
}

static void save_held(const void *state, struct buf *out)
{
	values_save(&((const struct value_pile *)state)->held, out);
}

struct number interpolate_rank(uint64_t count, const struct finish_context *context,
                               struct number (*at_rank)(void *state, uint64_t rank), void *state)
{
	struct arena *const arena = context->arena;
	if (count == 0)
		return (struct number){ 0 };
	const struct number place = number_multiply(number_small((int64_t)count - 1, 0), context->fraction, arena);
	int128 rank;
	number_to_fixed(place, 0, &rank);
	const struct number beyond = number_subtract(place, number_small((int64_t)rank, 0), arena);
	const struct number low = at_rank(state, (uint64_t)rank);
	if (number_sign(beyond) == 0)
		return low;
	/* Weighting both ends, unlike adding a share of their difference, is right for infinities too. */
	const struct number high = at_rank(state, (uint64_t)rank + 1);
	return number_add(number_multiply(low, number_subtract(number_small(1, 0), beyond, arena), arena),
	                  number_multiply(high, beyond, arena), arena);
}

struct search {
	struct value_pile *pile;
	const struct finish_context *context;
};

static struct number value_at_rank(void *state, uint64_t rank)
{
	const struct search *const search = state;
	return number_copy(pile_select(search->pile, search->context->slot, rank), search->context->arena);
}

static struct value finish(void *state, const struct finish_context *context)
{
	struct search search = { state, context };
	return (struct value){ .number = interpolate_rank(pile_count(state), context, value_at_rank, &search) };
}

static const struct agg_ops all_values = { sizeof(struct value_pile),
	                                   TAKES_NUMBERS,
	                                   .add = add,
	                                   .merge = merge,
	                                   .release = release,
	                                   .heap_bytes = heap_bytes,
	                                   .grows = true,
	                                   .only_appends = true,
	                                   .save = save,
	                                   .load = load,
	                                   .shed = shed,
	                                   .save_held = save_held };

extern const struct agg_function hist_percentile_function;
const struct agg_function median_function = { "median", &all_values, finish, .stored = "hist",
	                                      .merged = &hist_percentile_function };

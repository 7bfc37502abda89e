#include "rank.h"

static uint64_t ascending_word(enum type type, const union rank *rank, size_t depth)
{
	if (type == TYPE_NUMBER)
		return number_order_word(rank->number, depth);
	if (type == TYPE_TIME)
		return rank->since_no_time > 0 ? wide_order_word(NO_TIME + rank->since_no_time, 0, depth) : 0;
	return rank->key ? order_key_word(rank->key, depth) : 0;
}

uint64_t rank_order_word(const void *context, const void *item, size_t depth)
{
	const struct ranking *const ranking = context;
	const uint64_t word = ascending_word(ranking->type, item, depth);
	/* Subtracting from an even number mirrors the order, and keeps the bit for another word. */
	return ranking->reverse ? word : UINT64_MAX - 1 - word;
}

static const union rank *ranks_of_texts(const struct typing *typing, const struct span *texts, struct batch *batch)
{
	const struct order_key *const keys = typing_order_keys(typing, texts, typing->collation, batch);
	union rank *const ranks = BATCH_VECTOR(batch, union rank);
	for (size_t row = 0, count = batch->count; row < count; row++) {
		ranks[row].since_no_time = 0;
		if (keys[row].class != ORDER_NULL)
			ranks[row].key = &keys[row];
	}
	return ranks;
}

static const union rank *ranks_of_numbers(const struct number *numbers, struct batch *batch)
{
	union rank *const ranks = BATCH_VECTOR(batch, union rank);
	for (size_t row = 0, count = batch->count; row < count; row++)
		ranks[row].number = numbers[row];
	return ranks;
}

static const union rank *ranks_of_times(const instant *times, struct batch *batch)
{
	union rank *const ranks = BATCH_VECTOR(batch, union rank);
	for (size_t row = 0, count = batch->count; row < count; row++)
		ranks[row].since_no_time = times[row] - NO_TIME;
	return ranks;
}

const union rank *ranks_read(const struct top_spec *spec, const struct expr *by, struct batch *batch, enum type *type)
{
	const struct evaluation at = { .batch = batch };
	const struct span *const cells = expr_cells(by, at);
	struct typing *const typing = expr_typing(by);
	*type = typing->type;
	if (*type != TYPE_NUMBER && *type != TYPE_TIME) {
		const struct span *const texts = typing_await_values(typing, cells, batch, type);
		if (*type != TYPE_NUMBER && *type != TYPE_TIME)
			return ranks_of_texts(typing, texts, batch);
	}
	if (*type == TYPE_NUMBER)
		return ranks_of_numbers(expr_numbers(by, at), batch);
	const instant *const times = expr_times(by, at);
	for (size_t row = 0; !spec->by && row < batch->count; row++)
		if (times[row] == NO_TIME)
			batch_reject(batch, row,
			             (struct bad_row){
			                     .column = typing->name, .text = cells[row], .problem = "is no time" });
	return ranks_of_times(times, batch);
}

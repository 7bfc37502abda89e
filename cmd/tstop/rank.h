/* What a row is ranked by, and which rows have a place. */
#pragma once

#include "expr/expr.h"

struct top_spec {
	const char *keys; /* or NULL */
	const char *by;   /* NULL ranks whole buckets */
	uint64_t limit;
	bool reverse, ties;
};

/* All zero is NULL in every type, so it stays so when a late type is settled. */
union rank {
	struct number number;
	duration since_no_time;
	const struct order_key *key;
};

ALWAYS_INLINE int rank_compare(enum type type, const union rank *a, const union rank *b)
{
	if (type == TYPE_NUMBER)
		return number_compare(a->number, b->number);
	if (type == TYPE_TIME)
		return COMPARE(a->since_no_time, b->since_no_time);
	if (a->key && b->key)
		return order_compare(a->key, b->key);
	return COMPARE(a->key != NULL, b->key != NULL);
}

static inline union rank rank_copy(enum type type, union rank rank, struct arena *arena)
{
	if (type == TYPE_NUMBER && rank.number.kind == NUMBER_BIG)
		rank.number = number_copy(rank.number, arena);
	else if (type != TYPE_NUMBER && type != TYPE_TIME && rank.key)
		rank.key = order_key_copy(rank.key, arena);
	return rank;
}

struct ranking {
	enum type type;
	bool reverse;
};

/* Best first. The context is a struct ranking, and an item starts with its rank. */
order_word rank_order_word;

/* A rank for each row, in the batch's scratch, and their type so far. May await the worker's turn. */
const union rank *ranks_read(const struct top_spec *spec, const struct expr *by, struct batch *batch, enum type *type);

/* Whether the next best row of a key has a place, given whether it equals the one before, which had one. `taken`
 * counts rows, or without -b buckets, from 0. */
static inline bool takes_place(const struct top_spec *spec, uint64_t *taken, bool is_tied)
{
	if (is_tied && !spec->by)
		return true;
	if (*taken == spec->limit)
		return is_tied && spec->ties;
	++*taken;
	return true;
}

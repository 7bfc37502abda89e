/* Any number of values in bounded memory, and the one at a rank among them. Empty when zeroed.
 *
 * Most are few, and stay in memory. The others are searched without sorting: a sample gives two bounds around the
 * rank, and one pass keeps the few values that lie between those. */
#pragma once

#include "agg/aggregate.h"
#include "agg/functions/values.h"

struct value_pile {
	struct overflow *overflow;
	struct values held;
	struct bracket *bracket; /* from the last search, or NULL */
};

void pile_make_room(struct value_pile *pile, const struct agg_slot *slot); /* for the function below */

ALWAYS_INLINE void pile_add(struct value_pile *pile, const struct agg_slot *slot, struct number number)
{
	if (UNLIKELY(pile->held.count == pile->held.capacity))
		pile_make_room(pile, slot);
	values_add(&pile->held, number);
}

static inline uint64_t pile_count(const struct value_pile *pile)
{
	return overflow_values(pile->overflow) + pile->held.count;
}

void pile_merge(struct value_pile *pile, const struct agg_slot *slot, const struct value_pile *from);
void pile_shed(struct value_pile *pile, const struct agg_slot *slot); /* frees the memory of its values */
void pile_free(struct value_pile *pile);

/* As values_save has it, however many there are. */
void pile_save(const struct value_pile *pile, struct buf *out);
void pile_load(struct value_pile *empty, const struct agg_slot *slot, struct decoder *in);

/* The number lasts until the next call. Add none between two calls. */
struct number pile_select(struct value_pile *pile, const struct agg_slot *slot, uint64_t rank);

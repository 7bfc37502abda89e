/* Making the bins of a tier from the nearest finer one. The bases are those of the call before, which may spare
 * reading; they are empty when zeroed, and the caller frees their lines. */
#pragma once

#include "query.h"

/* The nearest tier in a direction that has dropped nothing in the range, or else raw or the number of tiers. */
size_t next_holder(const struct store *store, size_t tier, int direction, struct window range);

/* The range lies within one day. */
void make_bins(struct store *store, size_t tier, struct window range, struct counter_bases *bases, struct sink sink);
void replace_bins(struct store *store, size_t tier, struct window range, struct counter_bases *bases);

void copy_bins(struct store *store, size_t tier, struct window range, struct sink sink); /* the range may be empty */

void save_bases(struct store *store, const struct counter_bases *bases, struct window range); /* as of its end */
void prune_bases(struct store *store);

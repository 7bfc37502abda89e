/* One thread's rows that may yet have a place, by key.
 *
 * A key's candidates are sorted and cut back whenever they have doubled. The last that stays is then the threshold
 * that a row must pass, which most rows fail at one comparison. */
#pragma once

#include "base/keymap.h"
#include "rank.h"

struct candidate {
	union rank rank;
	uint64_t position;
	uint32_t len;
	char row[];
};

static inline struct span candidate_row(const struct candidate *candidate)
{
	return (struct span){ candidate->row, candidate->len };
}

struct top_k {
	LIST(struct sort_item) candidates; /* of equals, the first read comes first */
	size_t kept;                       /* by the last cut */
	const union rank *threshold;       /* NULL until the places are full */
	uint64_t first_position;
};

struct candidates {
	const struct top_spec *spec;
	struct keymap by_key; /* of struct top_k */
	struct arena memory;
	size_t count, count_cut;  /* of the candidates in that memory, and of those among them that were cut */
	size_t bytes, bytes_cut;  /* likewise */
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct candidates candidates_empty(const struct top_spec *spec);
void candidates_free(struct candidates *table);          /* leaves it empty and usable */
size_t candidates_bytes(const struct candidates *table); /* with what sorting them takes */

/* Copies the batch's rows that pass their key's threshold. `keys` is NULL where all rows compete. */
void candidates_add_batch(struct candidates *table, struct batch *batch, const struct span *keys,
                          const union rank *ranks, enum type type);
void candidates_add_rank(struct candidates *table, union rank rank, enum type type); /* with no row and no key */

/* Sorts the key's candidates, best first, and keeps those that have a place. */
void top_k_cut(struct top_k *top_k, const struct top_spec *spec, enum type type, size_t threads);

/* The candidates of all the tables that have a place, in the order of the output. They stay in their tables' memory.
 * The caller frees the array. */
struct sort_item *candidates_choose(struct candidates *tables, size_t threads, enum type type, size_t *count);

/* Decides which rows survive. It remembers each key's survivors for as long as they can suppress a row, and hands
 * them on once they are final, in the order of time and input. */
#pragma once

#include "base/codec.h"
#include "time/grid.h"
#include "value/type.h"

struct suppress_rule {
	const struct grid *grid; /* NULL under --cooldown */
	struct interval cooldown;
	const struct zone *zone;
	bool counts;
	const struct nulls *nulls; /* of ids */
};

/* A row that may survive. Its text is padded, and only borrowed by the functions here. */
struct candidate {
	instant time;
	uint64_t position;
	uint64_t count; /* of the rows that it stands for */
	struct span key, id, row;
	enum candidate_kind {
		CANDIDATE_ROW,
		CANDIDATE_COUNT,   /* no row, but more that lost to the one of its time and position */
		CANDIDATE_WRITTEN, /* a survivor that was handed on, and still suppresses */
		CANDIDATE_WAITING, /* a row from survivors_defer */
	} kind;
};

void candidate_encode(const struct candidate *candidate, struct buf *out); /* but for its time and position */
void candidate_decode(struct candidate *candidate, struct decoder *in);

/* Where the rows that a survivor of this time suppresses end. */
instant suppress_reach(const struct suppress_rule *rule, instant time);
instant survivor_due(const void *rule, instant time); /* the watermark at which it is final */

/* How long past its reach a survivor is remembered. A count that was written cannot take another row. Otherwise the
 * delay and the grace make 20 seconds at least. */
static inline duration suppress_grace(const struct suppress_rule *rule, duration delay)
{
	return rule->counts ? 0 : MAX(20 * SECOND - delay, 0);
}

typedef void candidate_taker(void *context, const struct candidate *candidate);

struct survivors *survivors_new(const struct suppress_rule *rule, candidate_taker *take_final, void *context);
void survivors_free(struct survivors *survivors);
size_t survivors_bytes(const struct survivors *survivors);

/* On a grid, rows may come in any order until they are final. Under --cooldown they must come in time order. */
void survivors_offer(struct survivors *survivors, const struct candidate *candidate);

/* The same in two steps, to spare making the row of a loser: this counts it and returns false, unless it survives. */
bool survivors_would_keep(struct survivors *survivors, const struct candidate *candidate);
void survivors_keep(struct survivors *survivors, const struct candidate *candidate); /* right after that */

/* For rows in their final order with nothing to wait for, no count and no id: survivors are handed on at once. */
void survivors_skip_waiting(struct survivors *survivors);

void survivors_defer(struct survivors *survivors, const struct candidate *candidate); /* offers it once it is due */

/* The reach of the key's survivor that would take a row of this time, or else that of the row itself. */
instant survivors_reach_for(struct survivors *survivors, struct span key, instant time);

/* Hands on what is final. Returns the watermark at which more will be, or END_OF_TIME. */
instant survivors_collect(struct survivors *survivors, instant watermark);

/* No row before this time will come. It does the work only now and then, in proportion to the rows. */
void survivors_forget(struct survivors *survivors, instant before);

/* Gives all that it remembers, as candidates that survivors_offer takes back, and leaves it empty. */
void survivors_drain(struct survivors *survivors, candidate_taker *take, void *context);

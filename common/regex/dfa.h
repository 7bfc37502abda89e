/* A lazy DFA for the fragments of one NFA. A state is made when a text first leads to it, and all are dropped when
 * they fill their share of memory. So a byte costs one lookup, or at worst one pass over the NFA. */
#pragma once

#include "base/buf.h"
#include "base/keymap.h"
#include "regex/nfa.h"

/* With its members, this tells one state from another. Assertions look at the next byte, so a state tells of a match
 * one byte late. */
struct dfa_head {
	uint32_t goal;
	uint16_t behind;  /* the enum side of the byte that led here */
	uint16_t accepts; /* 1 if the goal was reached just before that byte */
};

struct dfa_state {
	struct dfa_head head;
	size_t member_count;      /* 0 in a dead state */
	const uint32_t *members;  /* the NFA's states after that byte, in rising order */
	struct dfa_state *next[]; /* for each class of bytes and for the edge; NULL until it is needed */
};

struct dfa {
	const struct nfa *nfa;
	uint8_t class_of[256]; /* bytes that the regex cannot tell apart share a class */
	size_t edge_class;     /* the one after those, for an end of the text */
	uint8_t byte_of_class[256];
	uint8_t side_of_class[257];
	bool has_assertions;

	struct dfa_state **starts; /* for each fragment and side */
	struct keymap states;
	struct arena memory;
	size_t bytes_used;

	/* For making a state. */
	size_t set_words; /* in a set with a bit for each state of the NFA */
	uint64_t *visited, *reached;
	uint32_t *stack;
	struct buf key;
};

void dfa_init(struct dfa *dfa, const struct nfa *nfa); /* it borrows the NFA */
void dfa_free(struct dfa *dfa);

struct dfa_state *dfa_make_start(struct dfa *dfa, uint32_t fragment, enum side behind);
struct dfa_state *dfa_make_next(struct dfa *dfa, struct dfa_state *state, size_t class);

/* Each of these two may free every state but the one that it returns. */
ALWAYS_INLINE struct dfa_state *dfa_start(struct dfa *dfa, uint32_t fragment, enum side behind)
{
	struct dfa_state *const start = dfa->starts[fragment * SIDE_COUNT + behind];
	return LIKELY(start) ? start : dfa_make_start(dfa, fragment, behind);
}

ALWAYS_INLINE struct dfa_state *dfa_next(struct dfa *dfa, struct dfa_state *state, size_t class)
{
	struct dfa_state *const next = state->next[class];
	return LIKELY(next) ? next : dfa_make_next(dfa, state, class);
}

/* Adds to a set of the NFA's states. False if it was there already. */
static inline bool state_set_add(uint64_t *set, uint32_t state)
{
	const uint64_t bit = UINT64_C(1) << state % 64, before = set[state / 64];
	set[state / 64] |= bit;
	return !(before & bit);
}

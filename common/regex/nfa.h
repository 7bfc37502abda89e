/* Thompson's automaton for a regex, compiled once to read forward and once to read backward.
 *
 * A *fragment* is the way from one state to another, which matches one piece of the regex. Groups are found by
 * running fragments alone. */
#pragma once

#include "base/memory.h"
#include "regex/tree.h"

struct nfa_state {
	enum { NFA_BYTE, NFA_ASSERTION, NFA_FORK, NFA_END } kind;
	uint32_t next, other;         /* only a fork has the other */
	unsigned assertion;           /* with the side that has been read as the left one */
	const struct byte_set *bytes; /* borrowed from the tree */
};

struct fragment {
	uint32_t entry, goal;
};

enum direction { FORWARD, BACKWARD };

struct nfa {
	LIST(struct nfa_state) states;
	LIST(struct fragment) fragments;
	uint32_t anchored[2];   /* for each direction, the fragment of the whole regex */
	uint32_t unanchored[2]; /* likewise, after any text */
};

/* Notes in each node which fragments are its own, using the tree's arena. The tree must outlive the result. */
struct nfa nfa_compile(struct node *tree, struct arena *arena);
void nfa_free(struct nfa *nfa);

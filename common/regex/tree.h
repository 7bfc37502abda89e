/* A parsed regex. Its nodes lie in the caller's arena. */
#pragma once

#include "base/arena.h"

struct byte_set {
	uint64_t bits[4];
};

static inline bool byte_set_has(const struct byte_set *set, unsigned byte)
{
	return set->bits[byte / 64] >> byte % 64 & 1;
}

static inline void byte_set_add(struct byte_set *set, unsigned byte)
{
	set->bits[byte / 64] |= UINT64_C(1) << byte % 64;
}

static inline void byte_set_join(struct byte_set *set, const struct byte_set *other)
{
	for (size_t i = 0; i < COUNT_OF(set->bits); i++)
		set->bits[i] |= other->bits[i];
}

/* What lies on one side of a place in the text. */
enum side { SIDE_EDGE, SIDE_WORD, SIDE_OTHER, SIDE_COUNT };

/* An assertion is the set of places where it holds, with this bit for each pair of sides. */
#define BETWEEN(left, right) (1u << ((left)*SIDE_COUNT + (right)))

enum {
	AT_START = BETWEEN(SIDE_EDGE, SIDE_EDGE) | BETWEEN(SIDE_EDGE, SIDE_WORD) | BETWEEN(SIDE_EDGE, SIDE_OTHER),
	AT_END = BETWEEN(SIDE_EDGE, SIDE_EDGE) | BETWEEN(SIDE_WORD, SIDE_EDGE) | BETWEEN(SIDE_OTHER, SIDE_EDGE),
	AT_WORD_START = BETWEEN(SIDE_EDGE, SIDE_WORD) | BETWEEN(SIDE_OTHER, SIDE_WORD),
	AT_WORD_END = BETWEEN(SIDE_WORD, SIDE_EDGE) | BETWEEN(SIDE_WORD, SIDE_OTHER),
};

enum node_kind { NODE_BYTE, NODE_ASSERTION, NODE_SEQUENCE, NODE_CHOICE, NODE_REPEAT, NODE_GROUP };

#define UNBOUNDED SIZE_MAX

struct node {
	enum node_kind kind;
	struct node **parts; /* a repeat and a group have one */
	size_t part_count;
	struct byte_set bytes; /* that a match can hold */
	unsigned assertion;
	size_t least, most; /* times that a repeat takes its part */

	size_t shortest, longest;        /* of its matches */
	size_t first_group, group_count; /* those within it; a group is its own first */
	size_t size, height;             /* in nodes, with counted repeats written out */

	/* Set by nfa_compile. A step is one part of a sequence, or one copy of a repeat's part. */
	uint32_t forward; /* the fragment that matches the node */
	uint32_t *rests;  /* if it has groups: for each step, the backward fragment of the steps after it */
	uint32_t loop;    /* of an unbounded repeat: the backward fragment of its part, any number of times */

	/* Set by captures_prepare, for a part of a sequence with groups. */
	size_t width_after; /* of the parts after it, or UNBOUNDED if that varies */
	bool stops_at_next; /* the next part starts with a byte that this one cannot hold */
};

/* How often a repeat's part is written out. The last copy of an unbounded one loops. */
static inline size_t repeat_copies(const struct node *repeat)
{
	return repeat->most == UNBOUNDED ? MAX(repeat->least, 1) : repeat->most;
}

struct node *tree_parse(struct span source, struct arena *arena); /* a broken or huge regex is a usage error */

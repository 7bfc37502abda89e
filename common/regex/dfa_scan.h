/* Runs a fragment's DFA over a stretch of text. Each scan reads a byte once at most. */
#pragma once

#include "regex/dfa.h"

#define NO_MATCH SIZE_MAX

/* The bytes from `from` up to `to`. Assertions see the text around them too. */
struct stretch {
	struct span text;
	size_t from, to;
};

/* Keeps a series of scans for the longest match linear, where each starts at or after the end of the last match.
 *
 * A scan reads past its match until its state dies, which for a|a.*b is at the end of the text, every time. So at
 * checkpoints it notes its members: if a later scan comes there, they have led to no match. A scan with only such
 * members stops. This takes at most a byte for each byte of text. */
struct dead_ends {
	size_t origin, spacing;
	LIST(uint64_t) sets; /* one for each checkpoint; free `at` */
};

void dead_ends_reset(struct dead_ends *dead_ends, const struct dfa *dfa, const struct stretch *stretch);

/* Whether the fragment matches from the stretch's start, or backward from its end, to anywhere. */
bool dfa_finds_forward(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch);
bool dfa_finds_backward(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch);

/* Where the longest match of a forward fragment from the stretch's start ends, or NO_MATCH. */
size_t dfa_longest(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, struct dead_ends *optional);

/* Likewise, of the matches that end at a marked place. */
size_t dfa_longest_marked(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, const struct buf *marks,
                          struct dead_ends *optional);

/* Runs a backward fragment from the stretch's end. For each place from `from` to `to`, both included, the byte of
 * `marks` at that offset becomes 1 if the fragment matches back to there, and else 0. */
void dfa_mark_starts(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, struct buf *marks);

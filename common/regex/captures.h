/* Finds a group within a known match, by POSIX's rules: from left to right each part of the regex takes the longest
 * text that lets the rest match, and a repeated group is its last round. */
#pragma once

#include "regex/dfa_scan.h"

/* Memory that is kept from one call to the next; empty when zeroed. */
struct capture_scratch {
	struct buf marks;
	struct dead_ends dead_ends;
};

void captures_prepare(struct node *tree);

/* Empty if the group took no part in the match. Group 0 is all of it. */
struct span captures_find(const struct node *tree, size_t group, const struct stretch *whole, struct dfa *dfa,
                          struct capture_scratch *scratch);

void capture_scratch_free(struct capture_scratch *scratch);

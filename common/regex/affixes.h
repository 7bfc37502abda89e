/* The plain bytes that an anchored regex starts or ends with. Comparing them takes no branch, and rules out most
 * texts. */
#pragma once

#include "regex/tree.h"

enum { PREFIX_WORDS = 2 };

/* Eight bytes of text, as load_word gives them, fit if (word & mask) == value. */
struct affix_word {
	uint64_t mask, value;
};

struct affixes {
	struct affix_word prefix[PREFIX_WORDS], suffix;
	size_t suffix_len;
	size_t shortest; /* of the matches */
	bool are_all;    /* of the regex, so a text that fits is a match */
};

struct affixes affixes_of(const struct node *tree);

ALWAYS_INLINE bool affixes_fit(const struct affixes *affixes, struct span padded)
{
	const char *const last_bytes = span_end(padded) - MIN(affixes->suffix_len, padded.len);
	uint64_t difference = (load_word(last_bytes) & affixes->suffix.mask) ^ affixes->suffix.value;
	for (size_t i = 0; i < PREFIX_WORDS; i++)
		difference |= (load_word(padded.ptr + 8 * i) & affixes->prefix[i].mask) ^ affixes->prefix[i].value;
	return (difference == 0) & (padded.len >= affixes->shortest);
}

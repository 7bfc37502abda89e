/* The one sort: stable, by radix, and on several threads where that pays.
 *
 * An item's order is a sequence of words, compared from depth 0. The lowest bit of a word is set if another
 * follows. A word is asked for only while it is needed to tell items apart. */
#pragma once

#include "base/span.h"

struct sort_item {
	uint64_t word; /* set by the sort; equal items end with equal words */
	void *item;
};

typedef uint64_t order_word(const void *context, const void *item, size_t depth);

void sort_items(struct sort_item *items, size_t count, order_word *word, const void *context, size_t threads);

uint64_t bytes_order_word(struct span text, size_t depth); /* of padded text, in the order of span_compare */

/* The same, except that a tab is lowest, so that cells joined by tabs order one cell after the other. */
uint64_t text_order_word(struct span text, size_t depth);
order_word span_order_word; /* the same, for items that are, or start with, a struct span */

/* The order that those words give, as -1, 0 or 1. */
static inline int text_compare(struct span a, struct span b)
{
	const size_t shared = MIN(a.len, b.len);
	for (size_t at = 0; at < shared; at += 8) {
		const uint64_t difference = load_word(a.ptr + at) ^ load_word(b.ptr + at);
		if (difference == 0)
			continue;
		const size_t first = at + (size_t)__builtin_ctzll(difference) / 8;
		if (first >= shared)
			break;
		const int x = a.ptr[first] == '\t' ? -1 : (unsigned char)a.ptr[first];
		const int y = b.ptr[first] == '\t' ? -1 : (unsigned char)b.ptr[first];
		return x < y ? -1 : 1;
	}
	return COMPARE(a.len, b.len);
}

/* Two words, for a value within 2^80 either way and then a number below 2^43 that breaks ties. */
static inline uint64_t wide_order_word(int128 value, uint64_t tie_breaker, size_t depth)
{
	if (depth == 0)
		return (uint64_t)((value >> 20) + ((int128)1 << 62)) << 1 | 1;
	return ((uint64_t)value & 0xfffff) << 44 | tie_breaker << 1;
}

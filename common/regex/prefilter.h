/* Passes over text that cannot hold a match, 16 places at a time.
 *
 * A *needle* is a short run of bytes or byte ranges, and every match holds one of the filter's needles. Only the
 * rarest bytes of a needle are compared, so a place that the filter finds may still be no match. */
#pragma once

#include "regex/tree.h"

enum { NEEDLES_MAX = 12, PROBES = 3 };

typedef uint8_t bytes16 __attribute__((vector_size(16), aligned(1)));
typedef int8_t signed16 __attribute__((vector_size(16), aligned(1)));

/* Holds where (byte | case_bit) + shift, as a signed byte, is at most `top`. */
struct probe_lanes {
	bytes16 case_bit, shift;
	signed16 top;
	size_t offset;
};

struct prefilter {
	size_t needle_count; /* 0 if no filter would pay */
	bool finds_starts;   /* a match starts with its needle */
	struct probe_lanes probes[NEEDLES_MAX][PROBES];
};

void prefilter_init(struct prefilter *filter, const struct node *tree);

/* The first place in the padded text, from `from` on, where a needle may start; else text.len. */
size_t prefilter_find(const struct prefilter *filter, struct span text, size_t from);

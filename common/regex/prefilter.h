/* Passes over text that cannot hold a match, 16 places at a time.
 *
 * A *needle* is a short run of bytes or byte ranges, and every match holds one of the filter's needles. Only the
 * rarest bytes of a needle are compared, so a place that the filter finds may still be no match. */
#pragma once

#include "base/mask.h"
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
	size_t needle_count;  /* 0 if no filter would pay */
	bool finds_starts;    /* a match starts with its needle */
	struct byte_set lead; /* else the bytes that it can hold before that */
	struct probe_lanes probes[NEEDLES_MAX][PROBES];
};

void prefilter_init(struct prefilter *filter, const struct node *tree);

/* The needles among some places of one text, kept for the next search in it. Empty when zeroed. */
struct prefilter_window {
	size_t from, to;
	uint64_t needles; /* a bit for each place */
};

/* To the first places from `from` on that have a needle, or else past the end. */
void prefilter_move_window(const struct prefilter *filter, struct span text, size_t from,
                           struct prefilter_window *window);

/* The first place in the padded text, from `from` on, where a match may start; else text.len. Within one text,
 * `from` must not go back. */
ALWAYS_INLINE size_t prefilter_find(const struct prefilter *filter, struct span text, size_t from,
                                    struct prefilter_window *window)
{
	uint64_t needles = from < window->to ? window->needles >> (MAX(from, window->from) - window->from) : 0;
	if (!needles) {
		prefilter_move_window(filter, text, MAX(from, window->to), window);
		needles = window->needles;
	}
	size_t at = needles ? MAX(from, window->from) + first_bit(needles) : text.len;
	if (at >= text.len)
		return text.len;
	while (!filter->finds_starts && at > from && byte_set_has(&filter->lead, (unsigned char)text.ptr[at - 1]))
		at--;
	return at;
}

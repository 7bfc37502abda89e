/* Between text and its spelling as a TSV cell, which has no tab or line end.
 *
 * A cell in which every backslash starts \t, \n, \r or \\ is read as those escapes. Any other cell is its bytes.
 * All text here is padded, and so is what is returned. */
#pragma once

#include "base/arena.h"
#include "base/mask.h"

/* Whether a backslash, or a control character from tab to CR, is in it. Without one, text and cell are the same. */
ALWAYS_INLINE bool cell_may_differ(struct span text)
{
	for (size_t done = 0; done < text.len; done += 32) {
		const char *const at = text.ptr + done;
		const uint64_t found = mask16(at, '\\') | mask16_between(at, '\t', '\r') |
		                       (mask16(at + 16, '\\') | mask16_between(at + 16, '\t', '\r')) << 16;
		if (found)
			return done + first_bit(found) < text.len;
	}
	return false;
}

bool cell_has_escapes(struct span cell);

/* Each returns its argument where that needs no change. */
struct span cell_decode(struct span cell, struct arena *arena);
struct span cell_encode(struct span text, struct arena *arena);

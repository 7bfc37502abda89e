/* A copy of some text that is replaced now and then; empty when zeroed. Short text takes no heap. */
#pragma once

#include "base/span.h"

struct small_string {
	uint32_t len, capacity; /* of the heap; 0 while the text is within */
	union {
		char within[24];
		char *heap;
	};
};

void small_string_grow(struct small_string *kept, size_t len);
void small_string_release(struct small_string *kept); /* leaves it empty */

static inline void small_string_set(struct small_string *kept, struct span padded)
{
	if (kept->capacity == 0 && padded.len <= sizeof kept->within) {
		memcpy(kept->within, padded.ptr, sizeof kept->within);
	} else {
		if (padded.len > kept->capacity)
			small_string_grow(kept, padded.len);
		copy_padded(kept->heap, padded);
	}
	kept->len = (uint32_t)padded.len;
}

/* Padded if the struct itself is, as in an arena. */
static inline struct span small_string_text(const struct small_string *kept)
{
	return (struct span){ kept->capacity > 0 ? kept->heap : kept->within, kept->len };
}

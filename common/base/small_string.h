/* A copy of some text that is replaced now and then; empty when zeroed. Short text takes no heap. */
#pragma once

#include "base/span.h"

struct small_string {
	uint32_t len, capacity; /* of the heap; 0 while the text is inline */
	union {
		char inline_bytes[24];
		char *heap;
	};
};

void small_string_grow(struct small_string *string, size_t len);
void small_string_release(struct small_string *string); /* leaves it empty */

static inline void small_string_set(struct small_string *string, struct span padded)
{
	if (string->capacity == 0 && padded.len <= sizeof string->inline_bytes) {
		memcpy(string->inline_bytes, padded.ptr, sizeof string->inline_bytes);
	} else {
		if (padded.len > string->capacity)
			small_string_grow(string, padded.len);
		copy_padded(string->heap, padded);
	}
	string->len = (uint32_t)padded.len;
}

/* Padded if the struct itself is, as in an arena. */
static inline struct span small_string_text(const struct small_string *string)
{
	return (struct span){ string->capacity > 0 ? string->heap : string->inline_bytes, string->len };
}

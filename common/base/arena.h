/* A bump allocator whose allocations are all freed at once; empty when zeroed. They are padded and never move. */
#pragma once

#include "base/span.h"

struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t left;
	size_t bytes; /* that it has taken from the heap */
};

void arena_grow(struct arena *arena, size_t size);

/* Not zeroed; aligned to 8 bytes. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (UNLIKELY(size >= arena->left))
		arena_grow(arena, size);
	void *const memory = arena->next;
	arena->next += size;
	arena->left -= size;
	return memory;
}

static inline struct span arena_copy(struct arena *arena, struct span text)
{
	return (struct span){ memcpy(arena_alloc(arena, text.len), text.ptr, text.len), text.len };
}

static inline struct span arena_copy_padded(struct arena *arena, struct span padded)
{
	char *const copy = arena_alloc(arena, padded.len);
	return span_between(copy, copy_padded(copy, padded));
}

/* A copy with one more byte after it, which is not counted. */
static inline struct span arena_copy_ended(struct arena *arena, struct span text, char end)
{
	char *const copy = memcpy(arena_alloc(arena, text.len + 1), text.ptr, text.len);
	copy[text.len] = end;
	return (struct span){ copy, text.len };
}

static inline const char *arena_string(struct arena *arena, struct span text)
{
	return arena_copy_ended(arena, text, '\0').ptr;
}

void arena_reset(struct arena *arena); /* frees every allocation, and keeps a chunk for the next ones */
void arena_free(struct arena *arena);  /* leaves it empty and usable */

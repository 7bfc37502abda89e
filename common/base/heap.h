/* A binary heap of pointers, with the one that comes first on top. Empty when zeroed but for its order. */
#pragma once

#include "base/memory.h"

struct heap {
	bool (*before)(const void *context, const void *a, const void *b);
	const void *context;
	LIST(void *) items; /* the caller frees items.at */
};

void heap_push(struct heap *heap, void *item);
void heap_pop(struct heap *heap);

static inline void *heap_top(const struct heap *heap)
{
	return heap->items.count > 0 ? heap->items.at[0] : NULL;
}

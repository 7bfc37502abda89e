#include "base/heap.h"

static void place_upwards(struct heap *heap, size_t at, void *item)
{
	void **const items = heap->items.at;
	for (; at > 0 && heap->before(heap->context, item, items[(at - 1) / 2]); at = (at - 1) / 2)
		items[at] = items[(at - 1) / 2];
	items[at] = item;
}

void heap_push(struct heap *heap, void *item)
{
	LIST_RESERVE(heap->items, 1);
	place_upwards(heap, heap->items.count++, item);
}

void heap_pop(struct heap *heap)
{
	void **const items = heap->items.at;
	const size_t count = --heap->items.count;
	size_t hole = 0;
	for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
		child += child + 1 < count && heap->before(heap->context, items[child + 1], items[child]);
		items[hole] = items[child];
	}
	place_upwards(heap, hole, items[count]);
}

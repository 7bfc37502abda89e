#include "base/heap.h"

static void sift_up(struct heap *heap, size_t at, void *item)
{
	void **const items = heap->items.at;
	while (at > 0) {
		const size_t parent = (at - 1) / 2;
		if (!heap->before(heap->context, item, items[parent]))
			break;
		items[at] = items[parent];
		at = parent;
	}
	items[at] = item;
}

void heap_push(struct heap *heap, void *item)
{
	LIST_RESERVE(heap->items, 1);
	sift_up(heap, heap->items.count++, item);
}

/* The hole at the top sinks to a leaf, and the last item rises from there: half the comparisons of sifting down. */
void heap_pop(struct heap *heap)
{
	void **const items = heap->items.at;
	const size_t count = --heap->items.count;
	size_t hole = 0;
	while (2 * hole + 1 < count) {
		size_t child = 2 * hole + 1;
		child += child + 1 < count && heap->before(heap->context, items[child + 1], items[child]);
		items[hole] = items[child];
		hole = child;
	}
	sift_up(heap, hole, items[count]);
}

#include "agg/windows/candidates.h"

#include <stdlib.h>

struct candidate {
	instant end;
	char state[];
};

static bool is_better(const void *context, const void *a, const void *b)
{
	const struct agg_slot *const slot = context;
	return slot->ops->beats(slot, ((const struct candidate *)a)->state, ((const struct candidate *)b)->state);
}

static struct candidate *new_candidate(struct candidate_pool *pool)
{
	const size_t size = sizeof(struct candidate) + pool->slot->ops->size;
	return memset(pool->spare.count > 0 ? pool->spare.at[--pool->spare.count] : arena_alloc(&pool->memory, size), 0,
	              size);
}

static void discard(struct candidate_pool *pool, struct candidate *candidate)
{
	if (pool->slot->ops->release)
		pool->slot->ops->release(candidate->state);
	LIST_ADD(pool->spare, candidate);
}

/* Rows that have ended leave the heap only at its top, and would pile up below. */
static void prune(struct candidates *candidates, struct candidate_pool *pool, instant now)
{
	struct heap *const heap = &candidates->best_first;
	instant covered = now; /* by better rows */
	pool->pruned.count = 0;
	for (struct candidate *best = heap_top(heap); best; best = heap_top(heap)) {
		heap_pop(heap);
		if (best->end <= covered) {
			discard(pool, best);
			continue;
		}
		covered = best->end;
		LIST_ADD(pool->pruned, best);
	}
	for (size_t i = 0; i < pool->pruned.count; i++)
		heap_push(heap, pool->pruned.at[i]);
	candidates->kept = pool->pruned.count;
}

void candidates_add(struct candidates *candidates, struct candidate_pool *pool, instant now, instant end,
                    struct decoder *saved)
{
	enum { FEW = 16 };
	struct heap *const heap = &candidates->best_first;
	struct candidate *const added = new_candidate(pool);
	added->end = end;
	pool->slot->ops->load(pool->slot, added->state, saved);
	const struct candidate *const best = heap_top(heap);
	if (best && best->end >= end && is_better(pool->slot, best, added)) {
		discard(pool, added);
		return;
	}
	heap->before = is_better;
	heap->context = pool->slot;
	heap_push(heap, added);
	if (heap->items.count > 2 * candidates->kept + FEW)
		prune(candidates, pool, now);
}

const void *candidates_best(struct candidates *candidates, struct candidate_pool *pool, instant now)
{
	struct heap *const heap = &candidates->best_first;
	for (struct candidate *best = heap_top(heap); best; best = heap_top(heap)) {
		if (best->end > now)
			return best->state;
		heap_pop(heap);
		discard(pool, best);
	}
	return NULL;
}

void candidates_release(struct candidates *candidates, struct candidate_pool *pool)
{
	for (size_t i = 0; i < candidates->best_first.items.count; i++)
		discard(pool, candidates->best_first.items.at[i]);
	free(candidates->best_first.items.at);
}

void candidate_pool_release(struct candidate_pool *pool)
{
	arena_free(&pool->memory);
	free(pool->spare.at);
	free(pool->pruned.at);
}

#include "base/arena.h"

#include "base/memory.h"
#include "base/platform.h"

#include <stdlib.h>

enum { SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 512 << 10 };

struct arena_chunk {
	struct arena_chunk *older;
	size_t size;
	char bytes[];
};

/* A large arena grows by huge pages. */
static struct arena_chunk *new_chunk(const struct arena *arena, size_t least)
{
	enum { OVERHEAD = sizeof(struct arena_chunk) + PADDING };
	if (arena->bytes >= HUGE_PAGE_BYTES && least <= LARGEST_CHUNK) {
		struct arena_chunk *const chunk = allocate_huge_page();
		chunk->size = HUGE_PAGE_BYTES - OVERHEAD;
		return chunk;
	}
	const size_t usual = arena->chunks ? MIN(arena->chunks->size * 2, LARGEST_CHUNK) : SMALLEST_CHUNK;
	const size_t size = MAX(least, usual);
	struct arena_chunk *const chunk = reallocate(NULL, OVERHEAD + size, 1);
	if (size == LARGEST_CHUNK)
		resident(chunk, size);
	chunk->size = size;
	return chunk;
}

void arena_grow(struct arena *arena, size_t size)
{
	struct arena_chunk *const chunk = new_chunk(arena, size + 8);
	chunk->older = arena->chunks;
	*arena = (struct arena){ chunk, chunk->bytes, chunk->size, arena->bytes + chunk->size };
}

static void free_chunks(struct arena_chunk *chunk)
{
	while (chunk) {
		struct arena_chunk *const older = chunk->older;
		free(chunk);
		chunk = older;
	}
}

void arena_reset(struct arena *arena)
{
	struct arena_chunk *const newest = arena->chunks;
	if (!newest)
		return;
	free_chunks(newest->older);
	newest->older = NULL;
	*arena = (struct arena){ newest, newest->bytes, newest->size, newest->size };
}

void arena_free(struct arena *arena)
{
	free_chunks(arena->chunks);
	*arena = (struct arena){ 0 };
}

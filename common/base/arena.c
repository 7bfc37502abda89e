#include "base/arena.h"

#include "base/memory.h"

#include <stdlib.h>

enum { SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 512 << 10 };

struct arena_chunk {
	struct arena_chunk *older;
	size_t size;
	char bytes[];
};

void arena_grow(struct arena *arena, size_t size)
{
	const size_t usual = arena->chunks ? MIN(arena->chunks->size * 2, LARGEST_CHUNK) : SMALLEST_CHUNK;
	size = MAX(size + 8, usual);
	struct arena_chunk *const chunk = reallocate(NULL, sizeof *chunk + size + PADDING, 1);
	if (size == LARGEST_CHUNK)
		resident(chunk, size);
	chunk->older = arena->chunks;
	chunk->size = size;
	*arena = (struct arena){ chunk, chunk->bytes, size, arena->bytes + size };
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

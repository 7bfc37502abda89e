#include "base/small_string.h"

#include "base/memory.h"

#include <stdlib.h>

void kept_grow(struct kept *kept, size_t len)
{
	kept_release(kept);
	kept->heap = reallocate(NULL, len + PADDING, 1);
	kept->capacity = (uint32_t)len;
}

void kept_release(struct kept *kept)
{
	if (kept->capacity > 0)
		free(kept->heap);
	*kept = (struct kept){ 0 };
}

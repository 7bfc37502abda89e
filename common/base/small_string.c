#include "base/small_string.h"

#include "base/memory.h"

#include <stdlib.h>

void small_string_grow(struct small_string *kept, size_t len)
{
	small_string_release(kept);
	kept->heap = reallocate(NULL, len + PADDING, 1);
	kept->capacity = (uint32_t)len;
}

void small_string_release(struct small_string *kept)
{
	if (kept->capacity > 0)
		free(kept->heap);
	*kept = (struct small_string){ 0 };
}

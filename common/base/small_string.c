#include "base/small_string.h"

#include "base/memory.h"

#include <stdlib.h>

void small_string_grow(struct small_string *string, size_t len)
{
	small_string_release(string);
	string->heap = reallocate(NULL, len + PADDING, 1);
	string->capacity = (uint32_t)len;
}

void small_string_release(struct small_string *string)
{
	if (string->capacity > 0)
		free(string->heap);
	*string = (struct small_string){ 0 };
}

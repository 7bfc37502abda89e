#include "base/memory.h"

#include "base/fail.h"
#include "base/platform.h"

#include <stdlib.h>

static void *checked(void *memory, size_t bytes)
{
	if (!memory)
		fail(EXIT_DATA, "out of memory");
	if (bytes >= HUGE_PAGE_BYTES)
		platform_use_huge_pages(memory, bytes);
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), MAX(size, 1)), count * size);
}

void *reallocate(void *old, size_t count, size_t size)
{
	size_t bytes;
	const bool too_large = __builtin_mul_overflow(count, size, &bytes);
	return checked(too_large ? NULL : realloc(old, MAX(bytes, 1)), bytes);
}

void *allocate_huge_page(void)
{
	return checked(aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES), HUGE_PAGE_BYTES);
}

void *resident(void *memory, size_t bytes)
{
	enum { WORTH_A_CALL = 64 << 10 };
	if (bytes >= WORTH_A_CALL)
		platform_fault_in(memory, bytes);
	return memory;
}

void *list_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	*capacity = MAX(needed, *capacity * 2);
	return reallocate(items, *capacity, size);
}

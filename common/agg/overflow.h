/* The values that a state has moved out of memory, as pages on the spool. NULL is an overflow with none.
 *
 * Pages never change, so a merge shares them and copies none. The last overflow to be freed drops a page, and
 * threads may read and free overflows that share pages. */
#pragma once

#include "base/spool.h"

#include <stdint.h>

struct overflow {
	size_t page_count, capacity;
	uint64_t value_count;
	uint64_t bytes;
	struct shared_page *pages[];
};

/* Adds a page with so many values, in the state's own encoding, and empties the buffer. */
void overflow_add(struct overflow **overflow, struct spool *spool, struct buf *page, size_t value_count);
void overflow_share(struct overflow **into, const struct overflow *from);
void overflow_read(const struct overflow *overflow, size_t index, struct buf *page); /* replaces its bytes */
void overflow_free(struct overflow *overflow);

static inline size_t overflow_pages(const struct overflow *overflow)
{
	return overflow ? overflow->page_count : 0;
}

static inline uint64_t overflow_values(const struct overflow *overflow)
{
	return overflow ? overflow->value_count : 0;
}

static inline size_t overflow_heap_bytes(const struct overflow *overflow)
{
	return overflow ? overflow->capacity * sizeof(struct shared_page *) : 0;
}

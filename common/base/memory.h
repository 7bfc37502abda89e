/* The heap. Running out of it ends the program with a message, so no caller checks. Free with free(). */
#pragma once

#include "base/compiler.h"

void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc)); /* zeroed */
void *reallocate(void *old, size_t count, size_t size) __attribute__((returns_nonnull));

void *allocate_huge_page(void) __attribute__((returns_nonnull, malloc)); /* of HUGE_PAGE_BYTES; not zeroed */

/* Faults the pages in at once, for memory that will all be used. Returns it. */
void *resident(void *memory, size_t bytes) __attribute__((returns_nonnull));

#define NEW(type, count) ((type *)allocate(count, sizeof(type)))
#define NEW_RESIDENT(type, count) ((type *)resident(NEW(type, count), (count) * sizeof(type)))

/* A growable array, empty when zeroed. Growth moves the items. */
#define LIST(type) \
	struct { \
		type *at; \
		size_t count, capacity; \
	}

void *list_grow(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

#define LIST_RESERVE(list, more) \
	((void)((list).count + (more) > (list).capacity && \
	        ((list).at = list_grow((list).at, &(list).capacity, (list).count + (more), sizeof *(list).at))))
#define LIST_ADD(list, ...) (LIST_RESERVE(list, 1), (void)((list).at[(list).count++] = (__VA_ARGS__)))

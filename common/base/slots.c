#include "base/slots.h"

#include "base/fail.h"
#include "base/memory.h"

#include <stdlib.h>

/* A table that fits in the cache is kept sparse, since there a collision costs more than the space. */
static size_t room_in(size_t slot_count)
{
	enum { SPARSE_UP_TO = 1 << 14 };
	return slot_count <= SPARSE_UP_TO ? slot_count / 16 : slot_count / 8 * 5;
}

void slots_grow(struct slots *slots, size_t entries)
{
	if (entries > INT32_MAX)
		fail(EXIT_DATA, "more than %d different keys or groups", INT32_MAX);
	size_t count = 64;
	while (room_in(count) < entries)
		count *= 2;
	struct slots grown = { NEW_RESIDENT(struct slot, count), count - 1, room_in(count) };
	for (size_t i = 0; slots->at && i <= slots->mask; i++)
		if (slots->at[i].id_plus_one != 0)
			slots_insert(&grown, slots->at[i]);
	free(slots->at);
	*slots = grown;
}

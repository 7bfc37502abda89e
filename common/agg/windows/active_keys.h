/* For a keymap whose values are pointers, which are NULL for the keys that are no longer active. */
#pragma once

#include "base/keymap.h"

static inline bool active_keys_keep(void *context, void *value)
{
	(void)context;
	return *(void **)value != NULL;
}

/* Whether most keys are idle. Dropping them only then keeps the copying in proportion to the rows. */
static inline bool active_keys_are_few(const struct keymap *map, size_t active)
{
	return map->keys.count > 2 * active + 1024;
}

static inline void active_keys_prune(struct keymap *map, size_t active)
{
	if (active_keys_are_few(map, active))
		keymap_retain(map, active_keys_keep, NULL);
}

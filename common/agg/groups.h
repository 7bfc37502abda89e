/* One state of a fixed size for each key and window, and their order: by window, then by key as bytes. */
#pragma once

#include "base/keymap.h"
#include "base/sort.h"
#include "table/batch.h"

struct group {
	uint64_t window_low; /* 96 bits hold any time */
	int32_t window_high;
	uint32_t key; /* an id in its table, or an index in its list */
	char state[];
};

static inline instant group_window(const struct group *group)
{
	return (instant)((uint128)(instant)group->window_high << 64 | group->window_low);
}

static inline struct group *group_of_state(char *state)
{
	return (struct group *)(void *)(state - offsetof(struct group, state));
}

static inline void prefetch_group(const struct group *group, size_t state_size)
{
	enum { MOST = 4 * CACHE_LINE };
	const size_t size = MIN(sizeof *group + state_size, MOST);
	for (size_t at = 0; at < size; at += CACHE_LINE)
		prefetch((const char *)group + at);
	prefetch((const char *)group + size - 1);
}

/* One thread's table. Empty when zeroed, but for state_size. States start zeroed, are padded, and never move. */
struct groups {
	size_t state_size;
	struct keymap keys;
	LIST(struct group *) all;
	struct slots index; /* of the first `indexed` groups; rows in time order never need it */
	size_t indexed;
	struct arena memory;
	char *ignored; /* the state that dropped rows are given */
};

/* The state for each row of the batch. Without keys or windows, every row has the same one of those. */
char **groups_find(struct groups *groups, struct batch *batch, const struct span *keys, const instant *windows);
char *groups_find_one(struct groups *groups, struct span key, instant window);
void groups_expect_keys(struct groups *groups, size_t count); /* spares the index its growing */
size_t groups_bytes(const struct groups *groups);             /* without what the states own */
void groups_free(struct groups *groups); /* leaves it empty. What the states own is the caller's to release */

/* Groups in order. They stay in their tables, which can no longer be searched. */
struct group_list {
	LIST(struct sort_item) items;
	LIST(struct span) keys;
	struct arena memory; /* of the groups that were added to the list itself */
};

static inline struct group *group_at(const struct group_list *list, size_t index)
{
	return list->items.at[index].item;
}

/* Folds the state `from` into `into`, and releases it. */
struct combiner {
	void (*combine)(const void *context, char *into, char *from);
	const void *context;
};

/* Sorts the groups of several tables, and combines those of one key and window unless `combine` is NULL. */
struct group_list groups_order(struct groups *parts, size_t part_count, struct combiner combiner, size_t threads);

/* Each returns a zeroed state. The first copies the key. */
char *group_list_add(struct group_list *list, struct span key, instant window, size_t state_size);
char *group_list_add_borrowed(struct group_list *list, struct span key, instant window, size_t state_size);
void group_list_clear(struct group_list *list);
void group_list_free(struct group_list *list);

/* Starts a table anew, with the groups of its list from `first` on. Frees the list. */
void groups_keep_from(struct groups *groups, struct group_list *list, size_t first);

#include "agg/groups.h"

#include <stdlib.h>

/* For each key, its group in the newest window. A later window is known to be new without a search. */
struct newest {
	instant window;
	char *state;
};

static struct group *new_group(struct arena *arena, size_t state_size, uint32_t key, instant window)
{
	struct group *const group = arena_alloc(arena, sizeof *group + state_size);
	*group = (struct group){ (uint64_t)window, (int32_t)(window >> 64), key };
	memset(group->state, 0, state_size);
	return group;
}

static struct group *add_group(struct groups *groups, uint32_t key, instant window)
{
	struct group *const group = new_group(&groups->memory, groups->state_size, key, window);
	LIST_ADD(groups->all, group);
	return group;
}

static uint32_t hash_group(const struct hash_seed *seed, uint32_t key, instant window)
{
	return hash_finish(
	        hash_mix((uint64_t)window ^ seed->word[0], ((uint64_t)(window >> 64) << 32 | key) ^ seed->word[1]));
}

static void update_index(struct groups *groups, size_t more)
{
	slots_reserve(&groups->index, groups->all.count + more);
	for (; groups->indexed < groups->all.count; groups->indexed++) {
		const struct group *const group = groups->all.at[groups->indexed];
		slots_insert(&groups->index,
		             (struct slot){ hash_group(&groups->keys.seed, group->key, group_window(group)),
		                            (uint32_t)groups->indexed + 1 });
	}
}

/* The index must be up to date, with room for one more. */
static struct group *search(struct groups *groups, uint32_t key, instant window, uint32_t hash)
{
	struct slot *slot = slots_first(&groups->index, hash);
	for (; slot->id_plus_one != 0; slot = slots_next(&groups->index, slot)) {
		struct group *const group = groups->all.at[slot->id_plus_one - 1];
		if (LIKELY(group->key == key && group_window(group) == window))
			return group;
	}
	*slot = (struct slot){ hash, (uint32_t)++groups->indexed };
	return add_group(groups, key, window);
}

/* NULL if the window is older than the key's newest. */
ALWAYS_INLINE char *find_newest(struct groups *groups, uint32_t key, instant window)
{
	struct newest *const newest = (struct newest *)(void *)groups->keys.values + key;
	if (window < newest->window)
		return NULL;
	if (window > newest->window)
		*newest = (struct newest){ window, add_group(groups, key, window)->state };
	return newest->state;
}

/* Gives states to the rows from `row` on while they are in their keys' newest windows. Returns the first other. */
static NEVER_INLINE size_t find_current(const struct newest *newest, const uint32_t *keys, const instant *windows,
                                        size_t row, size_t count, char **states)
{
	for (; row < count; row++) {
		const struct newest *const found = &newest[keys[row]];
		if (UNLIKELY(found->window != windows[row]))
			break;
		states[row] = found->state;
	}
	return row;
}

/* Each step starts the loads of the next, so that the misses of many rows overlap. */
static void search_older(struct groups *groups, struct batch *batch, const uint32_t *rows, size_t count,
                         const uint32_t *keys, const instant *windows, char **states)
{
	update_index(groups, count);
	const struct slots *const index = &groups->index;
	uint32_t *const hashes = BATCH_VECTOR(batch, uint32_t);
	for (size_t i = 0; i < count; i++)
		slots_prefetch(index, hashes[i] = hash_group(&groups->keys.seed, keys[rows[i]], windows[rows[i]]));
	uint32_t *const guesses = BATCH_VECTOR(batch, uint32_t);
	for (size_t i = 0; i < count; i++) {
		guesses[i] = slots_guess(index, hashes[i]);
		prefetch(&groups->all.at[guesses[i]]);
	}
	for (size_t i = 0; i < count; i++)
		prefetch_group(groups->all.at[guesses[i]], groups->state_size);
	for (size_t i = 0; i < count; i++) {
		const size_t row = rows[i];
		struct group *group = groups->all.at[guesses[i]];
		if (UNLIKELY(group->key != keys[row] || group_window(group) != windows[row]))
			group = search(groups, keys[row], windows[row], hashes[i]);
		states[row] = group->state;
	}
}

static void add_keys(struct groups *groups, const struct span *keys, size_t count, uint32_t *ids)
{
	size_t known = groups->keys.keys.count;
	groups->keys.value_size = sizeof(struct newest);
	keymap_add_all(&groups->keys, keys, count, ids);
	for (; known < groups->keys.keys.count; known++)
		((struct newest *)keymap_value(&groups->keys, known))->window = NO_TIME;
}

static const uint32_t *key_ids(struct groups *groups, struct batch *batch, const struct span *keys)
{
	uint32_t *const ids = BATCH_VECTOR(batch, uint32_t), only;
	groups->keys.trims = true;
	if (keys) {
		add_keys(groups, keys, batch->count, ids);
	} else {
		add_keys(groups, &EMPTY_SPAN, 1, &only);
		memset(ids, 0, batch->count * sizeof *ids);
	}
	if (!groups->ignored)
		groups->ignored = new_group(&groups->memory, groups->state_size, 0, 0)->state;
	return ids;
}

char **groups_find(struct groups *groups, struct batch *batch, const struct span *keys, const instant *windows)
{
	static const instant no_windows[BATCH_ROWS];
	windows = windows ? windows : no_windows;
	const uint32_t *const ids = key_ids(groups, batch, keys);
	const size_t count = batch->count;
	const bool *const dropped = batch->dropped;
	char **const states = BATCH_VECTOR(batch, char *);
	uint32_t *const older = BATCH_VECTOR(batch, uint32_t);
	size_t older_count = 0;

	const struct newest *const newest = (const void *)groups->keys.values;
	for (size_t row = 0; row < count; row++) {
		if (older_count == 0 && (row = find_current(newest, ids, windows, row, count, states)) == count)
			break;
		if (!dropped[row] && !(states[row] = find_newest(groups, ids[row], windows[row])))
			older[older_count++] = (uint32_t)row;
	}
	for (size_t row = 0; batch->any_dropped && row < count; row++)
		if (dropped[row])
			states[row] = groups->ignored;
	if (older_count > 0)
		search_older(groups, batch, older, older_count, ids, windows, states);
	for (size_t row = 0; groups->keys.keys.count > KEYS_IN_CPU_CACHE && row < count; row++)
		prefetch_group(group_of_state(states[row]), groups->state_size);
	return states;
}

char *groups_find_one(struct groups *groups, struct span key, instant window)
{
	uint32_t id;
	add_keys(groups, &key, 1, &id);
	char *const state = find_newest(groups, id, window);
	if (state)
		return state;
	update_index(groups, 1);
	return search(groups, id, window, hash_group(&groups->keys.seed, id, window))->state;
}

void groups_expect_keys(struct groups *groups, size_t count)
{
	keymap_reserve(&groups->keys, count);
}

size_t groups_bytes(const struct groups *groups)
{
	return groups->memory.bytes - groups->memory.left + groups->all.count * sizeof *groups->all.at +
	       groups->index.mask * sizeof(struct slot) + keymap_bytes(&groups->keys);
}

void groups_free(struct groups *groups)
{
	keymap_free(&groups->keys);
	free(groups->all.at);
	free(groups->index.at);
	arena_free(&groups->memory);
	*groups = (struct groups){ .state_size = groups->state_size };
}

char *group_list_add_borrowed(struct group_list *list, struct span key, instant window, size_t state_size)
{
	struct group *const group = new_group(&list->memory, state_size, (uint32_t)list->keys.count, window);
	LIST_ADD(list->keys, key);
	LIST_ADD(list->items, (struct sort_item){ .item = group });
	return group->state;
}

char *group_list_add(struct group_list *list, struct span key, instant window, size_t state_size)
{
	return group_list_add_borrowed(list, arena_copy_padded(&list->memory, key), window, state_size);
}

void group_list_clear(struct group_list *list)
{
	list->items.count = list->keys.count = 0;
	arena_reset(&list->memory);
}

void group_list_free(struct group_list *list)
{
	free(list->items.at);
	free(list->keys.at);
	arena_free(&list->memory);
}

void groups_keep_from(struct groups *groups, struct group_list *list, size_t first)
{
	struct groups kept = { .state_size = groups->state_size };
	for (size_t i = first; i < list->items.count; i++) {
		const struct group *const group = group_at(list, i);
		memcpy(groups_find_one(&kept, list->keys.at[group->key], group_window(group)), group->state,
		       kept.state_size);
	}
	group_list_free(list);
	groups_free(groups);
	*groups = kept;
}

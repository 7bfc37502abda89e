/* Brings the groups of several threads into one order. Keys are ranked first, so that groups sort by numbers. */
#include "agg/groups.h"

#include <stdlib.h>

enum { ITEMS_IN_JOB = 1 << 13, AHEAD = 16 };

struct ordering {
	struct groups *parts;
	struct group_list list;
	struct combiner combiner;
	uint32_t **ranks; /* for each part and key */
	size_t items_in_job;
	bool *is_combined; /* into the item before */
};

static uint64_t group_word(const void *context, const void *item, size_t depth)
{
	(void)context;
	const struct group *const group = item;
	return wide_order_word(group_window(group), group->key, depth);
}

/* Lists the different keys in order, and gives each key of each part its rank among them. */
static void rank_keys(struct ordering *ordering, size_t part_count, size_t threads)
{
	struct group_list *const list = &ordering->list;
	for (const struct groups *part = ordering->parts; part < ordering->parts + part_count; part++) {
		LIST_RESERVE(list->items, part->keys.keys.count);
		for (size_t id = 0; id < part->keys.keys.count; id++)
			LIST_ADD(list->items, (struct sort_item){ .item = &part->keys.keys.at[id] });
	}
	const struct sort_item *const items = list->items.at;
	sort_items(list->items.at, list->items.count, span_order_word, NULL, threads);
	LIST_RESERVE(list->keys, list->items.count);
	for (size_t i = 0; i < list->items.count; i++) {
		if (i + AHEAD < list->items.count)
			prefetch(items[i + AHEAD].item);
		const struct span *const key = items[i].item;
		/* Equal keys end on equal words, so most need no look at their bytes. */
		if (i == 0 || items[i].word != items[i - 1].word ||
		    !span_equal(*key, list->keys.at[list->keys.count - 1]))
			LIST_ADD(list->keys, *key);
		for (size_t part = 0; part < part_count; part++) {
			const struct keymap *const map = &ordering->parts[part].keys;
			const size_t id = ((uintptr_t)key - (uintptr_t)map->keys.at) / sizeof *key;
			if (id < map->keys.count)
				ordering->ranks[part][id] = (uint32_t)list->keys.count - 1;
		}
	}
	list->items.count = 0;
}

static void list_part(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct ordering *const ordering = context;
	struct groups *const part = &ordering->parts[index];
	size_t start = 0;
	for (size_t earlier = 0; earlier < index; earlier++)
		start += ordering->parts[earlier].all.count;
	if (part->all.count > 0)
		resident(&ordering->list.items.at[start], part->all.count * sizeof(struct sort_item));
	for (size_t i = 0; i < part->all.count; i++) {
		prefetch(part->all.at[MIN(i + AHEAD, part->all.count - 1)]);
		struct group *const group = part->all.at[i];
		group->key = ordering->ranks[index][group->key];
		ordering->list.items.at[start + i].item = group;
	}
	/* Nothing is searched from here on, and the sort needs the room. */
	free(part->all.at);
	free(part->index.at);
	free(ordering->ranks[index]);
	keymap_drop_index(&part->keys);
	part->all.at = NULL;
	part->index.at = NULL;
}

static bool same_group(const struct sort_item *a, const struct sort_item *b)
{
	const struct group *const first = a->item, *const second = b->item;
	return a->word == b->word && first->key == second->key && group_window(first) == group_window(second);
}

/* A run of equal groups belongs to the job in which it starts. */
static void combine_job(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct ordering *const ordering = context;
	const struct sort_item *const items = ordering->list.items.at;
	const size_t count = ordering->list.items.count, end = MIN((index + 1) * ordering->items_in_job, count);
	for (size_t i = index * ordering->items_in_job; i < end; i++) {
		if (i + AHEAD + 1 < count && items[i + AHEAD].word == items[i + AHEAD + 1].word) {
			prefetch_group(items[i + AHEAD].item, ordering->parts->state_size);
			prefetch_group(items[i + AHEAD + 1].item, ordering->parts->state_size);
		}
		ordering->is_combined[i] = i > 0 && same_group(&items[i - 1], &items[i]);
		if (ordering->is_combined[i])
			continue;
		for (size_t other = i + 1; other < count && same_group(&items[i], &items[other]); other++)
			ordering->combiner.combine(ordering->combiner.context, group_at(&ordering->list, i)->state,
			                           group_at(&ordering->list, other)->state);
	}
}

static void combine_equals(struct ordering *ordering, size_t threads)
{
	struct sort_item *const items = ordering->list.items.at;
	const size_t count = ordering->list.items.count;
	ordering->is_combined = NEW(bool, count);
	ordering->items_in_job = MIN(count / threads / 8 + 1, ITEMS_IN_JOB);
	parallel_for(threads, (count + ordering->items_in_job - 1) / ordering->items_in_job, combine_job, ordering);
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (!ordering->is_combined[i])
			items[kept++] = items[i];
	free(ordering->is_combined);
	ordering->list.items.count = kept;
}

struct group_list groups_order(struct groups *parts, size_t part_count, struct combiner combiner, size_t threads)
{
	struct ordering ordering = { .parts = parts, .combiner = combiner, .ranks = NEW(uint32_t *, part_count) };
	size_t count = 0, parts_in_use = 0;
	for (size_t i = 0; i < part_count; i++) {
		count += parts[i].all.count;
		ordering.ranks[i] = NEW(uint32_t, parts[i].keys.keys.count);
		parts_in_use += parts[i].all.count > 0;
	}
	rank_keys(&ordering, part_count, threads);
	LIST_RESERVE(ordering.list.items, count);
	parallel_for(count > ITEMS_IN_JOB ? threads : 1, part_count, list_part, &ordering);
	free(ordering.ranks);
	ordering.list.items.count = count;
	sort_items(ordering.list.items.at, count, group_word, NULL, threads);
	if (combiner.combine && parts_in_use > 1)
		combine_equals(&ordering, threads);
	return ordering.list;
}

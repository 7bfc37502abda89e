/* Brings the groups of several threads into one order. Keys are ranked first, so that groups sort by numbers. */
#include "agg/groups.h"

#include <stdlib.h>

enum { ITEMS_IN_JOB = 1 << 13 };

struct ordering {
	struct groups *parts;
	struct group_list list;
	struct combiner combiner;
	size_t items_in_job;
};

static uint64_t group_word(const void *context, const void *item, size_t depth)
{
	(void)context;
	const struct group *const group = item;
	return wide_order_word(group_window(group), group->key, depth);
}

/* Lists the different keys in order, and puts each key's rank in place of its length in its own table. */
static void rank_keys(struct ordering *ordering, size_t part_count, size_t threads)
{
	enum { AHEAD = 16 };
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
		struct span *const key = items[i].item;
		/* Equal keys end on equal words, so most need no look at their bytes. */
		if (i == 0 || items[i].word != items[i - 1].word ||
		    !span_equal(*key, list->keys.at[list->keys.count - 1]))
			LIST_ADD(list->keys, *key);
		key->len = list->keys.count - 1;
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
	for (size_t i = 0; i < part->all.count; i++) {
		struct group *const group = part->all.at[i];
		group->key = (uint32_t)part->keys.keys.at[group->key].len;
		ordering->list.items.at[start + i].item = group;
	}
	/* Nothing is searched from here on, and the sort needs the room. */
	free(part->all.at);
	free(part->index.at);
	free(part->keys.slots.at);
	free(part->keys.values);
	part->all.at = NULL;
	part->index.at = part->keys.slots.at = NULL;
	part->keys.values = NULL;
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
		if (i > 0 && same_group(&items[i - 1], &items[i]))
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
	ordering->items_in_job = MIN(count / threads / 8 + 1, ITEMS_IN_JOB);
	parallel_for(threads, (count + ordering->items_in_job - 1) / ordering->items_in_job, combine_job, ordering);
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (kept == 0 || !same_group(&items[kept - 1], &items[i]))
			items[kept++] = items[i];
	ordering->list.items.count = kept;
}

struct group_list groups_order(struct groups *parts, size_t part_count, struct combiner combiner, size_t threads)
{
	struct ordering ordering = { .parts = parts, .combiner = combiner };
	size_t count = 0, parts_in_use = 0;
	for (size_t i = 0; i < part_count; i++) {
		count += parts[i].all.count;
		parts_in_use += parts[i].all.count > 0;
	}
	rank_keys(&ordering, part_count, threads);
	LIST_RESERVE(ordering.list.items, count);
	parallel_for(count > ITEMS_IN_JOB ? threads : 1, part_count, list_part, &ordering);
	ordering.list.items.count = count;
	sort_items(ordering.list.items.at, count, group_word, NULL, threads);
	if (combiner.combine && parts_in_use > 1)
		combine_equals(&ordering, threads);
	return ordering.list;
}

#include "rollup.h"

size_t next_holder(const struct store *store, size_t tier, int direction, struct window range)
{
	do
		tier += (size_t)direction;
	while (tier > 0 && tier < store->tiers.count && ranges_overlap(&store->tiers.at[tier].dropped, range));
	return tier;
}

void make_bins(struct store *store, size_t tier, struct window range, struct counter_bases *bases, struct sink sink)
{
	query_bins(&(struct query){ store, next_holder(store, tier, -1, range), range, store->tiers.at[tier].resolution,
	                            bases, .sink = sink });
}

void copy_bins(struct store *store, size_t tier, struct window range, struct sink sink)
{
	if (!window_is_empty(range))
		query_copy(&(struct query){ store, tier, range, .sink = sink });
}

/* One file takes the place of all that overlap the range, and keeps their other bins. */
void replace_bins(struct store *store, size_t tier, struct window range, struct counter_bases *bases)
{
	struct folder *const folder = &store->tiers.at[tier].folder;
	size_t end = folder->files.count;
	while (end > 0 && folder->files.at[end - 1].range.start >= range.end)
		end--;
	size_t first = end;
	struct window whole = range;
	while (first > 0 && folder->files.at[first - 1].range.end > range.start)
		whole = window_hull(whole, folder->files.at[--first].range);
	struct file_writer writer = file_writer_start(store, folder, whole, "");
	copy_bins(store, tier, (struct window){ whole.start, range.start }, sink_to_file(&writer));
	make_bins(store, tier, range, bases, sink_to_file(&writer));
	copy_bins(store, tier, (struct window){ range.end, whole.end }, sink_to_file(&writer));
	file_writer_finish(&writer, first, end - first);
}

void save_bases(struct store *store, const struct counter_bases *bases, struct window range)
{
	struct folder *const folder = &store->bases;
	size_t index = folder->files.count;
	while (index > 0 && folder->files.at[index - 1].range.end >= range.end)
		index--;
	struct file_writer writer = file_writer_start(store, folder, range, "");
	file_writer_add(&writer, buf_span(&bases->lines));
	file_writer_finish(&writer, index,
	                   index < folder->files.count && folder->files.at[index].range.end == range.end);
}

/* Late rows need the bases of each midnight since the last dropped day, and are served faster by the newest few. */
void prune_bases(struct store *store)
{
	enum { NEWEST_KEPT = 4 };
	struct folder *const folder = &store->bases;
	const range_set *const dropped = &store->tiers.at[0].dropped;
	const instant oldest_needed = dropped->count > 0 ? dropped->at[dropped->count - 1].end : NO_TIME;
	for (size_t i = folder->files.count, newer = 0; i-- > 0; newer++) {
		const instant time = folder->files.at[i].range.end;
		if (time < oldest_needed || (newer >= NEWEST_KEPT && time % DAY != 0))
			folder_remove(folder, i, 1);
	}
}

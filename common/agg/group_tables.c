#include "agg/group_tables.h"

#include "time/grid.h"

#include <stdlib.h>

enum { CACHED_TABLE_BYTES = 1 << 20, ROWS_BETWEEN_LOOKS = 2048 };

/* What decides when one thread's table is written out. */
struct usage {
	size_t heap_bytes; /* of the states, at most */
	size_t extra_bytes;
	size_t cached_bytes; /* below this the table is left alone */
	size_t rows_since_look;
	instant last_median; /* window of the groups that were last written out */
	struct buf saved;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct group_tables {
	struct state_ops ops;
	size_t threads, share; /* of the memory, for each table */
	struct groups *parts;
	struct usage *usages;
	struct spill *spill;
	const struct record *next; /* of the merge */
};

struct group_tables *group_tables_new(struct state_ops ops, size_t threads, struct spool *spool, size_t memory)
{
	struct group_tables *const tables = NEW(struct group_tables, 1);
	/* The other half is for growing a table's lists, and for sorting it. */
	*tables = (struct group_tables){ .ops = ops,
		                         .threads = threads,
		                         .share = memory / threads / 2,
		                         .parts = NEW(struct groups, threads),
		                         .usages = NEW(struct usage, threads),
		                         .spill = spill_new(spool, threads, memory / 2) };
	for (size_t thread = 0; thread < threads; thread++) {
		tables->parts[thread].state_size = ops.size;
		tables->usages[thread] = (struct usage){ .cached_bytes = MIN(CACHED_TABLE_BYTES, tables->share),
			                                 .last_median = NO_TIME };
	}
	return tables;
}

void group_tables_free(struct group_tables *tables)
{
	for (size_t thread = 0; thread < tables->threads; thread++) {
		groups_free(&tables->parts[thread]);
		buf_free(&tables->usages[thread].saved);
	}
	spill_free(tables->spill);
	free(tables->parts);
	free(tables->usages);
	free(tables);
}

struct groups *group_tables_parts(struct group_tables *tables)
{
	return tables->parts;
}

static size_t heap_bytes_of(const struct group_tables *tables, const struct group *group)
{
	return tables->ops.heap_bytes ? tables->ops.heap_bytes(tables->ops.context, group->state) : 0;
}

/* Where nearly all of the rows lie, judged by a sample without its extremes, so that stragglers do not count. */
static struct window usual_windows(const instant *windows, size_t count)
{
	enum { SAMPLES = 32, EXTREMES = 2 };
	instant sorted[SAMPLES];
	for (size_t i = 0; i < SAMPLES; i++) {
		const instant window = windows[i * count / SAMPLES];
		size_t at = i;
		for (; at > 0 && sorted[at - 1] > window; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = window;
	}
	return (struct window){ sorted[EXTREMES], sorted[SAMPLES - 1 - EXTREMES] + 1 };
}

/* Whether two thirds of the table's memory is in windows that the rows have left, judged by a sample. */
static bool has_moved_on(const struct group_tables *tables, const struct groups *groups, struct window current)
{
	enum { SAMPLES = 24 };
	size_t all = 0, left_behind = 0;
	for (size_t i = 0; i < SAMPLES; i++) {
		const struct group *const group = groups->all.at[(2 * i + 1) * groups->all.count / SAMPLES / 2];
		const size_t bytes = sizeof *group + groups->state_size + heap_bytes_of(tables, group);
		all += bytes;
		if (group_window(group) < current.start || group_window(group) >= current.end)
			left_behind += bytes;
	}
	return 3 * left_behind >= 2 * all;
}

static void evict(struct group_tables *tables, size_t thread)
{
	struct groups *const groups = &tables->parts[thread];
	const size_t key_count = groups->keys.keys.count;
	for (size_t i = 0; i < groups->all.count; i++)
		tables->ops.evict(tables->ops.context, thread, groups->keys.keys.at[groups->all.at[i]->key],
		                  groups->all.at[i]->state);
	groups_free(groups);
	groups_expect_keys(groups, key_count);
}

void group_tables_evict_all(struct group_tables *tables)
{
	for (size_t thread = 0; thread < tables->threads; thread++) {
		evict(tables, thread);
		groups_free(&tables->parts[thread]);
	}
}

/* Its tie is the size of what the state has shed. It lasts until the thread's next call. */
ALWAYS_INLINE struct record record_of(struct group_tables *tables, size_t thread, struct span key, instant window,
                                      char *state)
{
	struct buf *const saved = &tables->usages[thread].saved;
	const uint64_t shed_bytes = tables->ops.shed ? tables->ops.shed(tables->ops.context, state) : 0;
	saved->len = 0;
	tables->ops.save(tables->ops.context, state, saved);
	return (struct record){ window, shed_bytes, key, buf_span(saved) };
}

void group_tables_write(struct group_tables *tables, size_t thread, struct span key, instant window, char *state)
{
	const struct record record = record_of(tables, thread, key, window, state);
	spill_add(tables->spill, thread, &record);
}

static void write_out(struct group_tables *tables, size_t thread)
{
	enum { AHEAD = 8 };
	const struct state_ops ops = tables->ops;
	struct usage *const usage = &tables->usages[thread];
	if (tables->parts[thread].all.count == 0)
		return;
	struct group_list list = groups_order(&tables->parts[thread], 1, (struct combiner){ 0 }, 1);
	const size_t count = list.items.count, key_count = list.keys.count;
	for (size_t i = 0; i < count; i++) {
		prefetch_group(group_at(&list, MIN(i + 2 * AHEAD, count - 1)), ops.size);
		prefetch(list.keys.at[group_at(&list, MIN(i + AHEAD, count - 1))->key].ptr);
		struct group *const group = group_at(&list, i);
		const struct record record =
		        record_of(tables, thread, list.keys.at[group->key], group_window(group), group->state);
		if (i == 0)
			spill_add_sorted(tables->spill, thread, &record);
		else
			spill_add_next(tables->spill, thread, &record);
		if (ops.release)
			ops.release(ops.context, group->state);
	}
	/* Rows that come back to old windows, as when they are sorted by key, need longer runs. */
	if (group_window(group_at(&list, count / 8)) < usage->last_median)
		usage->cached_bytes = MIN(2 * usage->cached_bytes, tables->share);
	usage->last_median = group_window(group_at(&list, count / 2));
	usage->heap_bytes = 0;
	group_list_free(&list);
	groups_free(&tables->parts[thread]);
	groups_expect_keys(&tables->parts[thread], key_count);
}

/* Lists of values are written out early, once they are long enough to outweigh the keys that go with each part. */
static size_t share_of(const struct group_tables *tables, size_t table_bytes)
{
	enum { LISTS_BYTES = 16 << 20, TIMES_THE_TABLE = 6 };
	if (!tables->ops.only_appends)
		return tables->share;
	return MIN(tables->share, MAX(LISTS_BYTES / tables->threads, TIMES_THE_TABLE * table_bytes));
}

/* The running figure is only an upper bound, so the states are asked before the table is given up. */
static bool is_over_share(const struct group_tables *tables, size_t thread, size_t table_bytes)
{
	struct usage *const usage = &tables->usages[thread];
	const struct groups *const groups = &tables->parts[thread];
	const size_t share = share_of(tables, table_bytes);
	if (table_bytes + usage->heap_bytes <= share)
		return false;
	usage->heap_bytes = 0;
	for (size_t i = 0; tables->ops.heap_bytes && i < groups->all.count; i++)
		usage->heap_bytes += heap_bytes_of(tables, groups->all.at[i]);
	/* With some room to spare, or they would be asked again and again. */
	return table_bytes + usage->heap_bytes > share / 8 * 7;
}

void group_tables_set_extra(struct group_tables *tables, size_t thread, size_t bytes)
{
	tables->usages[thread].extra_bytes = bytes;
}

bool group_tables_trim(struct group_tables *tables, size_t thread, const instant *windows, size_t count, size_t grown)
{
	struct usage *const usage = &tables->usages[thread];
	const struct groups *const groups = &tables->parts[thread];
	const size_t table_bytes = groups_bytes(groups) + usage->extra_bytes;
	usage->heap_bytes += grown;
	usage->rows_since_look += BATCH_ROWS;
	if (table_bytes + usage->heap_bytes < usage->cached_bytes || groups->all.count == 0)
		return false;
	bool is_due = is_over_share(tables, thread, table_bytes);
	/* A look takes time in proportion to the size of a state. */
	const size_t rows_between_looks = MAX(ROWS_BETWEEN_LOOKS, groups->state_size / 8);
	if (!is_due && windows && count > 0 && usage->rows_since_look >= rows_between_looks) {
		usage->rows_since_look = 0;
		is_due = has_moved_on(tables, groups, usual_windows(windows, count));
	}
	if (is_due && tables->ops.evict)
		evict(tables, thread);
	else if (is_due)
		write_out(tables, thread);
	return is_due;
}

static void write_out_job(void *tables, size_t index, size_t thread)
{
	(void)thread;
	write_out(tables, index);
}

bool group_tables_start_merge(struct group_tables *tables)
{
	if (spill_is_empty(tables->spill))
		return false;
	parallel_for(tables->threads, tables->threads, write_out_job, tables);
	for (size_t thread = 0; thread < tables->threads; thread++)
		groups_free(&tables->parts[thread]);
	tables->next = spill_next(tables->spill);
	return true;
}

struct group_list group_tables_order(struct group_tables *tables)
{
	return groups_order(tables->parts, tables->threads,
	                    (struct combiner){ tables->ops.combine, tables->ops.context }, tables->threads);
}

/* A record's tie says whether it is one more part of the group before. */
enum { STARTS_GROUP, JOINS_GROUP };

static bool is_of_group(const struct record *part, const struct record *group)
{
	return part && part->time == group->time && text_compare(part->key, group->key) == 0;
}

/* Reads the remaining parts of a group, which may be more than the memory holds, and returns them as one. */
static NEVER_INLINE struct record join_remaining_parts(struct group_tables *tables, const struct record *group)
{
	const struct state_ops ops = tables->ops;
	char *const state = allocate(1, ops.size + PADDING), *const part = allocate(1, ops.size + PADDING);
	struct decoder in = decoder_of(tables->next->payload);
	ops.load(ops.context, state, &in);
	for (tables->next = spill_next(tables->spill); is_of_group(tables->next, group);
	     tables->next = spill_next(tables->spill)) {
		in = decoder_of(tables->next->payload);
		ops.load(ops.context, memset(part, 0, ops.size), &in);
		ops.combine(ops.context, state, part);
	}
	const struct record joined = record_of(tables, 0, group->key, group->time, state);
	if (ops.release)
		ops.release(ops.context, state);
	free(state);
	free(part);
	return joined;
}

size_t group_tables_read(struct group_tables *tables, struct group_stretch *stretch)
{
	enum { GROUPS_MAX = 2048, BYTES_MAX = 256 << 10 };
	stretch->records.count = stretch->next_record = 0;
	arena_reset(&stretch->bytes);
	size_t groups = 0, bytes = 0;
	uint64_t shed_bytes = 0; /* which take as long to finish as the others, so threads should share them */
	struct record last = { .time = NO_TIME };
	while (tables->next) {
		const struct record *const next = tables->next;
		if (is_of_group(next, &last)) {
			last.tie = JOINS_GROUP;
		} else if (groups == GROUPS_MAX || bytes + shed_bytes > BYTES_MAX) {
			break;
		} else {
			last = (struct record){
				next->time, STARTS_GROUP, arena_copy_padded(&stretch->bytes, next->key), { 0 }
			};
			groups++;
		}
		if (UNLIKELY(bytes > 2 * BYTES_MAX)) {
			last.payload = arena_copy_padded(&stretch->bytes, join_remaining_parts(tables, &last).payload);
		} else {
			last.payload = arena_copy_padded(&stretch->bytes, next->payload);
			shed_bytes += next->tie;
			tables->next = spill_next(tables->spill);
		}
		bytes += last.key.len + last.payload.len;
		LIST_ADD(stretch->records, last);
	}
	return groups;
}

void group_tables_decode(const struct group_tables *tables, struct group_stretch *stretch, size_t count,
                         struct group_list *list)
{
	const struct state_ops ops = tables->ops;
	group_list_clear(list);
	char *const part = arena_alloc(&list->memory, ops.size), *state = NULL;
	for (; stretch->next_record < stretch->records.count; stretch->next_record++) {
		const struct record *const record = &stretch->records.at[stretch->next_record];
		struct decoder in = decoder_of(record->payload);
		if (record->tie == JOINS_GROUP) {
			ops.load(ops.context, memset(part, 0, ops.size), &in);
			ops.combine(ops.context, state, part);
		} else if (list->items.count < count) {
			state = group_list_add_borrowed(list, record->key, record->time, ops.size);
			ops.load(ops.context, state, &in);
		} else {
			break;
		}
	}
}

void group_tables_drain(struct group_tables *tables, group_taker *take, void *context)
{
	struct group_list groups = { 0 };
	struct group_stretch stretch = { 0 };
	if (!group_tables_start_merge(tables)) {
		groups = group_tables_order(tables);
		take(context, &groups);
	}
	while (tables->next) {
		group_tables_decode(tables, &stretch, group_tables_read(tables, &stretch), &groups);
		take(context, &groups);
	}
	group_stretch_release(&stretch);
	group_list_free(&groups);
	for (size_t thread = 0; thread < tables->threads; thread++)
		groups_free(&tables->parts[thread]);
}

void group_stretch_release(struct group_stretch *stretch)
{
	free(stretch->records.at);
	arena_free(&stretch->bytes);
}

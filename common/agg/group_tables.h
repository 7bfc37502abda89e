/* A table of groups for each worker, in bounded memory.
 *
 * A table is written out as a sorted run once the rows have moved on from most of its windows, which keeps it in the
 * cache, or once it has outgrown its share of the memory. A later row just starts its group again, and the merge at
 * the end joins the parts. */
#pragma once

#include "agg/groups.h"
#include "base/codec.h"
#include "run/spill.h"

/* What the tables need to know of a group's state. `context` is passed to each function. */
struct state_ops {
	size_t size;
	const void *context;
	void (*combine)(const void *context, char *into, char *from); /* releases `from` */
	void (*save)(const void *context, const char *state, struct buf *out);
	void (*load)(const void *context, char *zeroed_state, struct decoder *in); /* once for each `save` */
	void (*release)(const void *context, char *state);                         /* optional */
	size_t (*heap_bytes)(const void *context, const char *state);              /* optional */
	/* Optional, before `save`: moves the bulk of a large state to the spool, and returns its bytes there. */
	uint64_t (*shed)(const void *context, char *state);
	bool only_appends; /* large states gain nothing from staying in memory */

	/* For tables that are only a cache: takes each group in place of the merge, and the functions above are not
	 * used. */
	void (*evict)(const void *context, size_t thread, struct span key, const char *state);
};

struct group_tables *group_tables_new(struct state_ops ops, size_t threads, struct spool *spool, size_t memory);
void group_tables_free(struct group_tables *tables);

struct groups *group_tables_parts(struct group_tables *tables); /* one for each thread */

/* Call it after each batch, with the windows of its rows (or NULL) and the most by which their states' heap_bytes
 * grew. Returns whether it wrote the thread's table out, and left it empty. */
bool group_tables_trim(struct group_tables *tables, size_t thread, const instant *windows, size_t count, size_t grown);

/* Memory that the caller holds beside a thread's table, and frees when that is written out. It counts as the
 * table's. */
void group_tables_set_extra(struct group_tables *tables, size_t thread, size_t bytes);

void group_tables_evict_all(struct group_tables *tables);

/* Writes out a group, or a part of one, that is in no table. It is quickest if they come in order. */
void group_tables_write(struct group_tables *tables, size_t thread, struct span key, instant window, char *state);

/* Hands over all groups in order, some at a time, and leaves the tables empty. The states are the taker's to release.
 * More rows may follow only if no group was written out. */
typedef void group_taker(void *context, const struct group_list *groups);
void group_tables_drain(struct group_tables *tables, group_taker *take, void *context);

/* After the last batch. If this is false, all groups are still in the tables, for group_tables_order. */
bool group_tables_start_merge(struct group_tables *tables);
struct group_list group_tables_order(struct group_tables *tables);

/* Some groups of the merge, as they were written out. Empty when zeroed. */
struct group_stretch {
	LIST(struct record) records;
	size_t next_record;
	struct arena bytes;
};

/* Copies the next groups in order. Returns how many, which is 0 after the last. One thread at a time. */
size_t group_tables_read(struct group_tables *tables, struct group_stretch *stretch);

/* Replaces the list's groups by the next `count` of the stretch. Their keys last as long as the stretch's records,
 * and their states are the caller's to release. Threads may call it at once. */
void group_tables_decode(const struct group_tables *tables, struct group_stretch *stretch, size_t count,
                         struct group_list *list);
void group_stretch_release(struct group_stretch *stretch);

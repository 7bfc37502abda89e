#include "run/spill.h"

#include "base/arena.h"
#include "base/threads.h"
#include "run/sorted_run.h"

#include <stdlib.h>

/* Of the records that one thread holds for sorting. Beyond the most, the sort would lose more to cache misses than
 * the merge gains from longer runs. */
enum { HELD_BYTES_LEAST = 1 << 20, HELD_BYTES_MOST = 32 << 20 };

/* A record that is out of order. */
struct held {
	instant time;
	uint64_t tie;
	uint32_t key_len, payload_len;
	char bytes[]; /* the key, then the payload */
};

/* One thread's records. Those that are not before its last one go on with its run; the others are held, and later
 * start a new run. */
struct spill_part {
	struct run_writer writer;
	run_list runs;
	LIST(struct sort_item) held;
	struct arena memory;
	size_t held_bytes, held_limit;
	instant last_median;      /* of the records that were last sorted */
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct spill {
	struct spool *spool;
	size_t threads, memory;
	struct spill_part *parts;
	struct merger *merger;
};

static size_t held_bytes_max(const struct spill *spill)
{
	return MIN(spill->memory / spill->threads, HELD_BYTES_MOST);
}

struct spill *spill_new(struct spool *spool, size_t threads, size_t memory)
{
	struct spill *const spill = NEW(struct spill, 1);
	*spill = (struct spill){ spool, threads, memory, NEW(struct spill_part, threads), NULL };
	for (size_t i = 0; i < threads; i++) {
		spill->parts[i].writer.spool = spool;
		spill->parts[i].last_median = NO_TIME;
		spill->parts[i].held_limit = MIN(HELD_BYTES_LEAST, held_bytes_max(spill));
	}
	return spill;
}

static struct record record_of(const struct held *held)
{
	return (struct record){ held->time,
		                held->tie,
		                { held->bytes, held->key_len },
		                { held->bytes + held->key_len, held->payload_len } };
}

/* Two words for the time, then those of the key, which all get a bit more to say that the tie follows. */
static uint64_t held_word(const void *context, const void *item, size_t depth)
{
	enum { TIME_WORDS = 2, KEY_BYTES_IN_WORD = 7 };
	(void)context;
	const struct held *const held = item;
	if (depth < TIME_WORDS)
		return wide_order_word(held->time, 0, depth) | 1;
	depth -= TIME_WORDS;
	if (depth > 0 && depth * KEY_BYTES_IN_WORD >= held->key_len)
		return held->tie << 1;
	const uint64_t word = text_order_word((struct span){ held->bytes, held->key_len }, depth);
	return (word & ~(uint64_t)0xff) | (word & 0xf) << 1 | 1;
}

static void write_held(const struct spill *spill, struct spill_part *part)
{
	enum { AHEAD = 16 };
	const struct sort_item *const items = part->held.at;
	const size_t count = part->held.count;
	sort_items(part->held.at, count, held_word, NULL, 1);
	run_writer_end(&part->writer, &part->runs);
	for (size_t i = 0; i < count; i++) {
		prefetch(items[MIN(i + AHEAD, count - 1)].item);
		const struct record record = record_of(items[i].item);
		run_writer_add(&part->writer, &record);
	}
	/* Stragglers reach back only a little. Records that reach far back need longer runs, for a narrow merge. */
	if (((const struct held *)items[count / 4].item)->time <= part->last_median)
		part->held_limit = MIN(2 * part->held_limit, held_bytes_max(spill));
	part->last_median = ((const struct held *)items[count / 2].item)->time;
	part->held.count = part->held_bytes = 0;
	arena_reset(&part->memory);
}

static NEVER_INLINE void hold(const struct spill *spill, struct spill_part *part, const struct record *record)
{
	const size_t size = sizeof(struct held) + record->key.len + record->payload.len;
	struct held *const held = arena_alloc(&part->memory, size);
	*held = (struct held){ record->time, record->tie, (uint32_t)record->key.len, (uint32_t)record->payload.len };
	copy_padded(copy_padded(held->bytes, record->key), record->payload);
	LIST_ADD(part->held, (struct sort_item){ .item = held });
	part->held_bytes += size + 3 * sizeof(struct sort_item); /* the list may be half full, and the sort copies it */
	if (part->held_bytes >= part->held_limit)
		write_held(spill, part);
}

static bool follows(const struct run_writer *writer, const struct record *record)
{
	return !writer->has_records || record_compare(&writer->last, record) <= 0;
}

void spill_add(struct spill *spill, size_t thread, const struct record *record)
{
	struct spill_part *const part = &spill->parts[thread];
	if (follows(&part->writer, record))
		run_writer_add(&part->writer, record);
	else
		hold(spill, part, record);
}

void spill_add_sorted(struct spill *spill, size_t thread, const struct record *record)
{
	struct spill_part *const part = &spill->parts[thread];
	if (UNLIKELY(!follows(&part->writer, record)))
		run_writer_end(&part->writer, &part->runs);
	run_writer_add(&part->writer, record);
}

void spill_add_next(struct spill *spill, size_t thread, const struct record *record)
{
	run_writer_add(&spill->parts[thread].writer, record);
}

bool spill_is_empty(const struct spill *spill)
{
	for (size_t i = 0; i < spill->threads; i++)
		if (spill->parts[i].writer.has_records)
			return false;
	return !spill->merger;
}

static void end_part(struct spill_part *part)
{
	run_writer_end(&part->writer, &part->runs);
	run_writer_release(&part->writer);
	free(part->held.at);
	part->held.at = NULL;
	arena_free(&part->memory);
}

static void write_rest(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct spill *const spill = context;
	if (spill->parts[index].held.count > 0)
		write_held(spill, &spill->parts[index]);
	end_part(&spill->parts[index]);
}

/* What the merge holds of a run, on average. A long record makes a long page. */
static size_t open_run_bytes(const run_list *runs)
{
	size_t total = 0;
	for (size_t i = 0; i < runs->count; i++) {
		size_t longest = PAGE_BYTES;
		for (size_t page = 0; page < runs->at[i].pages.count; page++)
			longest = MAX(longest, runs->at[i].pages.at[page].len);
		total += longest;
	}
	return runs->count > 0 ? total / runs->count : PAGE_BYTES;
}

static NEVER_INLINE void start_merge(struct spill *spill)
{
	enum { LEAST_OPEN = 4, MOST_OPEN = 512 };
	parallel_for(spill->parts->held_bytes > HELD_BYTES_LEAST ? spill->threads : 1, spill->threads, write_rest,
	             spill);
	run_list runs = { 0 };
	for (struct spill_part *part = spill->parts; part < spill->parts + spill->threads; part++) {
		for (size_t i = 0; i < part->runs.count; i++)
			LIST_ADD(runs, part->runs.at[i]);
		part->runs.count = 0;
	}
	const size_t affordable = spill->memory / open_run_bytes(&runs);
	spill->merger = merger_new(spill->spool, runs, MAX(MIN(affordable, MOST_OPEN), LEAST_OPEN));
}

const struct record *spill_next(struct spill *spill)
{
	if (UNLIKELY(!spill->merger))
		start_merge(spill);
	return merger_next(spill->merger);
}

void spill_free(struct spill *spill)
{
	if (!spill)
		return;
	for (size_t i = 0; i < spill->threads; i++) {
		end_part(&spill->parts[i]);
		runs_drop(spill->spool, &spill->parts[i].runs);
	}
	merger_free(spill->merger);
	free(spill->parts);
	free(spill);
}

/* Readings in no order are sorted by time and walked, and their results are sorted back into the order of the rows. */
#include "post/series/parts.h"

#include "run/spill.h"

#include <stdlib.h>

/* Too many keys are divided into groups, which are walked one after the other: a group's number goes above the bits
 * of every time. */
enum { GROUP_COUNT = 1000, TIME_BITS = 70 };

struct transfer {
	const struct resorting *how;
	const void *items; /* parts, or pages of results */
	struct spill *spill;
	struct buf *buffers; /* one for each thread */
};

/* Returns a spill with what the job adds for each item. */
static struct spill *fill_spill(const struct resorting *how, const void *items, size_t count, parallel_job *job)
{
	struct transfer transfer = { how, items, spill_new(how->spool, how->threads, how->memory),
		                     NEW(struct buf, how->threads) };
	parallel_for(how->threads, count, job, &transfer);
	for (size_t thread = 0; thread < how->threads; thread++)
		buf_free(&transfer.buffers[thread]);
	free(transfer.buffers);
	return transfer.spill;
}

static void add_readings(void *context, size_t index, size_t thread)
{
	const struct transfer *const transfer = context;
	const struct part *const part = (const struct part *)transfer->items + index;
	const struct hash_seed seed = hash_seed();
	spool_take(transfer->how->spool, part->readings, &transfer->buffers[thread]);
	struct decoder in = decoder_of(buf_span(&transfer->buffers[thread]));
	instant time = 0;
	for (size_t row = 0; row < part->row_count; row++) {
		time += decode_wide(&in);
		struct record record = { time, part->first_row + row, EMPTY_SPAN, decode_text(&in) };
		if (transfer->how->is_crowded)
			record.time += (instant)(hash_text(&seed, payload_key(record.payload)) % GROUP_COUNT)
			               << TIME_BITS;
		spill_add(transfer->spill, thread, &record);
	}
}

static instant group_start(instant sorted_time)
{
	return (sorted_time + ((instant)1 << (TIME_BITS - 1))) >> TIME_BITS << TIME_BITS;
}

/* Returns pages of results, in the order of the walk. */
static page_list walk_sorted(const struct resorting *how, struct spill *sorted)
{
	page_list pages = { 0 };
	struct buf results = { 0 };
	struct arena payloads = { 0 };
	struct reading readings[WALK_STEP];
	instant group = NO_TIME;
	for (const struct record *record = spill_next(sorted); record;) {
		if (group_start(record->time) != group)
			walk_restart(how->walk);
		group = group_start(record->time);
		size_t count = 0;
		while (record && count < WALK_STEP && group_start(record->time) == group) {
			readings[count++] =
			        (struct reading){ record->time - group, arena_copy_padded(&payloads, record->payload),
				                  record->tie };
			record = spill_next(sorted);
		}
		walk_readings(how->walk, readings, count, &results);
		arena_reset(&payloads);
		if (!record || results.len > PAGE_NEARLY_FULL) {
			LIST_ADD(pages, spool_put(how->spool, buf_span(&results)));
			results.len = 0;
		}
	}
	walk_restart(how->walk);
	arena_free(&payloads);
	buf_free(&results);
	return pages;
}

void results_complete(struct walk *walk, struct spool *spool, const page_list *results)
{
	if (!walk_needs_completing(walk))
		return;
	struct buf page = { 0 }, completed = { 0 };
	for (size_t i = results->count; i-- > 0;) {
		spool_take(spool, results->at[i], &page);
		walk_complete(walk, buf_span(&page), &completed);
		results->at[i] = spool_put(spool, buf_span(&completed));
	}
	buf_free(&page);
	buf_free(&completed);
}

static void add_results(void *context, size_t index, size_t thread)
{
	const struct transfer *const transfer = context;
	spool_take(transfer->how->spool, ((const struct page *)transfer->items)[index], &transfer->buffers[thread]);
	for (struct decoder in = decoder_of(buf_span(&transfer->buffers[thread])); in.at < in.end;) {
		uint64_t row;
		const struct span bytes = results_next(transfer->how->spec, &in, &row);
		spill_add(transfer->spill, thread, &(struct record){ row, 0, EMPTY_SPAN, bytes });
	}
}

page_list results_by_sorting(const struct resorting *how, const part_list *parts)
{
	struct spill *const by_time = fill_spill(how, parts->at, parts->count, add_readings);
	page_list results = walk_sorted(how, by_time);
	spill_free(by_time);
	results_complete(how->walk, how->spool, &results);

	struct spill *const by_row = fill_spill(how, results.at, results.count, add_results);
	results.count = 0;
	struct buf page = { 0 };
	for (size_t i = 0; i < parts->count; i++) {
		page.len = 0;
		for (size_t row = 0; row < parts->at[i].row_count; row++)
			buf_add_padded(&page, spill_next(by_row)->payload);
		LIST_ADD(results, spool_put(how->spool, buf_span(&page)));
	}
	buf_free(&page);
	spill_free(by_row);
	return results;
}

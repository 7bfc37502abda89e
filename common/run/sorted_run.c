#include "run/sorted_run.h"

#include <stdlib.h>

void run_writer_put_page(struct run_writer *writer)
{
	if (writer->page.len == 0)
		return;
	writer->last_key.len = 0;
	buf_add(&writer->last_key, writer->last.key);
	writer->last.key = buf_span(&writer->last_key);
	LIST_ADD(writer->run.pages, spool_put(writer->spool, buf_span(&writer->page)));
	writer->page.len = 0;
}

void run_writer_end(struct run_writer *writer, run_list *runs)
{
	if (!writer->has_records)
		return;
	run_writer_put_page(writer);
	writer->run.last = writer->last.time;
	LIST_ADD(*runs, writer->run);
	writer->run = (struct sorted_run){ 0 };
	writer->has_records = false;
}

void run_writer_release(struct run_writer *writer)
{
	buf_free(&writer->page);
	buf_free(&writer->last_key);
}

static void drop_pages(struct spool *spool, struct sorted_run *run, size_t first)
{
	for (size_t i = first; i < run->pages.count; i++)
		spool_drop(spool, run->pages.at[i]);
	free(run->pages.at);
	*run = (struct sorted_run){ 0 };
}

void runs_drop(struct spool *spool, run_list *runs)
{
	for (size_t i = 0; i < runs->count; i++)
		drop_pages(spool, &runs->at[i], 0);
	free(runs->at);
	*runs = (run_list){ 0 };
}

/* A run that is being read. */
struct run_cursor {
	struct record record;
	struct decoder rest; /* of the page */
	struct buf page;
	struct sorted_run run;
	size_t next_page;
};

/* A run is opened only once the merge has reached its first time, so runs that follow each other cost no memory. */
struct merger {
	struct spool *spool;
	run_list waiting; /* by their first times */
	size_t next_waiting;
	LIST(struct run_cursor *) heap;
	bool has_given; /* the record on top */
};

static NEVER_INLINE bool turn_page(struct spool *spool, struct run_cursor *cursor)
{
	if (cursor->next_page == cursor->run.pages.count)
		return false;
	spool_take(spool, cursor->run.pages.at[cursor->next_page++], &cursor->page);
	cursor->rest = decoder_of(buf_span(&cursor->page));
	cursor->record = (struct record){ 0 };
	return true;
}

ALWAYS_INLINE bool read_record(struct spool *spool, struct run_cursor *cursor)
{
	if (UNLIKELY(cursor->rest.at == cursor->rest.end) && !turn_page(spool, cursor))
		return false;
	cursor->record.time += decode_wide(&cursor->rest);
	cursor->record.tie += (uint64_t)decode_int(&cursor->rest);
	cursor->record.key = decode_text(&cursor->rest);
	cursor->record.payload = decode_text(&cursor->rest);
	return true;
}

static void free_cursor(struct spool *spool, struct run_cursor *cursor)
{
	drop_pages(spool, &cursor->run, cursor->next_page);
	buf_free(&cursor->page);
	free(cursor);
}

ALWAYS_INLINE bool is_before(const struct run_cursor *a, const struct run_cursor *b)
{
	return record_compare(&a->record, &b->record) < 0;
}

/* Not base/heap.h, whose calls through a pointer would cost more than all else that is done for a record. */
ALWAYS_INLINE void sift_down(struct merger *merger, struct run_cursor *moving)
{
	struct run_cursor **const heap = merger->heap.at;
	const size_t count = merger->heap.count;
	size_t at = 0;
	for (size_t child = 1; child < count; child = 2 * at + 1) {
		child += child + 1 < count && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], moving))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moving;
}

static NEVER_INLINE void open_next_run(struct merger *merger)
{
	struct run_cursor *const cursor = NEW(struct run_cursor, 1);
	cursor->run = merger->waiting.at[merger->next_waiting];
	merger->waiting.at[merger->next_waiting++] = (struct sorted_run){ 0 };
	read_record(merger->spool, cursor);
	LIST_ADD(merger->heap, cursor);
	size_t at = merger->heap.count - 1;
	for (; at > 0 && is_before(cursor, merger->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		merger->heap.at[at] = merger->heap.at[(at - 1) / 2];
	merger->heap.at[at] = cursor;
}

static bool is_waiting_run_due(const struct merger *merger)
{
	if (merger->next_waiting == merger->waiting.count)
		return false;
	return merger->heap.count == 0 ||
	       merger->waiting.at[merger->next_waiting].first <= merger->heap.at[0]->record.time;
}

const struct record *merger_next(struct merger *merger)
{
	if (merger->has_given) {
		struct run_cursor *const top = merger->heap.at[0];
		if (LIKELY(read_record(merger->spool, top))) {
			sift_down(merger, top);
		} else {
			if (--merger->heap.count > 0)
				sift_down(merger, merger->heap.at[merger->heap.count]);
			free_cursor(merger->spool, top);
		}
	}
	while (UNLIKELY(is_waiting_run_due(merger)))
		open_next_run(merger);
	merger->has_given = merger->heap.count > 0;
	return merger->has_given ? &merger->heap.at[0]->record : NULL;
}

void merger_free(struct merger *merger)
{
	if (!merger)
		return;
	for (size_t i = 0; i < merger->heap.count; i++)
		free_cursor(merger->spool, merger->heap.at[i]);
	runs_drop(merger->spool, &merger->waiting);
	free(merger->heap.at);
	free(merger);
}

static int by_first_time(const void *a, const void *b)
{
	return COMPARE(((const struct sorted_run *)a)->first, ((const struct sorted_run *)b)->first);
}

static int by_time(const void *a, const void *b)
{
	return COMPARE(*(const instant *)a, *(const instant *)b);
}

/* The most runs that span one time. They must be in the order of their first times. */
static size_t deepest_overlap(const run_list *runs)
{
	instant *const lasts = NEW(instant, runs->count);
	for (size_t i = 0; i < runs->count; i++)
		lasts[i] = runs->at[i].last;
	qsort(lasts, runs->count, sizeof *lasts, by_time);
	size_t deepest = 0, ended = 0;
	for (size_t i = 0; i < runs->count; i++) {
		while (lasts[ended] < runs->at[i].first)
			ended++;
		deepest = MAX(deepest, i + 1 - ended);
	}
	free(lasts);
	return deepest;
}

static struct merger *merger_of(struct spool *spool, run_list sorted)
{
	struct merger *const merger = NEW(struct merger, 1);
	*merger = (struct merger){ .spool = spool, .waiting = sorted };
	return merger;
}

/* Makes one run of each `width` neighbours, until `excess` runs fewer are left. The order of the list stays. */
static run_list merge_neighbours(struct spool *spool, run_list runs, size_t width, size_t excess)
{
	run_list merged = { 0 };
	struct run_writer writer = { .spool = spool };
	size_t next = 0;
	while (excess > 0 && next + 1 < runs.count) {
		run_list part = { 0 };
		while (part.count < MIN(width, excess + 1) && next < runs.count)
			LIST_ADD(part, runs.at[next++]);
		excess -= part.count - 1;
		struct merger *const merger = merger_of(spool, part);
		for (const struct record *record = merger_next(merger); record; record = merger_next(merger))
			run_writer_add(&writer, record);
		merger_free(merger);
		run_writer_end(&writer, &merged);
	}
	while (next < runs.count)
		LIST_ADD(merged, runs.at[next++]);
	run_writer_release(&writer);
	free(runs.at);
	return merged;
}

struct merger *merger_new(struct spool *spool, run_list runs, size_t most_open)
{
	if (runs.count > 1)
		qsort(runs.at, runs.count, sizeof *runs.at, by_first_time);
	while (runs.count > most_open && deepest_overlap(&runs) > most_open)
		runs = merge_neighbours(spool, runs, most_open, runs.count - most_open);
	return merger_of(spool, runs);
}

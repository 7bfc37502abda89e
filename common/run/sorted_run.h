/* Private: records in order, in pages of a spool; and the merge of such runs. */
#pragma once

#include "base/codec.h"
#include "run/spill.h"

/* A page holds whole records. Each has its time and tie as steps from the record before, then its key and payload. */
struct sorted_run {
	LIST(struct page) pages;
	instant first, last; /* times */
};

typedef LIST(struct sorted_run) run_list;

/* Empty when zeroed, but for the spool. */
struct run_writer {
	struct spool *spool;
	struct sorted_run run;
	struct buf page;
	bool has_records;
	struct record last;  /* without its payload */
	struct buf last_key; /* holds that key once its page is gone */
};

void run_writer_put_page(struct run_writer *writer);

/* The record must not be before the last one. */
ALWAYS_INLINE void run_writer_add(struct run_writer *writer, const struct record *record)
{
	const size_t most = 4 * VARINT_MAX + record->key.len + record->payload.len;
	if (UNLIKELY(writer->page.len + most > PAGE_BYTES))
		run_writer_put_page(writer);
	if (UNLIKELY(!writer->has_records))
		writer->run.first = record->time;
	const bool starts_page = writer->page.len == 0;
	char *to = buf_reserve(&writer->page, most);
	to = put_wide(to, starts_page ? record->time : record->time - writer->last.time);
	to = put_int(to, (int64_t)(starts_page ? record->tie : record->tie - writer->last.tie));
	to = put_uint(to, record->key.len);
	writer->last = (struct record){ record->time, record->tie, { to, record->key.len }, { 0 } };
	writer->has_records = true;
	to = put_uint(copy_padded(to, record->key), record->payload.len);
	buf_commit(&writer->page, copy_padded(to, record->payload));
}

void run_writer_end(struct run_writer *writer, run_list *runs); /* adds its run, if any; the writer can start another */
void run_writer_release(struct run_writer *writer);

/* Takes over the runs. No more than `most_open` pages are in memory at once; to keep to that it may first merge some
 * runs into longer ones. */
struct merger *merger_new(struct spool *spool, run_list runs, size_t most_open);
const struct record *merger_next(struct merger *merger); /* valid until the next call; NULL after the last */
void merger_free(struct merger *merger);                 /* takes NULL too */

void runs_drop(struct spool *spool, run_list *runs); /* frees them unread */

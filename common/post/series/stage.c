/* Workers encode their rows at once, and walk them in turn, in the hope that each key's come in the order of time.
 * Only where that fails are the readings sorted. At the end the rows are read back beside their results. */
#include "post/series/parts.h"

#include "run/emit.h"

#include <stdlib.h>

enum { PART_ROWS_LEAST = 2048, PART_PAGES_ENOUGH = 4 };

/* Of what is held in memory however much is allowed: more would gain little, since the spool is in the page cache. */
enum { WALK_BYTES_MOST = 16 << 20, SORT_BYTES_MOST = 16 << 20 };

/* Encoded rows that are not yet in a part. */
struct pending {
	size_t count;
	page_list pages;
	struct buf rows; /* after those pages */
	struct buf readings;
	instant last_time;
};

struct series_local {
	struct pending stretch; /* its first reading has no step in time */
	instant first_time;

	/* The part that it reads back. */
	size_t part;
	LIST(struct buf) pages;
	size_t next_page;
	struct buf results;
	struct decoder rows_left, results_left;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct series_stage {
	struct stage stage;
	struct series_spec spec;
	struct spool *spool;
	size_t threads, memory;
	struct series_local *locals;
	bool needs_time;

	/* The rest is used in turn. */
	struct walk *walk;
	bool is_disordered, is_crowded; /* either makes the results void */
	struct pending open;            /* its pages are those of every part too */
	struct buf open_results;
	part_list parts;
	page_list results; /* one for each part */
	size_t next_part;
};

/* Makes a page of the first `len` bytes of the rows. */
static void put_page(struct spool *spool, struct pending *pending, size_t len)
{
	if (len == 0)
		return;
	LIST_ADD(pending->pages, spool_put(spool, (struct span){ pending->rows.ptr, len }));
	pending->rows.len -= len;
	memmove(pending->rows.ptr, pending->rows.ptr + len, pending->rows.len);
}

/* A row always has a byte, so that a page is never empty. */
static void hold_rows(const struct series_stage *own, const struct batch *batch, struct pending *stretch)
{
	const struct series_spec *const spec = &own->spec;
	struct buf *const out = &stretch->rows;
	for (size_t row = 0; row < batch->count; row++) {
		const size_t start = out->len;
		encode_padded_text(out, spec->row_width > 0 ? batch->rows[row] : EMPTY_SPAN);
		for (size_t i = 0; i < spec->kept.count; i++) {
			const enum storage storage = spec->schema->columns.at[spec->kept.at[i]].storage;
			encode_datum(out, datum_get(batch, spec->kept.at[i], row, storage), storage);
		}
		if (spec->keeps_times)
			encode_wide(out, batch->times[row]);
		if (UNLIKELY(out->len > PAGE_BYTES))
			put_page(own->spool, stretch, start);
	}
}

static const struct span *joined_keys(const struct series_spec *spec, struct batch *batch)
{
	const struct span **const parts = arena_alloc(&batch->scratch, spec->key_count * sizeof *parts);
	for (size_t i = 0; i < spec->key_count; i++)
		parts[i] = batch->cells[spec->keys[i]];
	return batch_join(batch, parts, spec->key_count, '\t');
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct series_stage *const own = (struct series_stage *)stage;
	struct series_local *const local = &own->locals[batch->worker->index];
	struct pending *const stretch = &local->stretch;
	batch_remove_dropped(batch);
	const struct span *const keys = joined_keys(&own->spec, batch);
	hold_rows(own, batch, stretch);
	for (size_t row = 0; row < batch->count; row++) {
		const instant time = own->needs_time ? batch->times[row] : 0;
		if (stretch->count++ > 0)
			encode_wide(&stretch->readings, time - stretch->last_time);
		else
			local->first_time = time;
		stretch->last_time = time;
		payload_encode(&own->spec, batch, row, span_trim(keys[row]), &stretch->readings);
	}
}

static bool must_sort(const struct series_stage *own)
{
	return own->is_disordered || own->is_crowded;
}

static void walk_in_input_order(struct series_stage *own, struct span encoded, instant time)
{
	struct decoder in = decoder_of(encoded);
	while (in.at < in.end && !own->is_crowded) {
		struct reading readings[WALK_STEP];
		size_t count = 0;
		for (; count < WALK_STEP && in.at < in.end; count++) {
			time += decode_wide(&in);
			readings[count] = (struct reading){ time, decode_text(&in), 0 };
		}
		own->is_disordered = !walk_readings(own->walk, readings, count, &own->open_results);
		own->is_crowded = walk_is_crowded(own->walk);
	}
}

static struct part open_part(const struct series_stage *own)
{
	struct part part = { .row_count = own->open.count };
	if (own->parts.count > 0) {
		const struct part *const last = &own->parts.at[own->parts.count - 1];
		part.first_row = last->first_row + last->row_count;
		part.first_page = last->first_page + last->page_count;
	}
	part.page_count = own->open.pages.count - part.first_page;
	return part;
}

static void close_part(struct series_stage *own)
{
	struct pending *const open = &own->open;
	put_page(own->spool, open, open->rows.len);
	struct part part = open_part(own);
	part.readings = spool_put(own->spool, buf_span(&open->readings));
	LIST_ADD(own->parts, part);
	if (!must_sort(own))
		LIST_ADD(own->results, spool_put(own->spool, buf_span(&own->open_results)));
	open->count = open->readings.len = own->open_results.len = 0;
	open->last_time = 0;
}

/* Short stretches, as from a slow pipe, share a part and its pages. */
static void flush(struct stage *stage, struct worker *worker)
{
	struct series_stage *const own = (struct series_stage *)stage;
	struct series_local *const local = &own->locals[worker->index];
	struct pending *const stretch = &local->stretch, *const open = &own->open;
	if (stretch->count == 0)
		return;
	if (stretch->pages.count > 0 || open->rows.len + stretch->rows.len > PAGE_BYTES)
		put_page(own->spool, open, open->rows.len);
	for (size_t i = 0; i < stretch->pages.count; i++)
		LIST_ADD(open->pages, stretch->pages.at[i]);
	buf_add(&open->rows, buf_span(&stretch->rows));

	const size_t start = open->readings.len;
	encode_wide(&open->readings, local->first_time - open->last_time);
	buf_add(&open->readings, buf_span(&stretch->readings));
	walk_in_input_order(own, span_after(buf_span(&open->readings), start), open->last_time);
	open->last_time = stretch->last_time;
	open->count += stretch->count;
	stretch->count = stretch->pages.count = stretch->rows.len = stretch->readings.len = 0;
	if (open->count >= PART_ROWS_LEAST || open_part(own).page_count >= PART_PAGES_ENOUGH)
		close_part(own);
}

static void complete_results(struct series_stage *own, size_t threads)
{
	walk_restart(own->walk);
	if (!must_sort(own)) {
		for (size_t i = 0; i < own->parts.count; i++)
			spool_drop(own->spool, own->parts.at[i].readings);
		results_complete(own->walk, own->spool, &own->results);
		return;
	}
	for (size_t i = 0; i < own->results.count; i++)
		spool_drop(own->spool, own->results.at[i]);
	free(own->results.at);
	const struct resorting how = { &own->spec, own->walk, own->is_crowded,
		                       own->spool, threads,   MIN(own->memory / 2, SORT_BYTES_MOST) };
	own->results = results_by_sorting(&how, &own->parts);
}

static size_t claim_part(void *context, size_t thread)
{
	struct series_stage *const own = context;
	if (own->next_part == own->parts.count)
		return 0;
	own->locals[thread].part = own->next_part;
	return own->parts.at[own->next_part++].row_count;
}

static void load_part(const struct series_stage *own, struct series_local *local)
{
	const struct part *const part = &own->parts.at[local->part];
	while (local->pages.count < part->page_count)
		LIST_ADD(local->pages, (struct buf){ 0 });
	for (size_t i = 0; i < part->page_count; i++)
		spool_take(own->spool, own->open.pages.at[part->first_page + i], &local->pages.at[i]);
	spool_take(own->spool, own->results.at[local->part], &local->results);
	local->next_page = 0;
	local->results_left = decoder_of(buf_span(&local->results));
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct series_stage *const own = context;
	const struct series_spec *const spec = &own->spec;
	struct series_local *const local = &own->locals[batch->worker->index];
	if (first == 0)
		load_part(own, local);
	struct span *const rows = BATCH_VECTOR(batch, struct span);
	batch->rows = spec->row_width > 0 ? rows : NULL;
	batch->row_width = spec->row_width;
	batch->times = spec->keeps_times ? BATCH_VECTOR(batch, instant) : NULL;
	struct decoder in = local->rows_left;
	for (size_t row = 0; row < batch->count; row++) {
		if (UNLIKELY(in.at == in.end))
			in = decoder_of(buf_span(&local->pages.at[local->next_page++]));
		rows[row] = decode_text(&in);
		for (size_t i = 0; i < spec->kept.count; i++) {
			const enum storage storage = spec->schema->columns.at[spec->kept.at[i]].storage;
			datum_put(batch, spec->kept.at[i], row, storage, decode_datum(&in, storage, &batch->scratch));
		}
		if (batch->times)
			batch->times[row] = decode_wide(&in);
	}
	local->rows_left = in;
	results_decode(spec, &local->results_left, batch);
}

/* Where a late type had its first value means nothing among the stretches that are to come. */
static void fix_late_types(const struct schema *schema)
{
	for (size_t column = 0; column < schema->columns.count; column++) {
		struct typing *const typing = schema->columns.at[column].typing;
		typing->late &= typing->type == TYPE_UNKNOWN;
	}
}

static void finish(struct stage *stage)
{
	struct series_stage *const own = (struct series_stage *)stage;
	if (own->open.count > 0)
		close_part(own);
	const size_t threads = own->parts.count > 1 ? own->threads : 1;
	complete_results(own, threads);
	walk_free(own->walk);
	own->walk = NULL;
	fix_late_types(own->spec.schema);

	stage_open(stage->next);
	struct emitter *const emitter = emitter_new(stage, own->spec.schema, threads);
	emit_claimed(emitter, claim_part, make_batch, own);
	stage_finish(stage->next);
	emitter_free(emitter);
}

static void pending_release(struct pending *pending)
{
	free(pending->pages.at);
	buf_free(&pending->rows);
	buf_free(&pending->readings);
}

static void release(struct stage *stage)
{
	struct series_stage *const own = (struct series_stage *)stage;
	for (struct series_local *local = own->locals; local < own->locals + own->threads; local++) {
		pending_release(&local->stretch);
		for (size_t i = 0; i < local->pages.count; i++)
			buf_free(&local->pages.at[i]);
		free(local->pages.at);
		buf_free(&local->results);
	}
	free(own->locals);
	walk_free(own->walk);
	pending_release(&own->open);
	buf_free(&own->open_results);
	free(own->parts.at);
	free(own->results.at);
	free(own->spec.calls.at);
	free(own->spec.kept.at);
}

struct stage *series_stage_new(struct series_spec spec, struct run *run)
{
	static const struct stage_ops ops = {
		.holds_rows = true, .push = push, .flush = flush, .finish = finish, .release = release
	};
	struct series_stage *const stage = STAGE_NEW(struct series_stage, &ops);
	stage->spec = spec;
	stage->spool = run_spool(run);
	stage->threads = run_threads(run);
	stage->memory = run_memory(run);
	stage->locals = NEW(struct series_local, stage->threads);
	for (size_t i = 0; i < spec.calls.count; i++)
		stage->needs_time |= spec.calls.at[i].kind != SERIES_KEY_SUM;
	stage->spec.refuses_equal_times &= stage->needs_time;
	stage->walk = walk_new(&stage->spec, stage->spool, MIN(stage->memory / 4, WALK_BYTES_MOST));
	return &stage->stage;
}

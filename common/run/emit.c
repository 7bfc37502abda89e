#include "run/emit.h"

#include "base/fail.h"

#include <stdlib.h>

enum { SLICE_ROWS = 2048, BATCH_ROWS_MAX = 128 };

struct emitter {
	const struct stage *from;
	const struct schema *schema;
	size_t threads;
	struct emitter_local {
		struct worker worker;
		struct batch *batch;
	} * locals;
	struct turnstile order;
	size_t next_ticket;
	pthread_mutex_t generating;

	/* Of the call at hand. */
	row_claimer *claim;
	batch_maker *make;
	batch_generator *generate;
	void *context;
	size_t count, slice_rows;
};

struct emitter *emitter_new(const struct stage *from, const struct schema *schema, size_t threads)
{
	struct emitter *const emitter = NEW(struct emitter, 1);
	*emitter = (struct emitter){ .from = from,
		                     .schema = schema,
		                     .threads = threads,
		                     .locals = NEW(struct emitter_local, threads),
		                     .order = TURNSTILE_INIT,
		                     .generating = PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < threads; i++)
		emitter->locals[i].worker =
		        (struct worker){ .index = i, .order = &emitter->order, .stops_at_bad = true };
	return emitter;
}

void emitter_free(struct emitter *emitter)
{
	if (!emitter)
		return;
	for (size_t i = 0; i < emitter->threads; i++) {
		worker_release(&emitter->locals[i].worker);
		batch_free(emitter->locals[i].batch);
	}
	free(emitter->locals);
	free(emitter);
}

static struct batch *empty_batch(struct emitter *emitter, size_t thread, size_t most_rows)
{
	struct emitter_local *const local = &emitter->locals[thread];
	const size_t columns = emitter->schema->columns.count;
	if (!local->batch)
		local->batch = batch_new(columns, MIN(batch_capacity(columns), most_rows), &local->worker);
	batch_clear(local->batch);
	return local->batch;
}

static void end_stretch(struct emitter *emitter, struct worker *worker)
{
	worker_await_turn(worker);
	if (worker->bad.count > 0) {
		/* Each bad row shortens its batch, so the last one found is the first. */
		const struct bad_row *const bad = &worker->bad.at[worker->bad.count - 1];
		fail(EXIT_DATA, "in the results, %s: \"%s\" %s", show(bad->column).text, show(bad->text).text,
		     bad->problem);
	}
	stage_flush(emitter->from->next, worker);
	turnstile_leave(&emitter->order);
}

static void emit_stretch(struct emitter *emitter, size_t thread, size_t first, size_t end)
{
	struct worker *const worker = &emitter->locals[thread].worker;
	while (first < end && !worker->stopped) {
		struct batch *const batch = empty_batch(emitter, thread, BATCH_ROWS_MAX);
		batch->count = MIN(end - first, batch->capacity);
		batch->position = first;
		first += batch->count;
		emitter->make(emitter->context, batch, batch->position);
		stage_push(emitter->from->next, batch);
	}
	end_stretch(emitter, worker);
}

static void emit_slice(void *context, size_t index, size_t thread)
{
	struct emitter *const emitter = context;
	emitter->locals[thread].worker.ticket = emitter->next_ticket + index;
	emit_stretch(emitter, thread, index * emitter->slice_rows,
	             MIN((index + 1) * emitter->slice_rows, emitter->count));
}

void emit_rows(struct emitter *emitter, size_t count, bool is_heavy, batch_maker *make, void *context)
{
	const size_t threads = count > SLICE_ROWS || is_heavy ? emitter->threads : 1;
	emitter->make = make;
	emitter->context = context;
	emitter->count = count;
	emitter->slice_rows = threads > 1 ? MIN(count / threads / 8 + 1, SLICE_ROWS) : SLICE_ROWS;
	const size_t slices = (count + emitter->slice_rows - 1) / emitter->slice_rows;
	parallel_for(threads, slices, emit_slice, emitter);
	emitter->next_ticket += slices;
}

/* False after the last rows. */
static bool claim_and_emit(struct emitter *emitter, size_t thread)
{
	pthread_mutex_lock(&emitter->generating);
	const size_t count = emitter->claim(emitter->context, thread);
	emitter->locals[thread].worker.ticket = emitter->next_ticket;
	emitter->next_ticket += count > 0;
	pthread_mutex_unlock(&emitter->generating);
	if (count > 0)
		emit_stretch(emitter, thread, 0, count);
	return count > 0;
}

static void claim_until_done(void *context, size_t index, size_t thread)
{
	(void)index;
	while (claim_and_emit(context, thread))
		continue;
}

void emit_claimed(struct emitter *emitter, row_claimer *claim, batch_maker *make, void *context)
{
	emitter->claim = claim;
	emitter->make = make;
	emitter->context = context;
	/* A small result starts no thread. */
	enum { TURNS_ALONE = 2 };
	for (size_t turn = 0; turn < TURNS_ALONE; turn++)
		if (!claim_and_emit(emitter, 0))
			return;
	parallel_for(emitter->threads, emitter->threads, claim_until_done, emitter);
}

static void generate_until_done(void *context, size_t index, size_t thread)
{
	(void)index;
	struct emitter *const emitter = context;
	for (;;) {
		struct batch *const batch = empty_batch(emitter, thread, BATCH_ROWS);
		pthread_mutex_lock(&emitter->generating);
		emitter->generate(emitter->context, batch);
		batch->worker->ticket = emitter->next_ticket;
		emitter->next_ticket += batch->count > 0;
		pthread_mutex_unlock(&emitter->generating);
		if (batch->count == 0)
			return;
		stage_push(emitter->from->next, batch);
		end_stretch(emitter, batch->worker);
	}
}

void emit_generated(struct emitter *emitter, size_t about, batch_generator *generate, void *context)
{
	const size_t threads = about > SLICE_ROWS ? emitter->threads : 1;
	emitter->generate = generate;
	emitter->context = context;
	parallel_for(threads, threads, generate_until_done, emitter);
}

struct span *emit_start_rows(struct batch *batch, const struct sort_item *items, size_t row_width)
{
	for (size_t row = 0; row < batch->count; row++) {
		prefetch(items[row].item);
		prefetch((const char *)items[row].item + CACHE_LINE);
	}
	batch->row_width = row_width;
	batch->rows = batch->lines;
	return batch->rows;
}

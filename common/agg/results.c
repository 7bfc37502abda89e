#include "agg/results.h"

#include "run/emit.h"
#include "table/datum.h"

#include <stdlib.h>

struct results {
	const struct plan *plan;
	const struct stage *engine;
	struct emitter *emitter;
	size_t threads;
	const struct bucket_labels *labels;
	const struct group_list *groups; /* that are being emitted */
	size_t built_bytes;
};

struct results *results_new(const struct plan *plan, const struct stage *engine, size_t threads)
{
	struct results *const results = NEW(struct results, 1);
	*results = (struct results){ plan, engine, emitter_new(engine, plan->output, threads), .threads = threads };
	return results;
}

void results_free(struct results *results)
{
	emitter_free(results->emitter);
	free(results);
}

void results_open(struct results *results, int decimals, const struct bucket_labels *labels)
{
	if (results->plan->output->is_frozen)
		return;
	results->labels = labels;
	results->plan->output->time_style.decimals = decimals;
	plan_freeze_output(results->plan);
	stage_open(results->engine->next);
}

static void put_keys(const struct plan *plan, const struct span *keys, const struct sort_item *items,
                     struct batch *batch)
{
	const size_t key_count = plan->keys.count - plan->keeps_resolution;
	for (size_t row = 0; row < batch->count; row++) {
		struct span key = keys[((const struct group *)items[row].item)->key];
		prefetch(key.ptr);
		if (plan->keeps_resolution)
			batch_cells(batch, key_count + 1)[row] = span_cut_last(&key, '\t');
		if (key_count == 1)
			batch_cells(batch, 0)[row] = key;
		else
			batch_split_cells(batch, row, key, key_count);
	}
}

static void put_windows(const struct plan *plan, const struct bucket_labels *labels, const struct sort_item *items,
                        struct batch *batch)
{
	const size_t column = plan->keys.count - plan->keeps_resolution;
	instant *const starts = batch_instants(batch, column);
	for (size_t row = 0; row < batch->count; row++)
		starts[row] = group_window(items[row].item);
	if (plan->has_window_ends) {
		instant *const ends = batch_instants(batch, column + 1);
		for (size_t row = 0; row < batch->count; row++)
			ends[row] = *window_end_in(((struct group *)items[row].item)->state);
	}
	if (!labels)
		return;
	struct span *const cells = batch_cells(batch, column);
	for (size_t row = 0; row < batch->count; row++) {
		const bool is_same = row > 0 && starts[row] == starts[row - 1];
		cells[row] = is_same ? cells[row - 1] : bucket_labels_text(labels, starts[row]);
	}
}

static void put_result(const struct plan *plan, const struct result *result, const struct sort_item *items,
                       struct batch *batch, size_t from, size_t to)
{
	const enum storage storage = result_column(plan, result)->storage;
	const struct finish_context context = { result_slot(result), result->fraction, &batch->scratch };
	for (size_t row = from; row < to; row++) {
		char *const state = ((struct group *)items[row].item)->state + context.slot->offset;
		const struct value value = result->function->finish(state, &context);
		union datum datum = { .number = value.number };
		if (storage == AS_CELLS)
			datum.cell = value.text.ptr ? arena_copy_padded(&batch->scratch, value.text) : EMPTY_SPAN;
		else if (storage == AS_TIMES)
			datum.time = value.time == NO_TIME ? NO_TIME : value.time + plan->ending;
		else if (UNLIKELY(value.text.ptr))
			datum.number = datum_number((union datum){ .cell = value.text }, AS_CELLS, &batch->scratch);
		else if (UNLIKELY(value.number.kind == NUMBER_BIG))
			datum.number = number_copy(value.number, &batch->scratch);
		datum_put(batch, result->column, row, storage, datum);
	}
}

static void finish_states(const struct plan *plan, const struct sort_item *items, struct batch *batch, size_t from,
                          size_t to)
{
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		if (result->function)
			put_result(plan, result, items, batch, from, to);
		for (size_t row = from; result->constant.ptr && row < to; row++)
			batch_cells(batch, result->column)[row] = result->constant;
	}
	for (size_t row = from; row < to; row++)
		plan_release(plan, ((struct group *)items[row].item)->state);
}

static void finish_groups(const struct plan *plan, const struct group_list *groups, size_t first,
                          const struct bucket_labels *labels, struct batch *batch)
{
	const struct sort_item *const items = groups->items.at + first;
	for (size_t row = 0; row < batch->count; row++)
		prefetch_group(items[row].item, plan->state_size);
	put_keys(plan, groups->keys.at, items, batch);
	if (plan->has_windows)
		put_windows(plan, labels, items, batch);
	/* A group that reads its values back from the spool is released before the next does so. */
	size_t from = 0;
	for (size_t row = 0; plan->states_shed && row < batch->count; row++) {
		if (plan_shed_bytes(plan, ((struct group *)items[row].item)->state) > 0) {
			finish_states(plan, items, batch, from, row + 1);
			from = row + 1;
		}
	}
	finish_states(plan, items, batch, from, batch->count);
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct results *const results = context;
	finish_groups(results->plan, results->groups, first, results->labels, batch);
}

void results_emit(struct results *results, const struct group_list *groups, size_t count)
{
	enum { FEW_GROUPS = 2048, BYTES_WORTH_THREADS = 1 << 19 };
	uint64_t bytes = 0;
	for (size_t i = 0; count <= FEW_GROUPS && i < count; i++) {
		const char *const states = group_at(groups, i)->state;
		bytes += plan_heap_bytes(results->plan, states) + plan_shed_bytes(results->plan, states);
	}
	results->groups = groups;
	emit_rows(results->emitter, count, bytes > BYTES_WORTH_THREADS, make_batch, results);
}

struct merging {
	const struct plan *plan;
	struct group_tables *tables;
	struct spill *labels;
	const struct record *next_label;
	struct merging_local {
		struct group_stretch stretch;
		struct bucket_labels labels; /* of its windows */
		struct group_list groups;    /* of one batch */
	} * locals;
};

static size_t claim_merged(void *context, size_t thread)
{
	struct merging *const merging = context;
	struct merging_local *const local = &merging->locals[thread];
	const size_t count = group_tables_read(merging->tables, &local->stretch);
	if (!merging->labels)
		return count;
	bucket_labels_free(&local->labels);
	const struct record *const records = local->stretch.records.at;
	for (size_t i = 0; i < local->stretch.records.count; i++)
		if (i == 0 || records[i].time != records[i - 1].time)
			bucket_labels_read(&local->labels, records[i].time, merging->labels, &merging->next_label);
	return count;
}

static void make_merged_batch(void *context, struct batch *batch, size_t first)
{
	(void)first;
	const struct merging *const merging = context;
	struct merging_local *const local = &merging->locals[batch->worker->index];
	group_tables_decode(merging->tables, &local->stretch, batch->count, &local->groups);
	finish_groups(merging->plan, &local->groups, 0, merging->labels ? &local->labels : NULL, batch);
}

void results_emit_merged(struct results *results, struct group_tables *tables, struct spill *labels)
{
	struct merging merging = { results->plan, tables, labels, labels ? spill_next(labels) : NULL,
		                   NEW(struct merging_local, results->threads) };
	emit_claimed(results->emitter, claim_merged, make_merged_batch, &merging);
	for (size_t thread = 0; thread < results->threads; thread++) {
		group_stretch_release(&merging.locals[thread].stretch);
		bucket_labels_free(&merging.locals[thread].labels);
		group_list_free(&merging.locals[thread].groups);
	}
	free(merging.locals);
}

struct claiming {
	const struct plan *plan;
	group_claimer *claim;
	void *context;
	const struct group_list **lists; /* of each thread */
};

static size_t claim_list(void *context, size_t thread)
{
	const struct claiming *const claiming = context;
	claiming->lists[thread] = claiming->claim(claiming->context, thread);
	return claiming->lists[thread] ? claiming->lists[thread]->items.count : 0;
}

static void make_claimed_batch(void *context, struct batch *batch, size_t first)
{
	const struct claiming *const claiming = context;
	finish_groups(claiming->plan, claiming->lists[batch->worker->index], first, NULL, batch);
}

void results_emit_claimed(struct results *results, group_claimer *claim, void *context)
{
	struct claiming claiming = { results->plan, claim, context, NEW(const struct group_list *, results->threads) };
	emit_claimed(results->emitter, claim_list, make_claimed_batch, &claiming);
	free(claiming.lists);
}

void results_emit_built(struct results *results, struct group_list *built, bool at_end)
{
	enum { GROUPS_MAX = 1 << 15, BYTES_MAX = 4 << 20 };
	const size_t count = built->items.count;
	if (!at_end && results->plan->states_have_heap)
		results->built_bytes += plan_heap_bytes(results->plan, group_at(built, count - 1)->state);
	if (!at_end && count < GROUPS_MAX && (results->built_bytes < BYTES_MAX || count < results->threads))
		return;
	results_emit(results, built, count);
	group_list_clear(built);
	results->built_bytes = 0;
}

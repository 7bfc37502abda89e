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
	size_t built_weight;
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

static void put_keys(const struct results *results, const struct sort_item *items, struct batch *batch)
{
	const struct plan *const plan = results->plan;
	const struct span *const keys = results->groups->keys.at;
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

static void put_windows(const struct results *results, const struct sort_item *items, struct batch *batch)
{
	const struct plan *const plan = results->plan;
	const size_t column = plan->keys.count - plan->keeps_resolution;
	instant *const starts = batch_instants(batch, column);
	for (size_t row = 0; row < batch->count; row++)
		starts[row] = group_window(items[row].item);
	if (plan->spec->snapshot) {
		instant *const ends = batch_instants(batch, column + 1);
		for (size_t row = 0; row < batch->count; row++)
			ends[row] = *window_end_in(((struct group *)items[row].item)->state);
	}
	if (!results->labels)
		return;
	struct span *const labels = batch_cells(batch, column);
	for (size_t row = 0; row < batch->count; row++) {
		const bool is_same = row > 0 && starts[row] == starts[row - 1];
		labels[row] = is_same ? labels[row - 1] : bucket_labels_text(results->labels, starts[row]);
	}
}

static void put_result(const struct plan *plan, const struct result *result, const struct sort_item *items,
                       struct batch *batch)
{
	const enum storage storage = result_column(plan, result)->storage;
	const struct finish_context context = { result_slot(result), result->fraction, &batch->scratch };
	for (size_t row = 0; row < batch->count; row++) {
		char *const state = ((struct group *)items[row].item)->state + context.slot->offset;
		const struct value value = result->function->finish(state, &context);
		union datum datum = { .number = value.number };
		if (storage == AS_CELLS)
			datum.cell = value.text.ptr ? arena_copy_padded(&batch->scratch, value.text) : EMPTY_SPAN;
		else if (UNLIKELY(value.text.ptr))
			datum.number = datum_number((union datum){ .cell = value.text }, AS_CELLS, &batch->scratch);
		else if (UNLIKELY(value.number.kind == NUMBER_BIG))
			datum.number = number_copy(value.number, &batch->scratch);
		datum_put(batch, result->column, row, storage, datum);
	}
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct results *const results = context;
	const struct plan *const plan = results->plan;
	const struct sort_item *const items = results->groups->items.at + first;
	for (size_t row = 0; row < batch->count; row++)
		prefetch_group(items[row].item, plan->state_size);
	put_keys(results, items, batch);
	if (plan->has_windows)
		put_windows(results, items, batch);
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		if (result->function)
			put_result(plan, result, items, batch);
		for (size_t row = 0; result->constant.ptr && row < batch->count; row++)
			batch_cells(batch, result->column)[row] = result->constant;
	}
	for (size_t row = 0; row < batch->count; row++)
		plan_release(plan, ((struct group *)items[row].item)->state);
}

void results_emit(struct results *results, const struct group_list *groups, size_t count)
{
	enum { FEW_GROUPS = 2048, VALUES_WORTH_THREADS = 1 << 16 };
	size_t weight = 0;
	for (size_t i = 0; count <= FEW_GROUPS && i < count; i++)
		weight += plan_weight(results->plan, group_at(groups, i)->state);
	results->groups = groups;
	emit_rows(results->emitter, count, weight > VALUES_WORTH_THREADS, make_batch, results);
}

void results_emit_built(struct results *results, struct group_list *built, bool at_end)
{
	enum { GROUPS_MAX = 1 << 15, VALUES_MAX = 1 << 20 };
	const size_t count = built->items.count;
	if (!at_end && results->plan->states_grow)
		results->built_weight += plan_weight(results->plan, group_at(built, count - 1)->state);
	if (!at_end && count < GROUPS_MAX && (results->built_weight < VALUES_MAX || count < results->threads))
		return;
	results_emit(results, built, count);
	group_list_clear(built);
	results->built_weight = 0;
}

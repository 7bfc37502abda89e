/* Adds each row to the group of its window and key. */
#include "agg/engine/internal.h"
#include "agg/inputs.h"
#include "agg/windows/snapshot.h"

#include <stdlib.h>

static const instant *read_buckets(const struct engine *engine, struct engine_local *local, struct batch *batch)
{
	const size_t column = engine->plan->bucket_column;
	struct typing *const typing = engine->plan->input->columns.at[column].typing;
	const size_t bad_before = batch->worker->bad.count;
	const instant *const windows = typing_times(typing, &local->buckets, batch->cells[column], batch, NULL);
	for (size_t row = 0; local->buckets.findings.unread > 0 && row < batch->count; row++)
		if (windows[row] == NO_TIME)
			batch_reject(batch, row,
			             (struct bad_row){ .column = typing->name,
			                               .text = batch->cells[column][row],
			                               .problem = "is no time" });
	for (size_t i = bad_before; i < batch->worker->bad.count; i++)
		batch->worker->bad.at[i].hint = "if this column holds no windows, --bucket NAME frees its name";
	return windows;
}

static const instant *find_windows(const struct engine *engine, struct engine_local *local, struct batch *batch)
{
	if (engine->plan->bucket_column != NO_COLUMN)
		return read_buckets(engine, local, batch);
	if (!engine->plan->panes)
		return NULL;
	const instant *const panes = windowing_panes(&engine->plan->windowing, &local->cursor, batch);
	/* An aggregate sees the cells that tsbucket would have passed on. */
	const size_t resolution = engine->plan->windowing.resolution_column;
	for (size_t row = 0; resolution != NO_COLUMN && row < batch->count; row++)
		batch->cells[resolution][row] = engine->plan->windowing.interval;
	return panes;
}

/* A row is late once the oldest window that holds it is closed. */
static void reject_late_rows(struct engine *engine, struct batch *batch, const instant *panes)
{
	instant pane = NO_TIME, closing = NO_TIME;
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row])
			continue;
		if (panes[row] != pane) {
			pane = panes[row];
			closing = grid_first(engine->plan->spec->grid, pane).end;
		}
		if (run_admit_row(engine->run, batch, row, closing) && engine->plan->spec->is_live)
			engine->due = MIN(engine->due, closing);
	}
}

/* A row from before the watermark could be of a session that is written. */
static void reject_late_session_rows(struct engine *engine, struct batch *batch)
{
	for (size_t row = 0; row < batch->count; row++)
		if (!batch->dropped[row] && run_admit_row(engine->run, batch, row, batch->times[row] + 1) &&
		    engine->plan->spec->is_live)
			engine->due = MIN(engine->due, batch->times[row] + engine->plan->spec->session_gap);
}

static void push(struct stage *stage, struct batch *batch)
{
	struct engine *const engine = (struct engine *)stage;
	const struct plan *const plan = engine->plan;
	struct engine_local *const local = &engine->locals[batch->worker->index];
	struct groups *const groups = &engine->parts[batch->worker->index];
	const struct evaluation at = { .batch = batch };

	const instant *const windows = find_windows(engine, local, batch);
	const struct span *const keys = keys_join(&plan->keys, at);
	const struct span *const series = engine->series ? series_keys(engine->series, keys, at) : NULL;
	struct agg_input *const inputs = agg_inputs_read(plan, at);
	/* A live run closes windows between turns, so the groups may change only within one. */
	if (plan->spec->is_live)
		worker_await_turn(batch->worker);
	if (engine->open_sessions)
		reject_late_session_rows(engine, batch);
	else if (plan->spec->is_incremental && plan->spec->grid)
		reject_late_rows(engine, batch, windows);

	const size_t groups_before = groups->all.count;
	char *const *const states = groups_find(groups, batch, keys, windows);
	const size_t grown = agg_inputs_add(plan, inputs, batch, states, groups->ignored);
	if (series)
		series_add(engine->series, series, inputs, windows, batch);
	if (plan->bucket_column != NO_COLUMN && groups->all.count > groups_before)
		bucket_labels_learn(&local->labels, batch, batch->cells[plan->bucket_column], windows);
	if (plan->spec->is_live)
		return;
	if (plan->bucket_column != NO_COLUMN)
		group_tables_set_extra(engine->tables, batch->worker->index, bucket_labels_bytes(&local->labels));
	if (group_tables_trim(engine->tables, batch->worker->index, windows, batch->count, grown))
		engine_write_out_labels(engine, batch->worker->index);
}

static void release(struct stage *stage)
{
	struct engine *const engine = (struct engine *)stage;
	for (size_t thread = 0; thread < engine->threads; thread++) {
		time_reader_free(engine->locals[thread].buckets.reader);
		bucket_labels_free(&engine->locals[thread].labels);
	}
	group_tables_free(engine->tables);
	spill_free(engine->labels);
	free(engine->locals);
	series_free(engine->series);
	hop_free(engine->hop);
	open_sessions_free(engine->open_sessions);
	results_free(engine->results);
}

struct stage *engine_new(const struct plan *plan, struct run *run, struct counter_bases *bases)
{
	static const struct stage_ops ops = { .holds_rows = true,
		                              .push = push,
		                              .advance = engine_advance,
		                              .finish = engine_finish,
		                              .section = "groups",
		                              .restore = engine_restore,
		                              .save = engine_save,
		                              .release = release };
	if (plan->spec->snapshot)
		return snapshot_stage_new(plan, run);
	struct engine *const engine = STAGE_NEW(struct engine, &ops);
	engine->plan = plan;
	engine->run = run;
	engine->threads = run_threads(run);
	engine->due = END_OF_TIME;
	engine->results = results_new(plan, &engine->stage, engine->threads);
	if (plan->spec->session_gap > 0 && plan->spec->is_incremental)
		engine->open_sessions = open_sessions_new(plan, engine->results);
	if (plan->spec->grid && plan->spec->grid->hopping)
		engine->hop = hop_new(plan, run, engine->results);
	engine->locals = NEW(struct engine_local, engine->threads);
	engine->tables = group_tables_new(plan_state_ops(plan), engine->threads, run_spool(run), run_memory(run));
	engine->parts = group_tables_parts(engine->tables);
	if (plan->has_series)
		engine->series = series_new(plan, run, engine->tables, bases);
	if (plan->keeps_labels)
		engine->labels = spill_new(run_spool(run), engine->threads, run_memory(run) / 8);
	if (plan->keys.count == 0 && !plan->has_windows)
		groups_find_one(engine->parts, EMPTY_SPAN, 0);
	return &engine->stage;
}

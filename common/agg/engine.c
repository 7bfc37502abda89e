#include "agg/engine.h"

#include "agg/inputs.h"
#include "agg/series/series.h"
#include "agg/windows/hop.h"
#include "agg/windows/open_sessions.h"
#include "agg/windows/session.h"
#include "agg/windows/snapshot.h"

#include <stdlib.h>

/* What one worker keeps beside its table of groups. */
struct local {
	struct window_cursor cursor;
	struct time_cursor buckets;
	struct bucket_labels labels;
};

struct engine {
	struct stage stage;
	const struct plan *plan;
	struct run *run;
	size_t threads;
	struct group_tables *tables;
	struct groups *parts; /* of those */
	struct spill *labels; /* of the windows of groups that are written out, if they keep theirs */
	struct local *locals;
	struct series_set *series;
	struct open_sessions *open_sessions;
	struct hop *hop;
	struct results *results;
	instant due; /* the watermark that closes the next window */
	bool is_saved;
};

static const instant *read_buckets(const struct engine *engine, struct local *local, struct batch *batch)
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

static const instant *find_windows(const struct engine *engine, struct local *local, struct batch *batch)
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

static void write_out_labels(struct engine *engine, size_t thread)
{
	if (engine->labels)
		bucket_labels_write_out(&engine->locals[thread].labels, engine->labels, thread);
	else
		bucket_labels_free(&engine->locals[thread].labels);
}

static void push(struct stage *stage, struct batch *batch)
{
	struct engine *const engine = (struct engine *)stage;
	const struct plan *const plan = engine->plan;
	struct local *const local = &engine->locals[batch->worker->index];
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
		write_out_labels(engine, batch->worker->index);
}

static void open_results(struct engine *engine)
{
	struct bucket_labels *const labels = &engine->locals->labels;
	for (size_t thread = 1; thread < engine->threads; thread++)
		bucket_labels_merge(labels, &engine->locals[thread].labels);
	const struct grid *const grid = engine->plan->spec->grid;
	results_open(engine->results, grid ? grid_decimals(grid) : labels->decimals,
	             engine->plan->keeps_labels ? labels : NULL);
}

/* No row before this time can come any more. On a grid it is the end of the last window that ends by the watermark. */
static instant final_before(const struct engine *engine, instant watermark)
{
	const struct grid *const grid = engine->plan->spec->grid;
	if (!grid)
		return engine->open_sessions ? watermark : END_OF_TIME;
	instant bound = grid_pane(grid, watermark).start;
	while (grid_first(grid, bound - 1).end > watermark)
		bound = grid_pane(grid, bound - 1).start;
	return bound;
}

static void walk_series(struct engine *engine, instant bound)
{
	if (engine->series && !series_walk(engine->series, bound))
		run_mark_failed(engine->run);
	if (engine->series && bound == END_OF_TIME)
		series_report(engine->series);
}

/* Passes on the windows that end by the watermark, and keeps the other groups. None may have been written out. */
static void close_windows(struct engine *engine, instant watermark, instant bound)
{
	const struct grid *const grid = engine->plan->spec->grid;
	struct group_list groups = group_tables_order(engine->tables);
	size_t closed = groups.items.count;
	while (closed > 0 && group_window(group_at(&groups, closed - 1)) >= bound)
		closed--;
	open_results(engine);
	engine->due = END_OF_TIME;
	if (closed < groups.items.count)
		engine->due = grid_first(grid, group_window(group_at(&groups, closed))).end;
	if (engine->hop) {
		hop_add_panes(engine->hop, &groups, closed);
		if (hop_close_through(engine->hop, watermark))
			engine->due = grid_first(grid, watermark).end;
	} else {
		results_emit(engine->results, &groups, closed);
	}
	groups_keep_from(engine->parts, &groups, closed);
	for (size_t thread = 1; thread < engine->threads; thread++)
		groups_free(&engine->parts[thread]);
}

static void add_to_hop(void *hop, const struct group_list *panes)
{
	hop_add_panes(hop, panes, panes->items.count);
}

/* Returns the watermark at which another may close. */
static instant close_sessions(struct engine *engine, instant watermark)
{
	open_results(engine);
	if (engine->open_sessions)
		return open_sessions_advance(engine->open_sessions, engine->tables, watermark);
	sessions_emit(engine->plan, engine->run, engine->tables, engine->results);
	return END_OF_TIME;
}

static void close_all_windows(struct engine *engine)
{
	walk_series(engine, END_OF_TIME);
	if (engine->plan->spec->session_gap > 0) {
		close_sessions(engine, END_OF_TIME);
		return;
	}
	if (engine->hop) {
		open_results(engine);
		group_tables_drain(engine->tables, add_to_hop, engine->hop);
		hop_close_through(engine->hop, END_OF_TIME);
		return;
	}
	if (!group_tables_start_merge(engine->tables)) {
		close_windows(engine, END_OF_TIME, END_OF_TIME);
		return;
	}
	for (size_t thread = 0; thread < engine->threads; thread++)
		write_out_labels(engine, thread);
	open_results(engine);
	results_emit_merged(engine->results, engine->tables, engine->labels);
}

static instant advance(struct stage *stage, instant watermark)
{
	struct engine *const engine = (struct engine *)stage;
	if (watermark < engine->due)
		return engine->due;
	const instant bound = final_before(engine, watermark);
	walk_series(engine, bound);
	if (engine->open_sessions)
		engine->due = close_sessions(engine, watermark);
	else
		close_windows(engine, watermark, bound);
	if (engine->series && series_are_holding(engine->series))
		engine->due = grid_first(engine->plan->spec->grid, watermark).end;
	const instant later_due = stage_advance(stage->next, watermark);
	engine->due = MIN(engine->due, later_due);
	return engine->due;
}

struct saving {
	struct engine *engine;
	instant watermark;
	struct buf *out;
};

/* Passes on the groups of the windows that have closed, and saves those that a window still open needs. A pane of a
 * hopping window may be both. The states are used up. */
static void pass_on_and_save(void *context, const struct group_list *groups)
{
	const struct saving *const saving = context;
	struct engine *const engine = saving->engine;
	const instant watermark = saving->watermark;
	const struct plan *const plan = engine->plan;
	const struct grid *const grid = plan->spec->grid;
	const instant bound = final_before(engine, watermark);
	const instant first_open = grid ? grid_first(grid, watermark).start : END_OF_TIME;
	size_t closed = 0;
	for (size_t i = 0; i < groups->items.count; i++) {
		struct group *const group = group_at(groups, i);
		if (group_window(group) >= first_open)
			plan_save_group(plan, groups->keys.at[group->key], group_window(group), group->state,
			                saving->out);
		if (group_window(group) < bound)
			closed++;
		else
			plan_release(plan, group->state);
	}
	if (engine->hop)
		hop_add_panes(engine->hop, groups, closed);
	else
		results_emit(engine->results, groups, closed);
}

static void save(struct stage *stage, instant watermark, struct buf *out)
{
	struct engine *const engine = (struct engine *)stage;
	encode_uint(out, engine->plan->slots.count);
	walk_series(engine, final_before(engine, watermark));
	if (engine->series && engine->plan->panes)
		series_report(engine->series);
	if (engine->series)
		series_save(engine->series, out);
	open_results(engine);
	if (engine->open_sessions) {
		open_sessions_advance(engine->open_sessions, engine->tables, watermark);
		open_sessions_save(engine->open_sessions, out);
	} else {
		group_tables_drain(engine->tables, pass_on_and_save, &(struct saving){ engine, watermark, out });
	}
	if (engine->hop)
		hop_close_through(engine->hop, watermark);
	engine->is_saved = true;
}

static void restore(struct stage *stage, struct decoder *in)
{
	struct engine *const engine = (struct engine *)stage;
	if (decode_uint(in) != engine->plan->slots.count)
		decoder_fail(in);
	if (engine->series)
		series_load(engine->series, in);
	if (engine->hop)
		hop_resume(engine->hop, run_watermark(engine->run));
	while (in->at < in->end) {
		const struct span key = decode_text(in);
		const instant window = decode_wide(in);
		plan_load(engine->plan, groups_find_one(engine->parts, key, window), in);
	}
}

static void finish(struct stage *stage)
{
	struct engine *const engine = (struct engine *)stage;
	if (!engine->is_saved)
		close_all_windows(engine);
	stage_finish(stage->next);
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
		                              .advance = advance,
		                              .finish = finish,
		                              .section = "groups",
		                              .restore = restore,
		                              .save = save,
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
	engine->locals = NEW(struct local, engine->threads);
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

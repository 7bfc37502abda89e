/* Passes on the results of windows and sessions: as a watermark closes them, and at the end. */
#include "agg/engine/internal.h"
#include "agg/windows/session.h"

void engine_write_out_labels(struct engine *engine, size_t thread)
{
	if (engine->labels)
		bucket_labels_write_out(&engine->locals[thread].labels, engine->labels, thread);
	else
		bucket_labels_free(&engine->locals[thread].labels);
}

void engine_open_results(struct engine *engine)
{
	struct bucket_labels *const labels = &engine->locals->labels;
	for (size_t thread = 1; thread < engine->threads; thread++)
		bucket_labels_merge(labels, &engine->locals[thread].labels);
	const struct grid *const grid = engine->plan->spec->grid;
	results_open(engine->results, grid ? grid_decimals(grid) : labels->decimals,
	             engine->plan->keeps_labels ? labels : NULL);
}

instant engine_final_before(const struct engine *engine, instant watermark)
{
	const struct grid *const grid = engine->plan->spec->grid;
	if (!grid)
		return engine->open_sessions ? watermark : END_OF_TIME;
	instant bound = grid_pane(grid, watermark).start;
	while (grid_first(grid, bound - 1).end > watermark)
		bound = grid_pane(grid, bound - 1).start;
	return bound;
}

void engine_walk_series(struct engine *engine, instant bound)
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
	engine_open_results(engine);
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
	engine_open_results(engine);
	if (engine->open_sessions)
		return open_sessions_advance(engine->open_sessions, engine->tables, watermark);
	sessions_emit(engine->plan, engine->run, engine->tables, engine->results);
	return END_OF_TIME;
}

static void close_all_windows(struct engine *engine)
{
	engine_walk_series(engine, END_OF_TIME);
	if (engine->plan->spec->session_gap > 0) {
		close_sessions(engine, END_OF_TIME);
		return;
	}
	if (engine->hop) {
		engine_open_results(engine);
		group_tables_drain(engine->tables, add_to_hop, engine->hop);
		hop_close_through(engine->hop, END_OF_TIME);
		return;
	}
	if (!group_tables_start_merge(engine->tables)) {
		close_windows(engine, END_OF_TIME, END_OF_TIME);
		return;
	}
	for (size_t thread = 0; thread < engine->threads; thread++)
		engine_write_out_labels(engine, thread);
	engine_open_results(engine);
	results_emit_merged(engine->results, engine->tables, engine->labels);
}

instant engine_advance(struct stage *stage, instant watermark)
{
	struct engine *const engine = (struct engine *)stage;
	if (watermark < engine->due)
		return engine->due;
	const instant bound = engine_final_before(engine, watermark);
	engine_walk_series(engine, bound);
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

void engine_finish(struct stage *stage)
{
	struct engine *const engine = (struct engine *)stage;
	if (!engine->is_saved)
		close_all_windows(engine);
	stage_finish(stage->next);
}

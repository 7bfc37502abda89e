/* Rows into groups, and groups to the results: all at the end, or in a live run as their windows close. */
#include "agg/engine.h"

#include "agg/binding.h"
#include "agg/inputs.h"
#include "agg/series.h"
#include "agg/windows/hop.h"
#include "agg/windows/snapshot.h"

#include <stdlib.h>

struct local {
	struct window_cursor cursor;
	struct time_cursor buckets;
	struct bucket_labels labels;
};

struct engine {
	struct plan plan;
	struct run *run;
	size_t threads;
	struct windowing windowing;
	struct groups *parts;
	struct local *locals;
	struct series_stage *series;
	struct snapshot *snapshot;
	struct hop *hop;
	struct results *results;
	instant due; /* live: when the next window closes */
};

static const instant *read_buckets(struct engine *engine, struct local *local, struct batch *batch)
{
	const size_t column = engine->plan.bucket_column;
	struct typing *const typing = engine->plan.input.table->columns.at[column].typing;
	const size_t bad_before = batch->bad.count;
	const instant *const windows = typing_times(typing, &local->buckets, batch->cells[column], batch, NULL);
	for (size_t row = 0; local->buckets.findings.unread > 0 && row < batch->count; row++)
		if (windows[row] == NO_TIME)
			batch_reject(batch, row,
			             (struct bad_row){ .column = typing->name,
			                               .text = batch->cells[column][row],
			                               .problem = "is no time" });
	for (size_t i = bad_before; i < batch->bad.count; i++)
		batch->bad.at[i].hint = "if this column holds no windows, --bucket NAME frees its name";
	return windows;
}

static const instant *find_windows(struct engine *engine, struct local *local, struct batch *batch)
{
	if (engine->plan.bucket_column != NO_COLUMN)
		return read_buckets(engine, local, batch);
	if (!engine->plan.spec->grid)
		return NULL;
	const instant *const panes = windowing_panes(&engine->windowing, &local->cursor, batch);
	/* An aggregate sees the cells that tsbucket would have passed on. */
	const size_t resolution = engine->windowing.resolution_column;
	for (size_t row = 0; resolution != NO_COLUMN && row < batch->count; row++)
		batch->cells[resolution][row] = engine->windowing.interval;
	return panes;
}

/* A row is late once the oldest window that holds it is closed. */
static void admit_live_rows(struct engine *engine, struct worker *worker, struct batch *batch, const instant *panes)
{
	const struct agg_spec *const spec = engine->plan.spec;
	instant pane = NO_TIME, closing = NO_TIME;
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row])
			continue;
		if (panes[row] != pane) {
			pane = panes[row];
			closing = grid_first(spec->grid, pane).end + spec->delay;
		}
		if (run_admit_live_row(worker, batch, row, closing))
			engine->due = MIN(engine->due, closing);
	}
}

static void take(void *context, struct worker *worker, struct batch *batch)
{
	struct engine *const engine = context;
	const struct plan *const plan = &engine->plan;
	struct local *const local = &engine->locals[worker->index];
	struct groups *const groups = &engine->parts[worker->index];
	const struct evaluation at = { batch, worker->index, NULL };

	const instant *const windows = find_windows(engine, local, batch);
	const struct span *const keys = keys_join(&plan->keys, at);
	const struct span *const series = engine->series ? series_keys(engine->series, keys, at) : NULL;
	const instant *const ends = engine->snapshot ? snapshot_ends(engine->snapshot, at) : NULL;
	struct agg_input *const inputs = agg_inputs_read(plan, at);
	if (run_settings(engine->run)->live)
		admit_live_rows(engine, worker, batch, windows);

	const size_t groups_before = groups->all.count;
	char *const *const states =
	        ends ? snapshot_add_rows(groups, batch, keys, ends) : groups_find(groups, batch, keys, windows);
	agg_inputs_add(plan, inputs, batch, states, groups->ignored);
	if (series)
		series_take(engine->series, series, inputs, windows, at);
	if (plan->bucket_column != NO_COLUMN && groups->all.count > groups_before)
		bucket_labels_learn(&local->labels, batch, batch->cells[plan->bucket_column], windows);
}

static void combine(const void *plan, char *into, char *from)
{
	plan_merge(plan, into, from);
	plan_release(plan, from);
}

static void begin_results(struct engine *engine)
{
	const struct run_settings *const settings = run_settings(engine->run);
	struct bucket_labels *const labels = &engine->locals->labels;
	for (size_t thread = 1; thread < engine->threads; thread++)
		bucket_labels_merge(labels, &engine->locals[thread].labels);
	const struct grid *const grid = engine->plan.spec->grid;
	const bool keeps_labels = !grid && !settings->zone_is_given && !settings->time_out;
	results_begin(engine->results,
	              (struct time_style){ settings->zone, settings->time_out,
	                                   grid ? grid_decimals(grid) : labels->decimals },
	              keeps_labels ? labels : NULL);
}

/* The end of the last window that ends by the watermark. No row before it can come any more. */
static instant closed_before(const struct grid *grid, instant watermark)
{
	instant bound = grid_pane(grid, watermark).start;
	while (grid_first(grid, bound - 1).end > watermark)
		bound = grid_pane(grid, bound - 1).start;
	return bound;
}

/* Writes the windows that end by the watermark, and keeps the other groups. */
static void close_windows(struct engine *engine, instant watermark)
{
	const struct grid *const grid = engine->plan.spec->grid;
	const instant bound = watermark == END_OF_TIME ? watermark : closed_before(grid, watermark);
	if (engine->series)
		series_step(engine->series, bound, engine->parts);
	if (engine->series && watermark == END_OF_TIME)
		series_report(engine->series);
	struct group_list groups = groups_order(engine->parts, engine->threads,
	                                        (struct combiner){ combine, &engine->plan }, engine->threads);
	size_t closed = groups.items.count;
	while (closed > 0 && group_window(group_at(&groups, closed - 1)) >= bound)
		closed--;
	begin_results(engine);
	bool more_to_write = engine->hop && hop_take(engine->hop, &groups, closed, watermark);
	if (!engine->hop)
		results_take(engine->results, &groups, closed);
	more_to_write |= results_close_through(engine->results, watermark);
	engine->due = END_OF_TIME;
	if (more_to_write || closed < groups.items.count)
		engine->due =
		        grid_first(grid, more_to_write ? watermark : group_window(group_at(&groups, closed))).end +
		        engine->plan.spec->delay;
	groups_keep_from(engine->parts, &groups, closed);
}

static instant tick(void *context, struct worker *worker, instant clock)
{
	(void)worker;
	struct engine *const engine = context;
	if (clock >= engine->due)
		close_windows(engine, clock - engine->plan.spec->delay);
	return engine->due;
}

static void start_engine(struct engine *engine, struct output *output)
{
	struct plan *const plan = &engine->plan;
	bind_windows_and_keys(plan, &engine->windowing);
	if (plan->bucket_column != NO_COLUMN)
		plan->input.table->columns.at[plan->bucket_column].used = true;
	if (plan->spec->snapshot)
		engine->snapshot = snapshot_new(plan, engine->threads);
	plan_aggregates(plan);
	bind_row_times(plan);
	engine->results = results_new(plan, output);
	if (plan->has_counters)
		engine->series = series_new(plan, engine->threads);
	if (plan->spec->grid && plan->spec->grid->hopping)
		engine->hop = hop_new(plan, engine->results);
	engine->locals = NEW(struct local, engine->threads);
	engine->parts = NEW(struct groups, engine->threads);
	for (size_t thread = 0; thread < engine->threads; thread++)
		engine->parts[thread].state_size = plan->state_size;
	if (plan->keys.count == 0 && !plan->has_windows)
		groups_find_one(engine->parts, EMPTY_SPAN, 0);
}

static void free_engine(struct engine *engine)
{
	for (size_t thread = 0; thread < engine->threads; thread++) {
		groups_free(&engine->parts[thread]);
		time_reader_free(engine->locals[thread].buckets.reader);
		bucket_labels_free(&engine->locals[thread].labels);
	}
	free(engine->parts);
	free(engine->locals);
	series_free(engine->series);
	hop_free(engine->hop);
	snapshot_free(engine->snapshot);
	results_free(engine->results);
	plan_free(&engine->plan);
}

void agg_run(struct run *run, const struct agg_spec *spec, struct output *output)
{
	struct engine engine = { .plan = { .spec = spec, .input = scope_of_run(run), .end_column = NO_COLUMN },
		                 .run = run,
		                 .threads = run_threads(run),
		                 .due = END_OF_TIME };
	start_engine(&engine, output);
	run_rows(run, (struct step){ take, tick, &engine }, NULL);
	if (engine.snapshot) {
		struct group_list rows =
		        groups_order(engine.parts, engine.threads, (struct combiner){ 0 }, engine.threads);
		snapshot_sweep(engine.snapshot, &rows, engine.results);
		group_list_free(&rows);
	} else {
		close_windows(&engine, END_OF_TIME);
	}
	free_engine(&engine);
}

#include "bin_bounds.h"

#include "run/windowing.h"

#include <stdlib.h>

struct bin_bounds {
	struct stage stage;
	const struct plan *plan;
	size_t resolution_column;      /* or NO_COLUMN, where --resolution tells */
	struct window_cursor *cursors; /* one for each worker */
};

static void refuse(const struct plan *plan, struct window bin, const char *option, struct batch *batch, size_t row)
{
	struct buf text = { 0 };
	buf_printf(&text, "is a bin that %s cuts in two (%s %s", option, option, show_time(bin.start, plan->zone).text);
	buf_printf(&text, " or %s would do; @ floors a relative bound, as in 1d@1h)",
	           show_time(bin.end, plan->zone).text);
	const size_t column = plan->time.columns[0];
	worker_reject(batch->worker,
	              (struct bad_row){ .line = batch->lines[row],
	                                .column = plan->input->columns.at[column].name,
	                                .text = batch->cells[column][row],
	                                .problem = arena_string(&batch->worker->bad_texts, buf_span(&text)),
	                                .severity = BAD_USAGE });
	batch->count = row;
	buf_free(&text);
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct bin_bounds *const bounds = (struct bin_bounds *)stage;
	const struct plan *const plan = bounds->plan;
	struct window_cursor *const cursor = &bounds->cursors[batch->worker->index];
	const struct span *const cells =
	        bounds->resolution_column != NO_COLUMN ? batch->cells[bounds->resolution_column] : NULL;
	for (size_t row = 0; row < batch->count; row++) {
		if (cells && window_cursor_read_resolution(cursor, cells[row]))
			continue;
		const struct interval width = cells ? cursor->resolution : plan->spec->resolution;
		const instant start = batch->times[row];
		const bool is_early = start < plan->range.start;
		const instant bound = is_early ? plan->range.start : plan->range.end;
		const duration longest = interval_longest(width) + DAY; /* with any clock change */
		if (!interval_is_set(width) || start + longest <= bound || start == cursor->fitting_bin)
			continue;
		const struct window bin = { start, bin_end(width, start, plan->zone) };
		if (bin.end > bound)
			refuse(plan, bin, is_early ? "--since" : "--until", batch, row);
		else
			cursor->fitting_bin = start;
	}
	batch_remove_dropped(batch);
	stage_push(stage->next, batch);
}

static void release(struct stage *stage)
{
	free(((struct bin_bounds *)stage)->cursors);
}

struct stage *bin_bounds_stage_bind(const struct plan *plan, struct run *run)
{
	static const struct stage_ops ops = { .push = push, .release = release };
	const struct agg_spec *const spec = plan->spec;
	const bool has_bound = plan->range.start != NO_TIME || plan->range.end != END_OF_TIME;
	if (!spec->merge || !has_bound || plan->ending)
		return NULL;
	const bool has_bins = time_column_has(&plan->time, schema_exact(plan->input, run_settings(run)->bucket));
	const size_t column = has_bins ? schema_exact(plan->input, SPAN("resolution")) : NO_COLUMN;
	if (column == NO_COLUMN && !interval_is_set(spec->resolution))
		return NULL;
	if (column != NO_COLUMN)
		projection_add(run_projection(run), column);
	run_keep_early_rows(run);
	struct bin_bounds *const bounds = STAGE_NEW(struct bin_bounds, &ops);
	bounds->plan = plan;
	bounds->resolution_column = column;
	bounds->cursors = NEW(struct window_cursor, run_threads(run));
	for (size_t thread = 0; thread < run_threads(run); thread++)
		bounds->cursors[thread].fitting_bin = NO_TIME;
	return &bounds->stage;
}

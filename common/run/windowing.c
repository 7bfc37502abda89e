#include "run/windowing.h"

#include "run/internal.h"

void windowing_init(struct windowing *windowing, struct run *run, const struct grid *grid)
{
	*windowing = (struct windowing){ .grid = grid, .time = *run_need_time(run), .resolution_column = NO_COLUMN };
	windowing->interval =
	        (struct span){ windowing->interval_text, interval_write(grid->length, windowing->interval_text) };
	run->offsets_need_zone = !run->settings->zone_is_given &&
	                         time_column_has(&windowing->time, schema_exact(run->schema, run->settings->bucket));
}

void windowing_replace_bucket(struct windowing *windowing, struct run *run, struct interval resolution)
{
	struct schema *const schema = run_schema(run);
	const struct span name = run->settings->bucket;
	const size_t bucket = schema_exact(schema, name);
	windowing->resolution = resolution;
	if (bucket == NO_COLUMN)
		return;
	if (!time_column_has(&windowing->time, bucket))
		fail(EXIT_USAGE,
		     "the input has a column %s of its own (--bucket names the new one, or -t %s windows it again)",
		     show(name).text, show(name).text);
	windowing->resolution_column = schema_exact(schema, SPAN("resolution"));
	if (windowing->resolution_column != NO_COLUMN)
		projection_add(run_projection(run), windowing->resolution_column);
}

const char *window_cursor_read_resolution(struct window_cursor *cursor, struct span cell)
{
	if (cell.len > 0 && span_equal(cell, (struct span){ cursor->resolution_text, cursor->resolution_len }))
		return NULL;
	cursor->resolution = (struct interval){ 0 };
	cursor->resolution_len = 0;
	if (!span_equal(span_trim(cell), SPAN("raw")) && interval_parse(span_trim(cell), false, &cursor->resolution))
		return "is neither an interval nor raw";
	cursor->fitting_bin = NO_TIME;
	cursor->resolution_len = cell.len <= sizeof cursor->resolution_text ? cell.len : 0;
	memcpy(cursor->resolution_text, cell.ptr, cursor->resolution_len);
	return NULL;
}

/* A clock change stretches or shortens a bin, so it ends where its own grid says, if it lies on that. */
instant bin_end(struct interval resolution, instant start, const struct zone *zone)
{
	struct grid bins;
	if (!grid_init(&bins, resolution, (struct interval){ 0 }, NULL, zone, 0)) {
		const struct window bin = grid_pane(&bins, start);
		if (bin.start == start)
			return bin.end;
	}
	return interval_add(resolution, 1, start, zone);
}

/* Whether a bin holds no instant past the end of the pane that it starts in. */
static bool bin_fits(const struct grid *grid, struct interval resolution, instant start)
{
	const instant pane_end = grid_pane(grid, start).end;
	if (resolution.months == 0 && start + resolution.length <= pane_end && resolution.length < DAY)
		return true;
	return bin_end(resolution, start, grid->zone) <= pane_end;
}

static void check_bins(const struct windowing *windowing, struct window_cursor *cursor, struct batch *batch)
{
	const size_t column = windowing->resolution_column;
	struct span *const cells = column != NO_COLUMN ? batch->cells[column] : NULL;
	if (!cells && !interval_is_set(cursor->resolution)) {
		cursor->resolution = windowing->resolution;
		cursor->fitting_bin = NO_TIME;
	}
	for (size_t row = 0; row < batch->count; row++) {
		const char *problem = cells ? window_cursor_read_resolution(cursor, cells[row]) : NULL;
		if (!problem && interval_is_set(cursor->resolution) && batch->times[row] != cursor->fitting_bin) {
			if (bin_fits(windowing->grid, cursor->resolution, batch->times[row]))
				cursor->fitting_bin = batch->times[row];
			else
				problem = "is a bin that does not fit in one window";
		}
		if (problem)
			batch_reject(batch, row,
			             (struct bad_row){ .column = cells ? SPAN("resolution") : (struct span){ 0 },
			                               .text = cells ? cells[row] : (struct span){ 0 },
			                               .problem = problem,
			                               .hint = "each window must be made of whole bins" });
	}
}

const instant *windowing_panes(const struct windowing *windowing, struct window_cursor *cursor, struct batch *batch)
{
	instant *const starts = BATCH_VECTOR(batch, instant);
	grid_pane_starts(windowing->grid, &cursor->pane, batch->times, batch->count, starts);
	if (windowing->resolution_column != NO_COLUMN || interval_is_set(windowing->resolution))
		check_bins(windowing, cursor, batch);
	return starts;
}

struct time_style windowing_style(const struct windowing *windowing, const struct run *run)
{
	return (struct time_style){ run->settings->zone, run->settings->time_out, grid_decimals(windowing->grid) };
}

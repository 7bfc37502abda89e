/* Holds the results, and passes on a row for each window and key. */
#include "base/fail.h"
#include "post/fill/internal.h"

#include <stdlib.h>

enum { FILLED_ROWS_MAX = 10000000 };

struct track *fill_track_of(struct fill *fill, struct span key)
{
	const size_t known = fill->tracks.keys.count, id = keymap_add(&fill->tracks, key);
	struct track *const track = keymap_value(&fill->tracks, id);
	if (id == known)
		*track = (struct track){ .started = !fill->options.is_incremental, .next_row = NO_ROW };
	return track;
}

static void open_fill(struct stage *stage)
{
	struct fill *const fill = (struct fill *)stage;
	for (size_t index = 0; index < fill->schema->columns.count; index++) {
		const struct column *const column = &fill->schema->columns.at[index];
		if (column->role == COLUMN_VALUE)
			LIST_ADD(fill->columns, (struct filled_column){ index, column->storage, fill->gaps.at[index],
			                                                column->typing->type == TYPE_NUMBER });
	}
	fill->tracks.value_size = sizeof(struct track) + fill->columns.count * sizeof(struct known);
	fill_resume_tracks(fill);
	stage_open(stage->next);
}

static void push(struct stage *stage, struct batch *batch)
{
	struct fill *const fill = (struct fill *)stage;
	const struct span *const keys = schema_join_keys(fill->schema, batch);
	worker_await_turn(batch->worker);
	for (size_t row = 0; row < batch->count; row++) {
		struct track *const track = fill_track_of(fill, keys[row]);
		if (track->next_row == NO_ROW)
			track->next_row = fill->rows.count;
		else
			fill->rows.at[track->last_row].next = fill->rows.count;
		track->last_row = fill->rows.count;
		LIST_ADD(fill->rows, (struct row){ batch->instants[fill->window_column][row], NO_ROW });
		for (size_t i = 0; i < fill->columns.count; i++) {
			const struct filled_column column = fill->columns.at[i];
			const union datum value = datum_get(batch, column.index, row, column.storage);
			LIST_ADD(fill->values, datum_copy(value, column.storage, &fill->memory));
		}
	}
}

static void put_held_values(struct fill *fill, struct track *track, struct batch *batch)
{
	const size_t row = track->next_row;
	/* A stale key starts afresh, whether or not forget_written has dropped it meanwhile. */
	const bool was_stale = is_stale_at(fill, track, fill->window.start);
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		if (was_stale && column.gap != GAP_RUNNING)
			track->columns[i].exists = false;
		const union datum value = held_value(fill, row, i);
		datum_put(batch, column.index, batch->count, column.storage, value);
		if (!datum_is_null(value, column.storage))
			track->columns[i] = (struct known){ value, fill->window.start, true, track->columns[i].ahead };
	}
	track->last_window = fill->window.start;
	track->started = true;
	track->next_row = fill->rows.at[row].next;
}

static bool is_filled_at(const struct fill *fill, const struct track *track, instant window)
{
	return track->started && !(fill->options.is_incremental && is_stale_at(fill, track, window));
}

/* Appends the key's row for the window at hand, if it has one. */
static void put_row(struct fill *fill, size_t key, struct batch *batch)
{
	struct track *const track = keymap_value(&fill->tracks, key);
	const instant window = fill->window.start;
	if (track->next_row != NO_ROW && fill->rows.at[track->next_row].window == window) {
		put_held_values(fill, track, batch);
	} else if (is_filled_at(fill, track, window)) {
		fill_put_gap(fill, track, batch);
	} else {
		return;
	}
	batch_split_cells(batch, batch->count, fill->tracks.keys.at[key], fill->window_column);
	batch_instants(batch, fill->window_column)[batch->count] = window;
	if (fill->resolution_column != NO_COLUMN)
		batch_cells(batch, fill->resolution_column)[batch->count] = fill->options.resolution;
	batch->count++;
	fill->window_has_rows = true;
}

static struct window window_starting_at(const struct grid *grid, instant start)
{
	struct window window = grid_first(grid, start);
	while (window.start < start)
		window = grid_next(grid, window);
	return window;
}

static void go_to_next_window(struct fill *fill)
{
	const struct grid *const grid = fill->schema->grid;
	while (fill->next_row < fill->rows.count && fill->rows.at[fill->next_row].window <= fill->window.start)
		fill->next_row++;
	/* While every key is stale there is nothing to write. */
	if (fill->window_has_rows)
		fill->window = grid_next(grid, fill->window);
	else if (fill->next_row < fill->rows.count)
		fill->window = window_starting_at(grid, fill->rows.at[fill->next_row].window);
	else
		fill->is_done = true;
	fill->next_key = 0;
	fill->window_has_rows = false;
}

static bool has_window_to_write(const struct fill *fill)
{
	return !fill->is_done && fill->window.start < fill->until && fill->window.end <= fill->watermark;
}

static void generate(void *context, struct batch *batch)
{
	struct fill *const fill = context;
	while (batch->count < batch->capacity && has_window_to_write(fill)) {
		put_row(fill, keymap_id_of(&fill->tracks, fill->keys[fill->next_key++]), batch);
		if (fill->next_key == fill->tracks.keys.count)
			go_to_next_window(fill);
	}
}

/* One stray time must not fill a disk. */
static void refuse_endless(const struct fill *fill)
{
	const size_t most_windows = (FILLED_ROWS_MAX + fill->rows.count) / fill->tracks.keys.count;
	size_t windows = 0;
	for (struct window window = fill->window; window.start < fill->until;
	     window = grid_next(fill->schema->grid, window))
		if (++windows > most_windows)
			fail(EXIT_USAGE, "--fill would write over 10 million rows (if that is meant, give both --since "
			                 "and --until)");
}

/* Moves what a key still needs out of the memory of the rows. A running total outlives a stale key in its own stage. */
static bool keep_track(void *context, void *value)
{
	struct fill *const fill = context;
	struct track *const track = value;
	if (fill->window.start >= fill->until || !is_filled_at(fill, track, fill->window.start))
		return false;
	for (size_t i = 0; i < fill->columns.count; i++)
		if (track->columns[i].exists)
			track->columns[i].value =
			        datum_copy(track->columns[i].value, fill->columns.at[i].storage, &fill->next_memory);
	return true;
}

static void forget_written(struct fill *fill)
{
	keymap_retain(&fill->tracks, keep_track, fill);
	const struct arena used = fill->memory;
	fill->memory = fill->next_memory;
	fill->next_memory = used;
	arena_reset(&fill->next_memory);
	fill->rows.count = fill->values.count = 0;
	if (fill->tracks.keys.count == 0)
		fill->window = (struct window){ 0 };
}

/* Writes the windows that end by the watermark. */
static void write_through(struct fill *fill, instant watermark)
{
	const struct grid *const grid = fill->schema->grid;
	const struct window range = fill->options.range;
	const bool has_since = range.start != NO_TIME && !fill->options.is_incremental;
	const bool has_until = range.end != END_OF_TIME && !fill->options.is_incremental;
	const bool has_keys = fill->window_column > 0;
	if (!has_keys && has_since && has_until && range.start < range.end)
		fill_track_of(fill, EMPTY_SPAN);
	if (fill->tracks.keys.count == 0)
		return;
	if (has_since)
		fill->window = grid_first(grid, range.start);
	else if (fill->window.start == fill->window.end)
		fill->window = window_starting_at(grid, fill->rows.at[0].window);
	fill->watermark = watermark;
	fill->until = range.end;
	if (watermark == END_OF_TIME && !has_until)
		fill->until = fill->rows.count > 0 ? fill->rows.at[fill->rows.count - 1].window + 1 : NO_TIME;
	if (!fill->options.is_incremental && !(has_since && has_until))
		refuse_endless(fill);

	fill->keys = keymap_sorted(&fill->tracks);
	fill->next_row = 0;
	fill->is_done = false;
	emit_generated(fill->emitter, fill->rows.count, generate, fill);
	free(fill->keys);
}

void fill_pass_on_final(struct fill *fill, instant watermark)
{
	write_through(fill, watermark);
	forget_written(fill);
}

static instant advance(struct stage *stage, instant watermark)
{
	struct fill *const fill = (struct fill *)stage;
	fill_pass_on_final(fill, watermark);
	const instant later_due = stage_advance(stage->next, watermark);
	return fill->tracks.keys.count > 0 ? MIN(grid_first(fill->schema->grid, watermark).end, later_due) : later_due;
}

static void finish(struct stage *stage)
{
	write_through((struct fill *)stage, END_OF_TIME);
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct fill *const fill = (struct fill *)stage;
	emitter_free(fill->emitter);
	keymap_free(&fill->tracks);
	arena_free(&fill->memory);
	arena_free(&fill->next_memory);
	buf_free(&fill->written);
	free(fill->restored.at);
	free(fill->rows.at);
	free(fill->values.at);
	free(fill->columns.at);
	free(fill->gaps.at);
}

struct stage *fill_stage_new(const struct schema *schema, const struct fill_options *options, size_t threads)
{
	static const struct stage_ops ops = { .holds_rows = true,
		                              .open = open_fill,
		                              .push = push,
		                              .advance = advance,
		                              .finish = finish,
		                              .section = "fill",
		                              .restore = fill_restore,
		                              .save = fill_save,
		                              .release = release };
	struct fill *const fill = STAGE_NEW(struct fill, &ops);
	fill->schema = schema;
	fill->options = *options;
	for (size_t column = 0; column < schema->columns.count; column++)
		LIST_ADD(fill->gaps, options->gaps[column]);
	fill->window_column = schema_with_role(schema, COLUMN_WINDOW);
	fill->resolution_column = schema_with_role(schema, COLUMN_RESOLUTION);
	fill->emitter = emitter_new(&fill->stage, schema, threads);
	return &fill->stage;
}

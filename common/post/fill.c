#include "post/fill.h"

#include "base/fail.h"
#include "run/emit.h"
#include "table/datum_codec.h"
#include "value/arithmetic.h"

#include <stdlib.h>

enum { FILLED_ROWS_MAX = 10000000 };
#define NO_ROW SIZE_MAX

/* A result that is held. Its values are in fill->values. */
struct row {
	instant window;
	size_t next; /* of the same key */
};

/* What one column of one key has to go on. */
struct known {
	union datum value; /* the last that was not NULL */
	instant window;
	bool exists;
	size_t ahead; /* for linear: no row before this one has a value still to come */
};

/* One key. */
struct track {
	instant last_window; /* that had a row */
	bool started;
	size_t next_row, last_row;
	struct known columns[];
};

struct filled_column {
	size_t index; /* in the schema */
	enum storage storage;
	enum gap gap;
	bool is_number;
};

/* What an earlier run knew of a key. It waits for the stage to open, which settles the columns. */
struct restored_track {
	struct span key;
	instant last_window;
	union datum *values; /* for each column of the schema */
};

struct fill {
	struct stage stage;
	const struct schema *schema;
	struct fill_options options;
	LIST(enum gap) gaps;
	LIST(struct filled_column) columns; /* the values that are shown */
	size_t window_column, resolution_column;
	struct emitter *emitter;

	LIST(struct restored_track) restored;
	struct keymap tracks;
	LIST(struct row) rows;
	LIST(union datum) values;
	struct arena memory, next_memory; /* of the values; what is known moves from one to the other */
	struct span zero;
	struct buf written;

	/* Where the output has got to. */
	struct window window;
	struct sort_item *keys;
	size_t next_key, next_row;
	bool window_has_rows, is_done;
	instant until, watermark;
};

static struct track *track_of(struct fill *fill, struct span key)
{
	const size_t known = fill->tracks.keys.count, id = keymap_add(&fill->tracks, key);
	struct track *const track = keymap_value(&fill->tracks, id);
	if (id == known)
		*track = (struct track){ .started = !fill->options.is_incremental, .next_row = NO_ROW };
	return track;
}

static void resume_track(struct fill *fill, const struct restored_track *restored)
{
	struct track *const track = track_of(fill, restored->key);
	track->started = true;
	track->last_window = restored->last_window;
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		const union datum value = restored->values[column.index];
		track->columns[i] = (struct known){ .value = value, .exists = !datum_is_null(value, column.storage) };
	}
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
	for (size_t i = 0; i < fill->restored.count; i++)
		resume_track(fill, &fill->restored.at[i]);
	stage_open(stage->next);
}

static void push(struct stage *stage, struct batch *batch)
{
	struct fill *const fill = (struct fill *)stage;
	const struct span *const keys = schema_join_keys(fill->schema, batch);
	worker_await_turn(batch->worker);
	for (size_t row = 0; row < batch->count; row++) {
		struct track *const track = track_of(fill, keys[row]);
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

static union datum held_value(const struct fill *fill, size_t row, size_t column)
{
	return fill->values.at[row * fill->columns.count + column];
}

static void put_held_values(struct fill *fill, struct track *track, struct batch *batch)
{
	const size_t row = track->next_row;
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		const union datum value = held_value(fill, row, i);
		datum_put(batch, column.index, batch->count, column.storage, value);
		if (!datum_is_null(value, column.storage))
			track->columns[i] = (struct known){ value, fill->window.start, true, track->columns[i].ahead };
	}
	track->last_window = fill->window.start;
	track->started = true;
	track->next_row = fill->rows.at[row].next;
}

static union datum interpolated(struct fill *fill, struct track *track, size_t index, struct arena *arena)
{
	const struct filled_column column = fill->columns.at[index];
	struct known *const known = &track->columns[index];
	known->ahead = MAX(known->ahead, track->next_row);
	while (known->ahead != NO_ROW && datum_is_null(held_value(fill, known->ahead, index), column.storage))
		known->ahead = fill->rows.at[known->ahead].next;
	if (!column.is_number || !known->exists || known->ahead == NO_ROW)
		return datum_null(column.storage);
	const struct number before = datum_number(known->value, column.storage, arena);
	const struct number after = datum_number(held_value(fill, known->ahead, index), column.storage, arena);
	const instant earlier = known->window, now = fill->window.start, later = fill->rows.at[known->ahead].window;
	if (fill->options.stale_after > 0 && later - earlier > fill->options.stale_after)
		return datum_null(column.storage);
	const struct number weighted =
	        number_add(number_multiply(before, number_wide(later - now, 9, arena), arena),
	                   number_multiply(after, number_wide(now - earlier, 9, arena), arena), arena);
	const struct number value = number_divide(weighted, number_wide(later - earlier, 9, arena), arena);
	return datum_of_number(number_round(value, SHOWN_DIGITS, INT32_MAX, arena), column.storage, &fill->written,
	                       arena);
}

static union datum zero_for(const struct fill *fill, enum storage storage)
{
	if (storage == AS_CELLS)
		return (union datum){ .cell = fill->zero };
	return storage == AS_NUMBERS ? (union datum){ .number = number_small(0, 0) } : datum_null(storage);
}

static bool is_stale_at(const struct fill *fill, const struct track *track, instant window)
{
	return fill->options.stale_after > 0 && window - track->last_window >= fill->options.stale_after;
}

static union datum missing_value(struct fill *fill, struct track *track, size_t index, struct arena *arena)
{
	const enum fill_kind kind = fill->options.kind;
	const struct filled_column column = fill->columns.at[index];
	const struct known *const known = &track->columns[index];
	switch (column.gap) {
	case GAP_ZERO:
		return zero_for(fill, column.storage);
	case GAP_RUNNING:
		return known->exists ? known->value : zero_for(fill, column.storage);
	case GAP_SUM:
		return kind == FILL_ZERO ? zero_for(fill, column.storage) : datum_null(column.storage);
	case GAP_FILLED:
		if (kind == FILL_LINEAR)
			return interpolated(fill, track, index, arena);
		if (kind == FILL_ZERO)
			return zero_for(fill, column.storage);
		if (kind == FILL_PREVIOUS && known->exists && !is_stale_at(fill, track, fill->window.start))
			return known->value;
		return datum_null(column.storage);
	default:
		return datum_null(column.storage);
	}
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
		for (size_t i = 0; i < fill->columns.count; i++)
			datum_put(batch, fill->columns.at[i].index, batch->count, fill->columns.at[i].storage,
			          missing_value(fill, track, i, &batch->scratch));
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
		track_of(fill, EMPTY_SPAN);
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

static instant advance(struct stage *stage, instant watermark)
{
	struct fill *const fill = (struct fill *)stage;
	write_through(fill, watermark);
	forget_written(fill);
	const instant later_due = stage_advance(stage->next, watermark);
	return fill->tracks.keys.count > 0 ? MIN(grid_first(fill->schema->grid, watermark).end, later_due) : later_due;
}

static void finish(struct stage *stage)
{
	write_through((struct fill *)stage, END_OF_TIME);
	stage_finish(stage->next);
}

static void save_track(const struct fill *fill, const struct track *track, struct buf *out)
{
	encode_wide(out, track->last_window);
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		if (!track->columns[i].exists)
			continue;
		encode_uint(out, column.index + 1);
		encode_datum(out, track->columns[i].value, column.storage);
	}
	encode_uint(out, 0);
}

static void save(struct stage *stage, instant watermark, struct buf *out)
{
	struct fill *const fill = (struct fill *)stage;
	write_through(fill, watermark);
	forget_written(fill);
	encode_wide(out, fill->window.start);
	encode_wide(out, fill->window.end);
	encode_uint(out, fill->tracks.keys.count);
	for (size_t id = 0; id < fill->tracks.keys.count; id++) {
		encode_text(out, fill->tracks.keys.at[id]);
		save_track(fill, keymap_value(&fill->tracks, id), out);
	}
	keymap_free(&fill->tracks);
}

static void restore(struct stage *stage, struct decoder *in)
{
	struct fill *const fill = (struct fill *)stage;
	const struct column *const columns = fill->schema->columns.at;
	const size_t count = fill->schema->columns.count;
	fill->window.start = decode_wide(in);
	fill->window.end = decode_wide(in);
	for (size_t left = decode_count(in); left > 0; left--) {
		struct restored_track track = { .key = decode_text(in) };
		track.last_window = decode_wide(in);
		track.values = arena_alloc(&fill->memory, count * sizeof *track.values);
		for (size_t column = 0; column < count; column++)
			track.values[column] = datum_null(columns[column].storage);
		for (size_t place = decode_choice(in, count + 1); place > 0; place = decode_choice(in, count + 1))
			track.values[place - 1] = decode_datum(in, columns[place - 1].storage, &fill->memory);
		LIST_ADD(fill->restored, track);
	}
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
		                              .restore = restore,
		                              .save = save,
		                              .release = release };
	static const char zero[1 + PADDING] = "0";
	struct fill *const fill = STAGE_NEW(struct fill, &ops);
	fill->schema = schema;
	fill->options = *options;
	for (size_t column = 0; column < schema->columns.count; column++)
		LIST_ADD(fill->gaps, options->gaps[column]);
	fill->window_column = schema_with_role(schema, COLUMN_WINDOW);
	fill->resolution_column = schema_with_role(schema, COLUMN_RESOLUTION);
	fill->emitter = emitter_new(&fill->stage, schema, threads);
	fill->zero = (struct span){ zero, 1 };
	return &fill->stage;
}

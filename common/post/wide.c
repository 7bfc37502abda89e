#include "post/wide.h"

#include "base/fail.h"
#include "run/emit.h"
#include "table/datum_codec.h"

#include <stdlib.h>

struct key_state {
	size_t first_column; /* in the wide rows */
	uint64_t last_row;   /* the latest wide row that it is in, from 1 */
};

struct wide_stage {
	struct stage stage;
	const struct schema *tall;
	struct schema *wide;
	struct spool *spool;
	size_t threads;
	size_t window_column; /* of the tall rows, or NO_COLUMN */
	LIST(size_t) values;  /* likewise */
	struct keymap keys;

	/* A wide row is its window and the label of that, then for each key its id plus 1 and its values, then 0. */
	struct buf rows;
	instant window;
	bool has_labels;
	uint64_t row_count;
	size_t rows_in_pages;
	LIST(struct wide_page {
		struct page page;
		size_t row_count;
	}) pages;

	size_t next_page;
	struct wide_local {
		struct page page;
		struct buf bytes;
		struct decoder left;
	} * locals;
};

static void open_wide(struct stage *stage)
{
	struct wide_stage *const own = (struct wide_stage *)stage;
	for (size_t column = 0; column < own->tall->columns.count; column++) {
		const enum column_role role = own->tall->columns.at[column].role;
		if (role == COLUMN_VALUE || role == COLUMN_RESOLUTION)
			LIST_ADD(own->values, column);
	}
}

static void put_page(struct wide_stage *own)
{
	LIST_ADD(own->pages, (struct wide_page){ spool_put(own->spool, buf_span(&own->rows)),
	                                         own->row_count - own->rows_in_pages });
	own->rows_in_pages = own->row_count;
	own->rows.len = 0;
}

static void start_row(struct wide_stage *own, instant window, const struct span *label)
{
	if (own->row_count > 0)
		encode_uint(&own->rows, 0);
	if (own->rows.len > PAGE_NEARLY_FULL)
		put_page(own);
	own->row_count++;
	own->window = window;
	own->has_labels = label != NULL;
	encode_wide(&own->rows, window);
	encode_padded_text(&own->rows, label ? *label : EMPTY_SPAN);
}

static void push(struct stage *stage, struct batch *batch)
{
	struct wide_stage *const own = (struct wide_stage *)stage;
	batch_remove_dropped(batch);
	const struct span *const keys = schema_join_keys(own->tall, batch);
	const instant *const windows = own->window_column != NO_COLUMN ? batch->instants[own->window_column] : NULL;
	const struct span *const labels = windows ? batch->cells[own->window_column] : NULL;
	uint32_t *const ids = BATCH_VECTOR(batch, uint32_t);
	worker_await_turn(batch->worker);
	keymap_add_all(&own->keys, keys, batch->count, ids);
	if (own->keys.keys.count * own->values.count + (windows != NULL) > COLUMNS_MAX)
		fail(EXIT_DATA, "--wide would go past the limit of 65,536 columns");
	for (size_t row = 0; row < batch->count; row++) {
		const instant window = windows ? windows[row] : NO_TIME;
		if (own->row_count == 0 || window != own->window)
			start_row(own, window, labels ? &labels[row] : NULL);
		struct key_state *const key = keymap_value(&own->keys, ids[row]);
		if (key->last_row == own->row_count)
			fail(EXIT_DATA,
			     "--wide has room for one result of \"%s\" in a window, and there are bins of two widths "
			     "(-i merges them)",
			     show(keys[row]).text);
		key->last_row = own->row_count;
		encode_uint(&own->rows, ids[row] + 1);
		for (size_t i = 0; i < own->values.count; i++) {
			const enum storage storage = own->tall->columns.at[own->values.at[i]].storage;
			encode_datum(&own->rows, datum_get(batch, own->values.at[i], row, storage), storage);
		}
	}
}

static void add_column(struct wide_stage *own, struct span key, struct column value, struct buf *name)
{
	name->len = 0;
	for (size_t i = 0; i < key.len; i++)
		buf_add_byte(name, key.ptr[i] == '\t' ? '_' : key.ptr[i]);
	if (own->values.count > 1) {
		buf_add_byte(name, '_');
		buf_add(name, value.name);
	}
	/* A header of one empty name would be a blank line. */
	if (name->len == 0 && own->keys.keys.count == 1 && own->window_column == NO_COLUMN)
		buf_add(name, SPAN("\\N"));
	value.name = buf_span(name);
	value.role = COLUMN_VALUE;
	if (schema_exact(own->wide, value.name) != NO_COLUMN)
		fail(EXIT_DATA, "--wide would give two columns the name \"%s\" (-g NAME=EXPR can make other keys)",
		     show(value.name).text);
	schema_add_column(own->wide, value);
}

static void add_columns(struct wide_stage *own)
{
	struct sort_item *const sorted = keymap_sorted(&own->keys);
	struct buf name = { 0 };
	for (size_t i = 0; i < own->keys.keys.count; i++) {
		const size_t id = keymap_id_of(&own->keys, sorted[i]);
		((struct key_state *)keymap_value(&own->keys, id))->first_column = own->wide->columns.count;
		for (size_t value = 0; value < own->values.count; value++)
			add_column(own, own->keys.keys.at[id], own->tall->columns.at[own->values.at[value]], &name);
	}
	buf_free(&name);
	free(sorted);
	own->wide->time_style = own->tall->time_style;
	schema_freeze(own->wide);
}

static size_t claim_page(void *context, size_t thread)
{
	struct wide_stage *const own = context;
	if (own->next_page == own->pages.count)
		return 0;
	own->locals[thread].page = own->pages.at[own->next_page].page;
	return own->pages.at[own->next_page++].row_count;
}

static void read_row(const struct wide_stage *own, struct decoder *in, struct batch *batch, size_t row)
{
	const instant window = decode_wide(in);
	const struct span label = decode_text(in);
	if (own->window_column != NO_COLUMN)
		batch_instants(batch, 0)[row] = window;
	if (own->has_labels)
		batch_cells(batch, 0)[row] = label;
	for (uint64_t id_plus_one; (id_plus_one = decode_uint(in)) > 0;) {
		const size_t first =
		        ((const struct key_state *)keymap_value(&own->keys, id_plus_one - 1))->first_column;
		for (size_t column = first; column < first + own->values.count; column++) {
			const enum storage storage = own->wide->columns.at[column].storage;
			datum_put(batch, column, row, storage, decode_datum(in, storage, &batch->scratch));
		}
	}
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct wide_stage *const own = context;
	struct wide_local *const local = &own->locals[batch->worker->index];
	if (first == 0) {
		spool_take(own->spool, local->page, &local->bytes);
		local->left = decoder_of(buf_span(&local->bytes));
	}
	for (size_t column = 0; column < batch->column_count; column++) {
		const enum storage storage = own->wide->columns.at[column].storage;
		for (size_t row = 0; row < batch->count; row++)
			datum_put(batch, column, row, storage, datum_null(storage));
	}
	for (size_t row = 0; row < batch->count; row++)
		read_row(own, &local->left, batch, row);
}

static void finish(struct stage *stage)
{
	struct wide_stage *const own = (struct wide_stage *)stage;
	if (own->row_count > 0) {
		encode_uint(&own->rows, 0);
		put_page(own);
	}
	add_columns(own);
	stage_open(stage->next);
	struct emitter *const emitter = emitter_new(stage, own->wide, own->pages.count > 1 ? own->threads : 1);
	emit_claimed(emitter, claim_page, make_batch, own);
	stage_finish(stage->next);
	emitter_free(emitter);
}

static void release(struct stage *stage)
{
	struct wide_stage *const own = (struct wide_stage *)stage;
	for (size_t thread = 0; thread < own->threads; thread++)
		buf_free(&own->locals[thread].bytes);
	free(own->locals);
	free(own->values.at);
	free(own->pages.at);
	buf_free(&own->rows);
	keymap_free(&own->keys);
}

struct stage *wide_stage_new(const struct schema *tall, struct schema *wide, struct run *run)
{
	static const struct stage_ops ops = {
		.holds_rows = true, .open = open_wide, .push = push, .finish = finish, .release = release
	};
	if (schema_with_role(tall, COLUMN_KEY) == NO_COLUMN)
		fail(EXIT_USAGE, "--wide needs -g, whose keys name the columns");
	if (schema_with_role(tall, COLUMN_WINDOW_END) != NO_COLUMN)
		fail(EXIT_USAGE, "--wide needs windows that all keys share, as -i makes them");
	struct wide_stage *const stage = STAGE_NEW(struct wide_stage, &ops);
	stage->tall = tall;
	stage->wide = wide;
	stage->spool = run_spool(run);
	stage->threads = run_threads(run);
	stage->locals = NEW(struct wide_local, stage->threads);
	stage->keys.value_size = sizeof(struct key_state);
	stage->window_column = schema_with_role(tall, COLUMN_WINDOW);
	wide->grid = tall->grid;
	if (stage->window_column != NO_COLUMN)
		schema_add_column(wide, tall->columns.at[stage->window_column]);
	return &stage->stage;
}

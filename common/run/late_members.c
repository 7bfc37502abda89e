#include "run/late_members.h"

#include "run/emit.h"

#include <stdlib.h>

struct late_members {
	struct stage stage;
	struct run *run;
	const struct schema *input;
	struct schema output; /* a copy of `input` that owns nothing, unless rows are held */
	bool holds;

	/* Each held row is a line: its cells, those that the tool added, and then its names and values. */
	size_t row_width;
	struct keymap names;
	LIST(struct page) pages;
	struct buf page;
	size_t next_page;
	struct span unread;
};

static void open_stage(struct stage *stage)
{
	struct late_members *const own = (struct late_members *)stage;
	own->holds = run_schema(own->run)->has_late_members;
	if (!own->holds)
		stage_open(stage->next);
}

static void end_page(struct late_members *own)
{
	if (own->page.len > 0)
		LIST_ADD(own->pages, spool_put(run_spool(own->run), buf_span(&own->page)));
	own->page.len = 0;
}

static void hold_row(struct late_members *own, const struct batch *batch, size_t row)
{
	enum { ROOM_FOR_COUNT = 64 };
	const struct span whole = batch->rows[row], cells = span_first_cells(whole, batch->row_width);
	const struct span members = span_after(whole, cells.len);
	if (own->page.len + whole.len + ROOM_FOR_COUNT > PAGE_BYTES)
		end_page(own);
	buf_add(&own->page, cells);
	for (size_t column = batch->row_width; column < batch->column_count; column++) {
		buf_add_byte(&own->page, '\t');
		number_write(&own->page, batch->numbers[column][row]);
	}
	buf_add(&own->page, members);
	buf_add_byte(&own->page, '\n');

	struct span rest = span_after(members, members.len > 0), name, value;
	while (members.len > 0 && span_split(&rest, '\t', &name) && span_split(&rest, '\t', &value))
		keymap_add(&own->names, name);
	if (own->input->columns.count + own->names.keys.count > COLUMNS_MAX)
		fail(EXIT_DATA, "the rows to write go past the limit of 65,536 columns (-c names those to keep)");
}

static void push(struct stage *stage, struct batch *batch)
{
	struct late_members *const own = (struct late_members *)stage;
	if (!own->holds) {
		stage_push(stage->next, batch);
		return;
	}
	worker_await_turn(batch->worker);
	own->row_width = batch->row_width;
	for (size_t row = 0; row < batch->count; row++)
		hold_row(own, batch, row);
}

static void flush(struct stage *stage, struct worker *worker)
{
	if (!((struct late_members *)stage)->holds)
		stage_flush(stage->next, worker);
}

/* The late members go before the columns that the tool added. */
static void lay_out_columns(struct late_members *own)
{
	const struct schema *const input = own->input;
	struct schema *const output = &own->output;
	*output = (struct schema){ .nulls = input->nulls, .form = input->form, .time_style = input->time_style };
	for (size_t column = 0; column < own->row_width; column++)
		schema_add_column(output, input->columns.at[column]);
	for (size_t id = 0; id < own->names.keys.count; id++) {
		const size_t column = schema_add(output, own->names.keys.at[id]);
		/* No vote was taken, so JSON output has a number wherever the cell spells one. */
		typing_declare(output->columns.at[column].typing, TYPE_NUMBER);
	}
	for (size_t column = own->row_width; column < input->columns.count; column++) {
		struct column added = input->columns.at[column];
		added.storage = AS_CELLS;
		schema_add_column(output, added);
	}
	schema_freeze(output);
}

static void add_row(const struct late_members *own, struct batch *batch, struct span line)
{
	const size_t row = batch->count++, late_count = own->names.keys.count;
	struct span cell, name;
	for (size_t column = 0; column < batch->column_count; column++) {
		const bool is_late = column >= own->row_width && column < own->row_width + late_count;
		batch_cells(batch, column)[row] = !is_late && span_split(&line, '\t', &cell) ? cell : EMPTY_SPAN;
	}
	while (span_split(&line, '\t', &name) && span_split(&line, '\t', &cell))
		batch->cells[own->row_width + keymap_find(&own->names, name)][row] = cell;
}

static void generate(void *context, struct batch *batch)
{
	struct late_members *const own = context;
	while (batch->count < batch->capacity) {
		if (own->unread.len == 0) {
			if (own->next_page == own->pages.count)
				return;
			spool_take(run_spool(own->run), own->pages.at[own->next_page++], &own->page);
			own->unread = buf_span(&own->page);
		}
		struct span line;
		span_split(&own->unread, '\n', &line);
		add_row(own, batch, arena_copy(&batch->scratch, line));
	}
}

static void finish(struct stage *stage)
{
	struct late_members *const own = (struct late_members *)stage;
	if (own->holds) {
		end_page(own);
		lay_out_columns(own);
		stage_open(stage->next);
		struct emitter *const emitter = emitter_new(stage, &own->output, 1);
		emit_generated(emitter, 0, generate, own);
		emitter_free(emitter);
	}
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct late_members *const own = (struct late_members *)stage;
	if (own->holds)
		schema_free(&own->output);
	keymap_free(&own->names);
	free(own->pages.at);
	buf_free(&own->page);
}

struct stage *late_members_stage_new(struct run *run, const struct schema **schema)
{
	static const struct stage_ops ops = {
		.open = open_stage, .push = push, .flush = flush, .finish = finish, .release = release
	};
	if (!run_schema(run)->takes_new_names || run_has_watermark(run))
		return NULL;
	run_projection(run)->keeps_late_members = true;
	struct late_members *const own = STAGE_NEW(struct late_members, &ops);
	own->run = run;
	own->input = *schema;
	own->output = **schema;
	*schema = &own->output;
	return &own->stage;
}

#include "rows.h"

#include <stdlib.h>

/* The keys, the other columns, and the count. */
static void lay_out_columns(struct suppress_plan *plan, struct run *run)
{
	const struct schema *const input = run_schema(run);
	const key_list *const keys = &plan->keys;
	struct schema *const output = &plan->output;
	for (size_t i = 0; i < keys->count; i++)
		schema_add_column(
		        output, (struct column){ keys->at[i].name, expr_typing(keys->at[i].expr), .role = COLUMN_KEY });
	for (size_t column = 0; column < input->columns.count; column++) {
		bool is_moved = keys_have_column(keys, column);
		for (size_t i = 0; i < keys->count; i++)
			is_moved |= span_equal(keys->at[i].name, input->columns.at[column].name);
		if (is_moved) {
			projection_add(run_projection(run), column);
			LIST_ADD(plan->moved, column);
		} else {
			schema_add_column(output, input->columns.at[column]);
		}
	}
	if (plan->rule.counts) {
		if (schema_exact(output, SPAN("count")) != NO_COLUMN)
			fail(EXIT_USAGE, "--count would add a second column named count");
		const size_t count = schema_add_column(output, (struct column){ SPAN("count"), .storage = AS_NUMBERS });
		typing_declare(output->columns.at[count].typing, TYPE_NUMBER);
	}
	schema_freeze(output);
}

void suppress_plan_bind(struct suppress_plan *plan, const struct suppress_spec *spec, struct run *run)
{
	struct schema *const input = run_schema(run);
	*plan = (struct suppress_plan){ .rule = spec->rule };
	plan->rule.nulls = &input->nulls;
	run_projection(run)->whole_rows = true;
	if (spec->rule.grid)
		windowing_init(&plan->windowing, run, spec->rule.grid);
	else
		run_need_time(run);
	run_bind_where(run);
	plan->keys = keys_bind_group(run_scope(run), spec->keys);
	plan->id_column = spec->id ? schema_require(input, span_of(spec->id)) : schema_find(input, SPAN("event.id"));
	if (plan->id_column != NO_COLUMN)
		projection_add(run_projection(run), plan->id_column);
	lay_out_columns(plan, run);
}

void suppress_plan_release(struct suppress_plan *plan)
{
	schema_free(&plan->output);
	free(plan->keys.at);
	free(plan->moved.at);
}

struct suppress_rows suppress_rows_read(const struct suppress_plan *plan, struct batch *batch)
{
	const size_t count = plan->keys.count;
	const struct span **const cells = arena_alloc(&batch->scratch, count * sizeof *cells);
	for (size_t i = 0; i < count; i++)
		cells[i] = expr_cells(plan->keys.at[i].expr, (struct evaluation){ .batch = batch });
	return (struct suppress_rows){ plan, batch, cells, count > 0 ? batch_join(batch, cells, count, '\t') : NULL };
}

struct candidate suppress_candidate(const struct suppress_rows *rows, size_t row)
{
	const struct batch *const batch = rows->batch;
	const size_t id = rows->plan->id_column;
	return (struct candidate){ .time = batch->times[row],
		                   .position = batch->position + row,
		                   .count = 1,
		                   .key = rows->keys ? span_trim(rows->keys[row]) : EMPTY_SPAN,
		                   .id = id != NO_COLUMN ? span_trim(batch->cells[id][row]) : EMPTY_SPAN,
		                   .row = EMPTY_SPAN };
}

struct span suppress_row_text(const struct suppress_rows *rows, size_t row, struct buf *room)
{
	const struct suppress_plan *const plan = rows->plan;
	const struct span whole = rows->batch->rows[row];
	size_t most = whole.len;
	for (size_t i = 0; i < plan->keys.count; i++)
		most += rows->key_cells[i][row].len + 1;
	room->len = 0;
	char *to = buf_reserve(room, most);
	for (size_t i = 0; i < plan->keys.count; i++) {
		to = copy_padded(to, rows->key_cells[i][row]);
		*to++ = '\t';
	}
	const char *from = whole.ptr;
	for (size_t i = 0; i < plan->moved.count; i++) {
		const struct span cell = rows->batch->cells[plan->moved.at[i]][row];
		to = copy_padded(to, span_between(from, cell.ptr));
		from = span_end(cell) + 1;
	}
	/* If the last cell has moved, the one before it ends the row, and needs no tab. */
	buf_commit(room, from <= span_end(whole) ? copy_padded(to, span_between(from, span_end(whole))) : to - 1);
	return buf_span(room);
}

void outbox_add(void *outbox, const struct candidate *survivor)
{
	struct outbox *const own = outbox;
	LIST_ADD(own->rows, (struct outgoing){ arena_copy_padded(&own->texts, survivor->row), survivor->count });
	own->bytes += survivor->row.len;
}

void outbox_fill(const struct outbox *outbox, const struct suppress_plan *plan, struct batch *batch, size_t first)
{
	batch->row_width = plan->output.columns.count - plan->rule.counts;
	batch->rows = batch->lines;
	struct number *const counts = plan->rule.counts ? batch_numbers(batch, batch->row_width) : NULL;
	for (size_t row = 0; row < batch->count; row++) {
		batch->rows[row] = outbox->rows.at[first + row].row;
		if (counts)
			counts[row] = number_small((int64_t)outbox->rows.at[first + row].count, 0);
	}
}

void outbox_clear(struct outbox *outbox)
{
	outbox->rows.count = outbox->bytes = 0;
	arena_reset(&outbox->texts);
}

void outbox_release(struct outbox *outbox)
{
	free(outbox->rows.at);
	arena_free(&outbox->texts);
}

#include "cells.h"

static bool starts_with_date(struct span cell)
{
	return cell.len >= sizeof "2026-06-01" - 1 && cell.ptr[4] == '-' && cell.ptr[7] == '-' && is_digit(cell.ptr[0]);
}

/* Whether a cell that was read as a time is RFC 3339, and so carries its zone. */
static bool is_self_evident(struct span cell)
{
	const char *const end = span_end(cell);
	return cell.len > sizeof "2026-06-01T10:00" - 1 && starts_with_date(cell) &&
	       (end[-1] == 'Z' || (end[-3] == ':' && (end[-6] == '+' || end[-6] == '-')));
}

static void respell_times(struct span *cells, const instant *times, bool keeps_plain, bool keeps_zoned,
                          struct time_writer *writer, struct batch *batch)
{
	for (size_t row = 0; row < batch->count; row++) {
		const bool stays =
		        keeps_plain ? starts_with_date(cells[row]) : keeps_zoned && is_self_evident(cells[row]);
		if (!stays && times[row] != NO_TIME)
			cells[row] = arena_copy_padded(&batch->scratch, time_writer_text(writer, times[row]));
	}
}

void cells_make_plain(const struct plan *plan, const struct stored_column *stored, struct time_writer *writer,
                      struct batch *batch)
{
	const struct schema *const schema = plan->input;
	const struct time_column *const time = &plan->time;
	struct typing *const typing = schema->columns.at[stored->column].typing;
	struct span *const cells = batch->cells[stored->column];
	const bool has_format = schema->form.format != NULL;
	if (stored->column == time->columns[0]) {
		respell_times(cells, batch->times, false, !has_format && time->count == 1, writer, batch);
		return;
	}
	for (size_t row = 0; schema->nulls.count > 0 && row < batch->count; row++)
		if (is_null(&schema->nulls, cells[row], TYPE_TEXT))
			cells[row] = EMPTY_SPAN;
	if (typing->type != TYPE_TIME || stored->is_key)
		return;
	/* A cell that is no time is a bad row only where an aggregate needs it. */
	const bool *const none_needed = batch_no_rows(batch);
	respell_times(cells, typing_times(typing, &stored->cursors[batch->worker->index], cells, batch, none_needed),
	              !has_format && schema->form.zone == zone_utc(), !has_format, writer, batch);
}

/* -o table. Rows are shown a sheet at a time, to bound memory; from one sheet to the next, columns only widen. */
#include "output/format.h"
#include "output/screen.h"

#include <stdlib.h>

/* A cell wider than WIDEST_COLUMN pushes the rest of its own line aside, rather than every line. */
enum { SHEET_ROWS = 100000, WIDEST_COLUMN = 100 };

struct sheet {
	LIST(struct span) cells; /* row by row, the header too */
	struct arena texts;
	size_t row_count; /* without the header */
	size_t *widths;
	duration waited; /* with rows in the sheet */
};

static void show_sheet(const struct writer *writer, struct buf *out)
{
	struct sheet *const sheet = writer->own;
	const size_t columns = writer->shown.count;
	for (size_t i = 0; i < sheet->cells.count; i++) {
		const size_t width = screen_width(sheet->cells.at[i]);
		if (width <= WIDEST_COLUMN)
			sheet->widths[i % columns] = MAX(sheet->widths[i % columns], width);
	}
	for (size_t i = 0; i < sheet->cells.count; i++) {
		const struct span cell = sheet->cells.at[i];
		const size_t column = i % columns;
		screen_add_cell(out, cell, MAX(sheet->widths[column], screen_width(cell)),
		                writer_is_numeric(writer, writer->shown.at[column]));
		if (column + 1 < columns)
			buf_add(out, SPAN("  "));
		else
			screen_end_line(out);
	}
	sheet->cells.count = sheet->row_count = 0;
	sheet->waited = 0;
	arena_reset(&sheet->texts);
}

static void begin(struct writer *writer, struct buf *out)
{
	(void)out;
	struct sheet *const sheet = writer->own;
	sheet->widths = NEW(size_t, writer->shown.count);
	for (size_t i = 0; i < writer->shown.count && !writer->options.omit_header; i++)
		LIST_ADD(sheet->cells, writer->schema->columns.at[writer->shown.at[i]].name);
}

static void hold_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	struct sheet *const sheet = writer->own;
	worker_await_turn(batch->worker);
	for (size_t row = 0; row < batch->count; row++) {
		for (size_t i = 0; i < writer->shown.count; i++)
			LIST_ADD(sheet->cells,
			         arena_copy(&sheet->texts, writer_cell(writer, batch, writer->shown.at[i], row)));
		if (++sheet->row_count == SHEET_ROWS)
			show_sheet(writer, out);
	}
	if (writer->options.is_live)
		show_sheet(writer, out);
}

static duration idle(struct writer *writer, duration waited, struct buf *out)
{
	struct sheet *const sheet = writer->own;
	if (sheet->row_count > 0)
		sheet->waited += waited;
	if (sheet->waited >= SECOND)
		show_sheet(writer, out);
	return SECOND / 4;
}

static void finish(struct writer *writer, struct buf *out)
{
	struct sheet *const sheet = writer->own;
	show_sheet(writer, out);
	free(sheet->cells.at);
	free(sheet->widths);
	arena_free(&sheet->texts);
}

const struct output_format table_output = { .name = "table",
	                                    .is_for_people = true,
	                                    .needs_types = true,
	                                    .own_size = sizeof(struct sheet),
	                                    .begin = begin,
	                                    .write = hold_rows,
	                                    .idle = idle,
	                                    .finish = finish };

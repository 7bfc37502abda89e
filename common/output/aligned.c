/* -o table. Rows are shown a sheet at a time, to bound memory; from one sheet to the next, columns only widen. */
#include "output/display.h"
#include "output/screen.h"
#include "output/sheet.h"

#include <stdlib.h>

/* A cell wider than WIDEST_COLUMN pushes the rest of its own line aside, rather than every line. */
enum { SHEET_ROWS = 100000, WIDEST_COLUMN = 100, PORTION = 64 << 10 };

static struct aligned {
	struct sheet sheet;
	size_t *widths;
	bool owes_header, streaming;
	duration waited; /* with rows in the sheet */
	struct buf out;
} aligned;

static void measure(size_t column, struct span cell)
{
	const size_t width = screen_width(cell);
	if (width <= WIDEST_COLUMN)
		aligned.widths[column] = MAX(aligned.widths[column], width);
}

static void add_cell(size_t column, struct span cell)
{
	screen_add_cell(&aligned.out, cell, MAX(aligned.widths[column], screen_width(cell)),
	                sheet_is_numeric(&aligned.sheet, column));
	if (column + 1 < aligned.sheet.column_count)
		buf_add(&aligned.out, SPAN("  "));
	else
		screen_end_line(&aligned.out);
}

static void flush(void)
{
	stdout_write(buf_span(&aligned.out));
	aligned.out.len = 0;
}

static void show_sheet(void)
{
	struct sheet *const sheet = &aligned.sheet;
	for (size_t i = 0; i < sheet->cells.count; i++)
		measure(i % sheet->column_count, sheet->cells.at[i]);
	for (size_t column = 0; aligned.owes_header && column < sheet->column_count; column++) {
		measure(column, sheet->columns[column].name);
		add_cell(column, sheet->columns[column].name);
	}
	aligned.owes_header = false;
	for (size_t row = 0; row < sheet->row_count; row++) {
		for (size_t column = 0; column < sheet->column_count; column++)
			add_cell(column, sheet_row(sheet, row)[column]);
		if (aligned.out.len > PORTION)
			flush();
	}
	flush();
	sheet_clear(sheet);
	aligned.waited = 0;
}

static void begin(struct output *output, const struct heading *heading)
{
	(void)output;
	sheet_begin(&aligned.sheet, heading);
	aligned.widths = NEW(size_t, heading->count);
}

static void take(struct output *output, struct span lines)
{
	(void)output;
	while (lines.len > 0) {
		sheet_take_row(&aligned.sheet, &lines);
		if (aligned.sheet.row_count == SHEET_ROWS || (aligned.streaming && lines.len == 0))
			show_sheet();
	}
}

static void waited(struct output *output, duration time)
{
	(void)output;
	aligned.waited += aligned.sheet.row_count > 0 ? time : 0;
	if (aligned.waited >= SECOND)
		show_sheet();
}

static void end(struct output *output)
{
	(void)output;
	show_sheet();
	stdout_close();
	sheet_free(&aligned.sheet);
	free(aligned.widths);
	buf_free(&aligned.out);
}

struct output *output_table(bool omit_header, bool streaming)
{
	static struct output output = { begin, take, end, waited };
	aligned = (struct aligned){ .owes_header = !omit_header, .streaming = streaming };
	return &output;
}

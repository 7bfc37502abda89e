/* -o table. Rows are shown a sheet at a time, to bound memory; from one sheet to the next, columns only widen. */
#include "output/display.h"
#include "output/screen.h"
#include "output/sheet.h"

#include <stdlib.h>

/* A cell wider than WIDEST_COLUMN pushes the rest of its own line aside, rather than every line. */
enum { SHEET_ROWS = 100000, WIDEST_COLUMN = 100, PORTION = 64 << 10 };

struct aligner {
	struct output output;
	struct sheet sheet;
	size_t *widths;
	bool owes_header, streaming;
	duration waited; /* with rows in the sheet */
	struct buf out;
};

static void measure(struct aligner *own, size_t column, struct span cell)
{
	const size_t width = screen_width(cell);
	if (width <= WIDEST_COLUMN)
		own->widths[column] = MAX(own->widths[column], width);
}

static void add_cell(struct aligner *own, size_t column, struct span cell)
{
	screen_add_cell(&own->out, cell, MAX(own->widths[column], screen_width(cell)),
	                sheet_is_numeric(&own->sheet, column));
	if (column + 1 < own->sheet.column_count)
		buf_add(&own->out, SPAN("  "));
	else
		screen_end_line(&own->out);
}

static void flush(struct aligner *own)
{
	stdout_write(buf_span(&own->out));
	own->out.len = 0;
}

static void show_sheet(struct aligner *own)
{
	struct sheet *const sheet = &own->sheet;
	for (size_t i = 0; i < sheet->cells.count; i++)
		measure(own, i % sheet->column_count, sheet->cells.at[i]);
	for (size_t column = 0; own->owes_header && column < sheet->column_count; column++) {
		measure(own, column, sheet->columns[column].name);
		add_cell(own, column, sheet->columns[column].name);
	}
	own->owes_header = false;
	for (size_t row = 0; row < sheet->row_count; row++) {
		for (size_t column = 0; column < sheet->column_count; column++)
			add_cell(own, column, sheet_row(sheet, row)[column]);
		if (own->out.len > PORTION)
			flush(own);
	}
	flush(own);
	sheet_clear(sheet);
	own->waited = 0;
}

static void begin(struct output *output, const struct heading *heading)
{
	struct aligner *const own = (struct aligner *)output;
	sheet_begin(&own->sheet, heading);
	own->widths = NEW(size_t, heading->count);
}

static void take(struct output *output, struct span lines)
{
	struct aligner *const own = (struct aligner *)output;
	while (lines.len > 0) {
		sheet_take_row(&own->sheet, &lines);
		if (own->sheet.row_count == SHEET_ROWS || (own->streaming && lines.len == 0))
			show_sheet(own);
	}
}

static void waited(struct output *output, duration time)
{
	struct aligner *const own = (struct aligner *)output;
	own->waited += own->sheet.row_count > 0 ? time : 0;
	if (own->waited >= SECOND)
		show_sheet(own);
}

static void end(struct output *output)
{
	struct aligner *const own = (struct aligner *)output;
	show_sheet(own);
	stdout_close();
	sheet_free(&own->sheet);
	free(own->widths);
	buf_free(&own->out);
}

struct output *output_table(bool omit_header, bool streaming)
{
	static struct aligner own;
	own = (struct aligner){ .output = { begin, take, end, waited },
		                .owes_header = !omit_header,
		                .streaming = streaming };
	return &own.output;
}

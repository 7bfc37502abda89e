#include "output/sheet.h"

#include "value/type.h"

#include <stdlib.h>

void sheet_begin(struct sheet *sheet, const struct heading *heading)
{
	sheet->column_count = heading->count;
	sheet->columns = NEW(struct sheet_column, heading->count);
	sheet->empty = heading->empty;
	for (size_t i = 0; i < heading->count; i++)
		sheet->columns[i].name = arena_copy(&sheet->names, heading->names[i]);
}

static void count_cell(struct sheet *sheet, struct sheet_column *column, struct span cell)
{
	if (is_null(&(struct nulls){ 0 }, cell, TYPE_NUMBER) ||
	    (sheet->empty && span_equal(cell, span_of(sheet->empty))))
		return;
	struct number number;
	column->values++;
	column->numbers += !number_parse(cell, LIMITS_OF_SUMS, &sheet->scratch, &number);
}

void sheet_take_row(struct sheet *sheet, struct span *lines)
{
	struct span line;
	span_split(lines, '\n', &line);
	line = arena_copy(&sheet->texts, line);
	for (size_t i = 0; i < sheet->column_count; i++) {
		struct span cell;
		if (!span_split(&line, '\t', &cell))
			cell = EMPTY_SPAN;
		LIST_ADD(sheet->cells, cell);
		count_cell(sheet, &sheet->columns[i], cell);
	}
	sheet->row_count++;
	arena_reset(&sheet->scratch);
}

void sheet_clear(struct sheet *sheet)
{
	sheet->row_count = sheet->cells.count = 0;
	arena_reset(&sheet->texts);
}

void sheet_free(struct sheet *sheet)
{
	free(sheet->columns);
	free(sheet->cells.at);
	arena_free(&sheet->names);
	arena_free(&sheet->texts);
	arena_free(&sheet->scratch);
}

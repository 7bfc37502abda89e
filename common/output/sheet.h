/* Output rows held back for a display, with what is known of their columns. Empty when zeroed. */
#pragma once

#include "base/memory.h"
#include "output/output.h"
#include "value/number.h"

struct sheet {
	struct sheet_column {
		struct span name;
		size_t values, numbers; /* among all rows so far, cleared ones too */
	} * columns;
	size_t column_count, row_count;
	const char *empty;
	LIST(struct span) cells;
	struct arena names, texts, scratch;
};

void sheet_begin(struct sheet *sheet, const struct heading *heading);
void sheet_take_row(struct sheet *sheet, struct span *lines); /* moves *lines past it */
void sheet_clear(struct sheet *sheet);                        /* of its rows */
void sheet_free(struct sheet *sheet);

static inline const struct span *sheet_row(const struct sheet *sheet, size_t row)
{
	return sheet->cells.at + row * sheet->column_count;
}

/* Half or more of its values are numbers, or it has none. */
static inline bool sheet_is_numeric(const struct sheet *sheet, size_t column)
{
	return 2 * sheet->columns[column].numbers >= sheet->columns[column].values;
}

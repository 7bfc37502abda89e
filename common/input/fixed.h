/* What the formats with fixed columns share. */
#pragma once

#include "base/mask.h"
#include "input/parser.h"

enum { FIXED_COLUMNS_MAX = 13 };

#define CHECK_FIXED_COLUMNS(columns) \
	_Static_assert(COUNT_OF(columns) - 1 <= FIXED_COLUMNS_MAX, "raise FIXED_COLUMNS_MAX")

/* Where the cells of the next row go. */
struct row_slots {
	struct span *vectors[FIXED_COLUMNS_MAX]; /* NULL for a column that is not wanted */
	size_t row;
};

static inline struct row_slots slots_of_batch(const struct batch *batch)
{
	struct row_slots slots = { .row = batch->count };
	for (size_t column = 0; column < MIN(batch->column_count, FIXED_COLUMNS_MAX); column++)
		slots.vectors[column] = batch->cells[column];
	return slots;
}

ALWAYS_INLINE void put_cell(const struct row_slots *slots, size_t column, const char *start, const char *end)
{
	if (slots->vectors[column])
		slots->vectors[column][slots->row] = span_between(start, end);
}

/* Puts the cells of a padded line that has no tabs and a line end after it. Returns NULL, or why it is no row. */
typedef const struct line_fault *line_splitter(const struct row_slots *slots, const char *at, const char *end);

/* The `parse` of a format with one row on each line. */
ALWAYS_INLINE void parse_each_line(struct parser *parser, struct batch *batch, line_splitter *split)
{
	struct row_slots slots = slots_of_batch(batch);
	struct line line;
	while (slots.row < batch->capacity && !batch->worker->stopped && parser_next_line(parser, batch, &line)) {
		const struct span text = UNLIKELY(line.has_tabs) ? escape_cell(line.text, &batch->scratch) : line.text;
		const struct line_fault *const fault = split(&slots, text.ptr, span_end(text));
		if (LIKELY(!fault))
			batch->lines[slots.row++] = line.text;
		else
			reject_unless_blank(batch, line.text, fault);
	}
	batch->count = slots.row;
}

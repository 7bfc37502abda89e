/* Splitting single lines of delimited text, and telling names from data. For the few lines that are looked at one by
 * one; scan.h is for the rest. All text is padded. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "input/layout.h"
#include "time/timestamp.h"

typedef LIST(struct span) span_list;

#define CSV_SEPARATORS ",;\t"

/* The closing quote of a cell, looked for from `at` on, or NULL. Doubled quotes are passed over. */
const char *find_closing_quote(const char *at, const char *end);

/* Turns what stands between two separators into a cell, spelled as in TSV, and adds those that it holds to
 * *line_breaks. Returns false, and leaves both as they are, if text follows its closing quote. */
bool decode_cell(struct span *cell, struct dialect dialect, struct arena *arena, size_t *line_breaks);

/* Cuts the first record off the text, which may end without a line end, and gives its cells, decoded and trimmed.
 * Returns false, and leaves the text, if a quote is not closed. A line that was cut within a quote is split as if it
 * had none. */
bool split_record(struct span *text, struct dialect dialect, struct arena *arena, span_list *cells);

size_t count_unquoted(struct span line, char byte);
char first_unquoted(struct span line, const char *bytes); /* the first of these that it has outside quotes, or 0 */

size_t count_filled(const struct span *cells, size_t count);
bool cell_is_number(struct span cell);
bool cell_is_time(struct span cell, const struct time_form *form); /* and no bare number or month */

struct cell_kinds {
	size_t filled, numbers, times;
};

struct cell_kinds cell_kinds_of(const span_list *cells, const struct time_form *form);

static inline bool has_values(struct cell_kinds kinds)
{
	return kinds.numbers > 0 || kinds.times > 0;
}

/* A line with a time, or with only numbers, is no header. */
static inline bool is_data(struct cell_kinds kinds)
{
	return kinds.times > 0 || (kinds.numbers > 0 && kinds.numbers == kinds.filled);
}

/* Whether the first has no number or time, and the second has one below a word. */
bool is_header_and_row(const span_list *first, const span_list *second, const struct time_form *form);

/* Whether the cells are these names, spaces and empty last cells aside. */
bool cells_equal_names(const span_list *cells, const struct span *names, size_t name_count);

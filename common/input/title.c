#include "input/title.h"

#include <stdlib.h>

enum { LINES_OF_A_TITLE = 10 };

enum line_kind {
	NOTE,  /* or a bad row: it tells nothing */
	ROW,   /* of the table that the header promises */
	NAMES, /* more of them than the header has */
};

static bool has_digit(struct span line)
{
	for (size_t i = 0; i < line.len; i++)
		if (is_digit(line.ptr[i]))
			return true;
	return false;
}

static enum line_kind kind_of(const struct layout *layout, size_t named, struct span line, const span_list *cells,
                              const struct time_form *form)
{
	const size_t filled = count_filled(cells->at, cells->count);
	if (cells_are_data(cells->at, cells->count, form) && filled >= named)
		return ROW;
	/* Names may be years, but only a header of one name is suspect enough to allow for that. */
	if (filled > named)
		return named == 1 || count_numbers(cells->at, cells->count) == 0 ? NAMES : NOTE;
	const bool fits = named > 1 && cells->count == layout->width && layout->names[layout->width - 1].len > 0;
	return filled > 2 || (fits && has_digit(line)) ? ROW : NOTE;
}

enum title_verdict title_judge(const struct layout *layout, struct span rows, bool at_end, const struct time_form *form)
{
	if (!layout->names || layout->by_name || layout->names[0].len == 0)
		return IS_HEADER;
	const size_t named = count_filled(layout->names, layout->width);
	struct arena arena = { 0 };
	span_list cells = { 0 };
	size_t names_above = 0; /* how many, if the line above was NAMES */
	enum title_verdict verdict = NEEDS_MORE_LINES;
	for (size_t lines = 1; verdict == NEEDS_MORE_LINES; lines++) {
		rows = without_bom_or_nul(rows);
		struct span rest = rows, line;
		if (!next_line(&rest, &line))
			break;
		const char found = (char)(layout->guessed ? first_held(line, ";\t") : 0);
		if (!split_record(&rows, (char)(found ? found : layout->separator), layout->quoted, &arena, &cells))
			break;
		const bool counts = line.len > 0 && line.ptr[0] != '#';
		const enum line_kind kind = counts ? kind_of(layout, named, line, &cells, form) : NOTE;
		/* One wide line is only a bad row. The true header has a row as wide below it. */
		if (counts && names_above > 0 && cells.count >= names_above)
			verdict = IS_TITLE;
		else if (kind == ROW || lines > LINES_OF_A_TITLE)
			verdict = IS_HEADER;
		if (counts)
			names_above = kind == NAMES ? count_filled(cells.at, cells.count) : 0;
	}
	arena_free(&arena);
	free(cells.at);
	if (verdict == NEEDS_MORE_LINES && at_end)
		return names_above > 0 && named == 1 ? IS_TITLE : IS_HEADER;
	return verdict;
}

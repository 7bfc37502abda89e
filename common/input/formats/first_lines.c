/* What a file's first line is, judged by those below it: a title, a header that starts with #, or a cut row. */
#include "input/formats/delimited.h"
#include "input/line_mark.h"

#include <stdlib.h>

enum { LINES_TO_JUDGE_BY = 30 };

struct record {
	const char *start;
	span_list cells;
	struct cell_kinds kinds;
};

/* Goes through the lines, and keeps the first record and the last two. */
struct reader {
	struct first_lines lines;
	size_t count;
	struct record first, previous, current;
	struct arena arena;
};

static void reader_free(struct reader *reader)
{
	free(reader->first.cells.at);
	free(reader->previous.cells.at);
	free(reader->current.cells.at);
	arena_free(&reader->arena);
}

/* The next record that is not blank. False if it has not come. */
static bool read_record(struct reader *reader, struct record *record)
{
	struct first_lines *const lines = &reader->lines;
	do {
		lines->text = without_bom_or_nul(lines->text);
		struct span rest = lines->text, line;
		if (!next_line(&rest, &line))
			return false;
		struct dialect dialect = lines->dialect;
		if (lines->is_separator_guessed && count_unquoted(line, dialect.separator) == 0) {
			const char other = first_unquoted(line, CSV_SEPARATORS);
			dialect.separator = other ? other : dialect.separator;
		}
		record->start = line.ptr;
		if (!split_record(&lines->text, dialect, &reader->arena, &record->cells))
			return false;
		record->kinds = cell_kinds_of(&record->cells, lines->form);
	} while (record->kinds.filled == 0);
	reader->count++;
	return true;
}

static bool advance(struct reader *reader)
{
	const struct record spare = reader->previous;
	reader->previous = reader->current;
	reader->current = spare;
	return read_record(reader, &reader->current);
}

static bool advance_past_comments(struct reader *reader)
{
	bool has_record = advance(reader);
	while (has_record && reader->current.start[0] == '#' && reader->count <= LINES_TO_JUDGE_BY)
		has_record = read_record(reader, &reader->current);
	return has_record;
}

static enum verdict unless_more_comes(const struct reader *reader, bool answer)
{
	if (!reader->lines.is_final)
		return VERDICT_NEEDS_LINES;
	return answer ? VERDICT_YES : VERDICT_NO;
}

/* Whether it has more names than the first line. Names may be years, but only a first line of one cell is suspect
 * enough to allow for that. */
static bool has_more_names(const struct record *first, const struct record *record)
{
	return record->kinds.filled > first->kinds.filled && !is_data(record->kinds) &&
	       (first->kinds.filled == 1 || record->kinds.numbers == 0);
}

/* Whether it is a row of the table that the first line promises. Spreadsheets pad a title with empty cells, and the
 * notes below it too. */
static bool is_row_of(const struct record *first, const struct record *record)
{
	const size_t named = first->kinds.filled, width = first->cells.count;
	if (record->cells.count > width || (width > 1 && 2 * named <= width))
		return false;
	return has_values(record->kinds) ? record->kinds.filled >= named || named == width
	                                 : record->kinds.filled > 2 && record->kinds.filled <= named;
}

static enum verdict judge_title(struct reader *reader, const char **header)
{
	const struct record *const first = &reader->first, *const current = &reader->current;
	if (first->cells.at[0].len == 0 && first->kinds.filled + 1 == first->cells.count)
		return VERDICT_NO; /* the first column is an index with no name */
	bool follows_names = false;
	while (advance_past_comments(reader)) {
		/* One wide line is only a bad row. The true header has a row as wide below it. */
		if (follows_names && current->cells.count >= reader->previous.kinds.filled &&
		    (first->kinds.filled == 1 || has_values(current->kinds)))
			return VERDICT_YES;
		if (is_row_of(first, current) || reader->count > LINES_TO_JUDGE_BY)
			return VERDICT_NO;
		follows_names = has_more_names(first, current);
		*header = current->start;
		if (follows_names && reader->lines.is_separator_guessed) {
			/* The rows below may hold decimal commas. */
			const struct span names = span_between(current->start, reader->lines.text.ptr);
			if (count_unquoted(names, reader->lines.dialect.separator) == 0)
				reader->lines.dialect.separator = first_unquoted(names, CSV_SEPARATORS);
		}
	}
	return unless_more_comes(reader, follows_names && first->kinds.filled == 1);
}

static enum verdict judge_hash_header(struct reader *reader, const char **unused)
{
	(void)unused;
	const struct record *const first = &reader->first, *const current = &reader->current;
	const size_t width = first->cells.count;
	if (width < 2 || first->kinds.filled < width || has_values(first->kinds))
		return VERDICT_NO;
	do {
		if (!advance(reader))
			return unless_more_comes(reader, true);
		if (current->cells.count != width ||
		    is_fields_line(span_between(current->start, reader->lines.text.ptr)))
			return VERDICT_NO;
	} while (current->start[0] == '#' && reader->count <= LINES_TO_JUDGE_BY);
	if (has_values(current->kinds) || current->start[0] == '#')
		return VERDICT_YES;
	if (!advance(reader))
		return unless_more_comes(reader, true);
	const bool is_marked = has_line_mark(span_between(current->start, reader->lines.text.ptr));
	const bool is_comment =
	        !is_marked && is_header_and_row(&reader->previous.cells, &current->cells, reader->lines.form);
	return is_comment ? VERDICT_NO : VERDICT_YES;
}

static enum verdict judge_cut_row(struct reader *reader, const char **whole_row)
{
	const size_t width = reader->first.cells.count;
	if (!advance_past_comments(reader))
		return unless_more_comes(reader, false);
	const size_t second_width = reader->current.cells.count;
	*whole_row = reader->current.start;
	if (second_width == width)
		return VERDICT_NO;
	if (!advance_past_comments(reader))
		return unless_more_comes(reader, second_width > width);
	return reader->current.cells.count == second_width ? VERDICT_YES : VERDICT_NO;
}

static enum verdict judge_with(enum verdict (*judge)(struct reader *, const char **), struct first_lines lines,
                               const char **found)
{
	struct reader reader = { .lines = lines };
	const enum verdict verdict =
	        read_record(&reader, &reader.first) ? judge(&reader, found) : unless_more_comes(&reader, false);
	reader_free(&reader);
	return verdict;
}

enum verdict starts_with_title(struct first_lines lines, const char **header)
{
	return judge_with(judge_title, lines, header);
}

enum verdict starts_with_hash_header(struct first_lines lines)
{
	return judge_with(judge_hash_header, lines, NULL);
}

enum verdict starts_with_cut_row(struct first_lines lines, const char **whole_row)
{
	return judge_with(judge_cut_row, lines, whole_row);
}

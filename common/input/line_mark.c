/* Which lines the TSV reader would not take as they stand. The answers come from the reader's own functions. */
#include "input/line_mark.h"

#include "input/formats/delimited.h"
#include "input/formats/table_signs.h"
#include "input/parser.h"
#include "input/recognise.h"

#include <stdlib.h>

static span_list cells_of(struct span line)
{
	span_list cells = { 0 };
	(void)split_record(&line, (struct dialect){ '\t', .has_escapes = true }, NULL, &cells);
	return cells;
}

static struct time_form usual_form(void)
{
	return (struct time_form){ .zone = zone_utc(), .now = instant_now() };
}

static bool loses_start(struct span line)
{
	return has_line_mark(line) || without_bom_or_nul(line).len < line.len;
}

/* Whether the header is sure to be recognised as that of a TSV file, whatever rows follow. */
static bool is_recognised(struct span header, const struct time_form *form)
{
	struct buf text = { 0 };
	buf_add(&text, header);
	buf_add_byte(&text, '\n');
	struct recogniser seen = { 0 };
	const struct recognition found = recognise(&seen, buf_span(&text), true, &(struct input_settings){ 0 }, form);
	buf_free(&text);
	/* Tabs that only indent the line do not show a table. */
	const bool is_indented = header.ptr[0] == '\t' && table_separator(header) != '\t' && found.is_default;
	const bool is_tsv = found.format == &tsv_format && found.doubtful_header.len == 0 && !is_indented;
	return is_tsv && (seen.lines == 0 || seen.is_first_foreign);
}

bool header_needs_mark(struct span header)
{
	const struct time_form form = usual_form();
	span_list names = cells_of(header);
	const struct cell_kinds kinds = cell_kinds_of(&names, &form);
	const size_t width = names.count;
	const bool has_index = width == 2 && names.at[0].len == 0;
	const bool may_be_title = width > 1 && kinds.filled == 1 && !has_index;
	free(names.at);
	const bool is_comment =
	        span_starts(header, SPAN("#")) &&
	        (width == 1 || kinds.filled < width || has_values(kinds) || span_starts(header, SPAN("# ")));
	return kinds.filled == 0 || is_data(kinds) || may_be_title || is_comment || loses_start(header) ||
	       header_is_quoted(header) || table_has_directive(header) || !is_recognised(header, &form);
}

bool row_needs_mark(struct span header, struct span row)
{
	if (loses_start(row) || is_blank(row, '\t'))
		return true;
	/* Below a header that starts with #, such a row could be taken for the header of a Zeek log. */
	if (header.ptr[0] == '#' && row.ptr[0] == '#' && table_has_directive(row))
		return true;
	struct span name, cell;
	while (span_split(&header, '\t', &name) && span_split(&row, '\t', &cell))
		if (!span_equal(span_trim(name), span_trim(cell)))
			return false;
	return true;
}

static bool rows_look_like_table(struct span first, struct span second)
{
	const struct time_form form = usual_form();
	span_list names = cells_of(first), cells = cells_of(second);
	const bool is_table = is_header_and_row(&names, &cells, &form);
	free(names.at);
	free(cells.at);
	return is_table;
}

void row_watch_start(struct row_watch *watch, struct span unmarked_header)
{
	watch->is_for_hash = unmarked_header.ptr[0] == '#';
	const bool may_be_banner = span_count(unmarked_header, '\t') == 0 && !is_single_name(unmarked_header);
	watch->rows_left = watch->is_for_hash || may_be_banner ? SAMPLE_ROWS : 0;
}

bool row_watch_needs_mark(struct row_watch *watch, struct span row)
{
	watch->rows_left--;
	if (!watch->is_for_hash) {
		const struct time_form form = usual_form();
		if (!has_line_mark(row) && (is_single_value(row, &form) || is_foreign_to_all(row, &form)))
			return false;
		watch->rows_left = 0;
		return !has_line_mark(row);
	}
	if (watch->first_row.len == 0) {
		if (row.ptr[0] != '#')
			buf_add(&watch->first_row, row);
		return false;
	}
	watch->rows_left = 0;
	return !has_line_mark(row) && rows_look_like_table(buf_span(&watch->first_row), row);
}

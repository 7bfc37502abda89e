/* The lines of tsv and csv that fail the quick tests: comments, repeated headers, blank lines, bad rows, and rows that
 * only look like one of those. */
#include "input/formats/delimited_parser.h"
#include "input/line_mark.h"

#include <stdio.h>

struct odd_line {
	struct span as_read;
	struct span text; /* without a BOM, NULs or a mark */
	const uint32_t *marks;
	size_t cell_count;
	bool needs_decoding, is_marked;
};

static void rescan_from(struct parser *parser, const char *start)
{
	struct delimited *const own = parser->own;
	parser->text = span_between(start, span_end(parser->text));
	own->next_end = own->scan.end_count = 0;
}

size_t measure_quoted_record(struct parser *parser, struct batch *batch)
{
	const struct delimited *const own = parser->own;
	struct record_progress progress = { 0 };
	size_t len;
	const enum record_ending ending = record_follow(own->layout, parser->text, &progress, &len);
	if (ending == RECORD_WHOLE)
		return len;
	struct span spoilt = { parser->text.ptr,
		               ending == RECORD_OPEN ? record_open_len(parser->text, &progress) : len };
	rescan_from(parser, span_end(spoilt));
	parser->lines += count_line_ends(spoilt);
	spoilt = without_bom_or_nul(spoilt);
	while (is_line_end(span_end(spoilt)[-1]))
		spoilt.len--;
	if (spoilt.ptr[0] != '#' || count_unquoted(spoilt, own->dialect.separator) + 1 == own->layout->width)
		worker_reject(batch->worker,
		              (struct bad_row){ .line = spoilt, .problem = "has a quote that is never closed" });
	return 0;
}

/* Whether the scanner took a cut quote for one that holds line breaks. If so, the spoilt lines are consumed. */
static bool consume_cut_quote(struct parser *parser, struct batch *batch, struct span record)
{
	struct delimited *const own = parser->own;
	const struct span unscanned = parser->text;
	parser->text = span_between(record.ptr, span_end(unscanned));
	if (measure_quoted_record(parser, batch) > 0) {
		parser->text = unscanned;
		return false;
	}
	own->cut_quote_end = span_end(record);
	return true;
}

void reject_cell_count(struct batch *batch, struct span line, size_t count, size_t width, const char *hint)
{
	enum { ROOM = 96 };
	char *const problem = arena_alloc(&batch->worker->bad_texts, ROOM);
	if (count > COLUMNS_MAX)
		(void)snprintf(problem, ROOM, "goes past the limit of 65,536 columns");
	else
		(void)snprintf(problem, ROOM, "has %zu cell%s, not %zu", count, count == 1 ? "" : "s", width);
	worker_reject(batch->worker, (struct bad_row){ .line = line, .problem = problem, .hint = hint });
}

static void reject_width(const struct parser *parser, struct batch *batch, struct span line, size_t count, size_t width)
{
	const struct layout *const layout = ((const struct delimited *)parser->own)->layout;
	const bool may_be_csv = !layout->by_name && !layout->dialect.quoted && memchr(line.ptr, '"', line.len);
	reject_cell_count(batch, line, count, width, may_be_csv ? "-f csv reads quoted cells" : NULL);
}

/* Whether a line that starts with # is a comment, a new header or the sign of a failure, and so no row. */
static bool consume_hash_line(struct parser *parser, struct batch *batch, const struct odd_line *line)
{
	struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	const bool could_be_row = !layout->by_name && line->cell_count == layout->width;
	if (is_error_line(line->text) && !(could_be_row && own->dialect.separator == '\t')) {
		reject_error_line(batch, line->text);
	} else if (layout->by_name && is_fields_line(line->text) && !span_equal(line->text, layout->header)) {
		rescan_from(parser, span_end(line->text));
		struct span line_end;
		next_line(&parser->text, &line_end);
		const struct layout old = *layout;
		arena_reset(&own->layouts);
		delimited_set_layout(parser, batch, layout_from_later_fields(line->text, old, &own->layouts));
	}
	/* Exchange writes a #Fields: line below a CSV header with the same names. */
	return !could_be_row || (layout->dialect.quoted && is_fields_line(line->text));
}

/* Puts the line's cells into own->cells. Returns the first that is broken, or NULL. */
static const struct span *split_cells(struct delimited *own, const struct odd_line *line, struct arena *arena)
{
	own->cells.count = 0;
	LIST_RESERVE(own->cells, line->cell_count);
	const struct span *broken = NULL;
	size_t counted_before = 0; /* line breaks */
	for (size_t i = 0; i < line->cell_count; i++) {
		struct span *const cell = &own->cells.at[own->cells.count++];
		*cell = span_between(i > 0 ? own->scanned + line->marks[i] : line->text.ptr,
		                     own->scanned + line->marks[i + 1] - 1);
		if (!line->needs_decoding && own->dialect.quoted && cell->ptr[0] == '"')
			*cell = (struct span){ cell->ptr + 1, cell->len - 2 };
		else if (line->needs_decoding && !decode_cell(cell, own->dialect, arena, &counted_before) && !broken)
			broken = cell;
	}
	return broken;
}

static void drop_last_spaces(struct delimited *own)
{
	span_list *const cells = &own->cells;
	while (own->dialect.separator == ' ' && cells->count > own->layout->width &&
	       cells->at[cells->count - 1].len == 0)
		cells->count--;
}

/* Under #Fields: a cell may be quoted, but most servers leave the quotes that visitors send as they are. So quotes
 * count only if they give the line its number of cells. */
static bool split_w3c_quotes(struct delimited *own, struct span line, struct arena *arena)
{
	if (!layout_splits_at_blanks(own->layout) || !memchr(line.ptr, '"', line.len))
		return false;
	if (!split_record(&line, (struct dialect){ own->dialect.separator, .quoted = true }, arena, &own->cells))
		return false;
	drop_last_spaces(own);
	return own->cells.count == own->layout->width;
}

/* Whether the line repeats the header, as where files were joined, and so is no row. */
static bool consume_repeated_header(struct parser *parser, struct span line)
{
	const struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	if (!layout->names || layout->by_name)
		return false;
	if (!span_equal(line, layout->header) && !cells_equal_names(&own->cells, layout->names, layout->width))
		return false;
	if (layout->is_word_list && !parser->sampling && !atomic_exchange(&parser->columns->has_warned_of_header, true))
		note("\"%s\" is taken for a repeated header, and left out (with -c every line is a row, the first too)",
		     show(line).text);
	return true;
}

static void parse_cells(struct parser *parser, struct batch *batch, const struct odd_line *line)
{
	struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	const struct span *broken = NULL;
	if (!split_w3c_quotes(own, line->text, &batch->scratch))
		broken = split_cells(own, line, &batch->scratch);
	drop_last_spaces(own);
	const struct span *const cells = own->cells.at;
	const size_t count = own->cells.count;
	if (!line->is_marked && (count_filled(cells, count) == 0 || consume_repeated_header(parser, line->text) ||
	                         (own->dialect.quoted && line->text.len == 5 && is_separator_line(line->text))))
		return;
	/* A line need not have the unnamed empty cells that its header ends with. */
	const size_t least = layout->by_name ? layout->width : MIN(layout->width, parser->schema->columns.count);
	const bool would_lose_cells = (parser->projection->whole_rows || !layout->names) && !parser->sampling;
	if (broken) {
		worker_reject(batch->worker,
		              (struct bad_row){ .line = line->as_read, .text = *broken, .problem = TEXT_AFTER_QUOTE });
	} else if (count < least || count > layout->width) {
		reject_width(parser, batch, line->as_read, count, least);
	} else if (would_lose_cells && count_filled(cells + least, count - least) > 0) {
		worker_reject(batch->worker,
		              (struct bad_row){ .line = line->as_read,
		                                .problem = "has a value in a last column that has no name" });
	} else {
		for (size_t column = 0; column < batch->column_count; column++) {
			const size_t cell = own->cell_of.at[column];
			if (batch->cells[column])
				batch->cells[column][batch->count] = cell < count ? cells[cell] : EMPTY_SPAN;
		}
		batch->lines[batch->count++] = line->text;
	}
}

static struct odd_line next_odd_line(struct delimited *own)
{
	const struct scan *const scan = &own->scan;
	struct odd_line line = { .marks = next_marks(own) };
	line.cell_count = (size_t)(scan->marks + scan->ends[own->next_end++] - line.marks);
	const uint32_t end = line.marks[line.cell_count];
	line.as_read = span_between(own->scanned + line.marks[0], own->scanned + end - 1);
	line.text = without_bom_or_nul(line.as_read);
	line.is_marked = own->dialect.has_escapes && has_line_mark(line.text);
	if (line.is_marked)
		line.text = span_after(line.text, sizeof LINE_MARK - 1);
	while (own->next_odd < scan->odd.count && scan->odd.at[own->next_odd] < end) {
		line.needs_decoding = true;
		own->next_odd++;
	}
	return line;
}

void parse_odd_line(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	const struct odd_line line = next_odd_line(own);
	const struct span text = line.text;
	if (own->dialect.quoted && text.len < line.as_read.len && text.ptr[0] == '"') {
		rescan_from(parser, text.ptr); /* the scanner took that quote for text */
		return;
	}
	if (line.as_read.len == 0 && text.ptr[0] == '\n' && parser->lines > 0 && text.ptr[-1] == '\r')
		return;
	const size_t line_breaks = line.needs_decoding ? count_line_ends(text) : 0;
	if (line_breaks > 0 && consume_cut_quote(parser, batch, line.as_read))
		return;
	const bool is_empty = is_blank(text, own->dialect.separator) && !line.is_marked;
	const char blank = memchr(text.ptr, '\t', text.len) ? '\t' : ' ';
	if (layout_splits_at_blanks(own->layout) && blank != own->dialect.separator && !is_empty &&
	    text.ptr[0] != '#') {
		delimited_set_separator(own, blank);
		rescan_from(parser, text.ptr);
		return;
	}
	parser->lines += 1 + line_breaks;
	if (is_empty || (text.ptr[0] == '#' && !line.is_marked && consume_hash_line(parser, batch, &line)))
		return;
	if (line.cell_count > COLUMNS_MAX)
		reject_width(parser, batch, line.as_read, line.cell_count, own->layout->width);
	else
		parse_cells(parser, batch, &line);
}

#include "stored_format.h"

#include "files.h"
#include "input/parser.h"
#include "input/scan.h"

#include <stdlib.h>

struct scanned_lines {
	struct scan scan;
	const char *text;       /* from which its offsets count */
	size_t next, next_mark; /* of the next line to take */
};

static bool skip_header(struct framer *framer, struct span *text, bool at_end)
{
	(void)framer;
	struct span header;
	return next_line(text, &header) || at_end;
}

/* The lines keep their place in the block, which the message about a bad row needs. */
static void pad_rows(const field_list *columns, size_t width, size_t first, struct batch *batch)
{
	struct buf padding = { 0 };
	padding_write(columns, width, &padding);
	batch->rows = BATCH_VECTOR(batch, struct span);
	for (size_t row = first; row < batch->count; row++) {
		const struct span line = batch->lines[row];
		char *const start = arena_alloc(&batch->scratch, line.len + padding.len);
		memcpy(start, line.ptr, line.len);
		memcpy(start + line.len, padding.ptr, padding.len);
		batch->rows[row] = (struct span){ start, line.len + padding.len };
		struct span added = span_after(batch->rows[row], line.len + 1), cell;
		for (size_t column = width; column < batch->column_count && span_split(&added, '\t', &cell); column++)
			if (batch->cells[column])
				batch->cells[column][row] = cell;
	}
	buf_free(&padding);
}

/* Scans more lines once those before are taken. False at the end of the block. */
static bool has_line(struct parser *parser)
{
	struct scanned_lines *const own = parser->own;
	if (parser->holds_lines || parser->text.len == 0)
		return parser->holds_lines;
	scan_lines(&own->scan, parser->text, (struct dialect){ .separator = '\t', .has_escapes = true });
	own->text = parser->text.ptr;
	own->next = own->next_mark = 0;
	parser->text = span_after(parser->text, own->scan.marks[own->scan.ends[own->scan.end_count - 1]]);
	parser->holds_lines = true;
	return true;
}

static size_t next_width(const struct scanned_lines *own)
{
	return own->scan.ends[own->next] - own->next_mark;
}

/* Takes scanned lines for as long as they have `width` cells and the batch has room. */
static void take_lines(struct parser *parser, size_t width, struct batch *batch)
{
	struct scanned_lines *const own = parser->own;
	const uint32_t *const marks = own->scan.marks + own->next_mark, *const ends = own->scan.ends + own->next;
	const size_t most = MIN(own->scan.end_count - own->next, batch->capacity - batch->count);
	struct span *const lines = batch->lines + batch->count;
	size_t rows = 0;
	for (; rows < most && ends[rows] == own->next_mark + (rows + 1) * width; rows++)
		lines[rows] = span_between(own->text + marks[rows * width], own->text + marks[(rows + 1) * width] - 1);
	for (size_t column = 0; column < MIN(width, batch->column_count); column++)
		if (batch->cells[column])
			scan_cells(batch->cells[column] + batch->count, own->text, marks + column, width, rows);
	own->next += rows;
	own->next_mark += rows * width;
	parser->holds_lines = own->next < own->scan.end_count;
	parser->lines += rows;
	batch->count += rows;
}

/* Stops where the width changes, so that all of a batch is padded alike. */
static void parse_stored(struct parser *parser, struct batch *batch)
{
	const field_list *const columns = &((const struct stored_format *)parser->settings->format)->columns;
	if (!has_line(parser))
		return;
	const size_t width = next_width(parser->own), first = batch->count;
	while (batch->count < batch->capacity && has_line(parser) && next_width(parser->own) == width)
		take_lines(parser, width, batch);
	batch->rows = batch->lines;
	if (width < columns->count)
		pad_rows(columns, width, first, batch);
}

static void release_parser(void *own)
{
	scan_free(&((struct scanned_lines *)own)->scan);
}

void stored_format_open(struct stored_format *format, const struct store *store, enum contents contents)
{
	format->columns = folder_columns(store, contents);
	struct fixed_column *const fixed = NEW(struct fixed_column, format->columns.count + 1);
	for (size_t i = 0; i < format->columns.count; i++)
		fixed[i] =
		        (struct fixed_column){ .name = format->columns.at[i].name, .type = format->columns.at[i].type };
	format->format = (struct format){ .name = "tsv",
		                          .columns = fixed,
		                          .begin = skip_header,
		                          .parse = parse_stored,
		                          .parser_size = sizeof(struct scanned_lines),
		                          .release_parser = release_parser };
}

void stored_format_close(struct stored_format *format)
{
	free((void *)format->format.columns);
	free(format->columns.at);
}

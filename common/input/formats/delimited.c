/* The formats tsv and csv. An ordinary line passes three cheap tests, and its cells are then cut out column by
 * column. Any other line goes to odd_lines.c. */
#include "input/formats/delimited_parser.h"

#include <stdlib.h>

void delimited_set_separator(struct delimited *own, char separator)
{
	own->dialect.separator = separator;
	memset(own->doubtful_start, 0, sizeof own->doubtful_start);
	const char doubtful[] = { '\0', '\xef', '\\', '#', ' ', '\t', '\r', '\n', separator };
	for (size_t i = 0; i < sizeof doubtful; i++)
		own->doubtful_start[(unsigned char)doubtful[i]] = true;
}

static void map_cells_to_columns(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	for (size_t cell = 0; layout->by_name && cell < layout->width; cell++)
		(void)parser_column_named(parser, batch, layout->names[cell], parser->text);
	own->cell_of.count = own->column_of.count = 0;
	for (size_t column = 0; column < parser->schema->columns.count; column++)
		LIST_ADD(own->cell_of, NO_COLUMN);
	for (size_t cell = 0; cell < layout->width; cell++) {
		const size_t column = layout->by_name ? schema_exact(parser->schema, layout->names[cell]) : cell;
		const bool is_first = column < own->cell_of.count && own->cell_of.at[column] == NO_COLUMN;
		if (is_first)
			own->cell_of.at[column] = cell;
		LIST_ADD(own->column_of, is_first ? column : NO_COLUMN);
	}
}

void delimited_set_layout(struct parser *parser, struct batch *batch, const struct layout *layout)
{
	struct delimited *const own = parser->own;
	const bool keeps_space = layout_splits_at_blanks(layout) && own->dialect.separator == ' ';
	own->layout = layout;
	own->dialect = layout->dialect;
	delimited_set_separator(own, keeps_space ? ' ' : layout->dialect.separator);
	map_cells_to_columns(parser, batch);
	/* A repeated header starts with the first name, whatever its quotes. With no names, nothing matches. */
	const struct span name = layout->names && !layout->by_name ? layout->names[0] : EMPTY_SPAN;
	own->header_start_mask = load_first("\xff\xff\xff\xff\xff\xff\xff\xff", MIN(name.len, 7));
	own->header_start = name.len > 0 ? load_word(name.ptr) & own->header_start_mask : 1;
	own->first_name_len = name.len;
}

/* Tells "host1" from a first name "host", once the start of the line has matched. */
static bool may_be_first_name(const struct delimited *own, const char *cell)
{
	const size_t len = own->first_name_len;
	return len >= PADDING / 2 || (unsigned char)cell[len] <= '"' || cell[len] == own->dialect.separator;
}

/* scan_cells, without their quotes. */
static void scan_quoted_cells(struct span *to, const char *text, const uint32_t *mark, size_t stride, size_t rows)
{
	for (size_t row = 0; row < rows; row++, mark += stride) {
		const size_t quote = text[mark[0]] == '"';
		to[row] = (struct span){ text + mark[0] + quote, mark[1] - mark[0] - 1 - 2 * quote };
	}
}

/* Lines with the layout's cells, one after the other. */
struct ordinary {
	const uint32_t *marks, *ends; /* from those of the first line on */
	size_t most, spare_cells;
	bool quoted, crlf;
};

/* Puts the lines that pass the tests into `to`, and returns how many. The LF of a CRLF shows as an empty line. */
ALWAYS_INLINE size_t match_ordinary_lines(const struct delimited *own, struct ordinary lines, struct span *to)
{
	const char *const text = own->scanned;
	const size_t width = own->layout->width, stride = width + lines.crlf;
	const uint64_t header_start = own->header_start, header_start_mask = own->header_start_mask;
	const uint32_t *mark = lines.marks, *end = lines.ends;
	size_t rows = 0;
	for (size_t last = (size_t)(mark - own->scan.marks) + width; rows < lines.most && *end == last; rows++) {
		const size_t start = mark[0], stop = mark[width];
		const char *const cell = text + start + (lines.quoted && text[start] == '"');
		const uint64_t word = load_word(cell);
		if (UNLIKELY(own->doubtful_start[word & 0xff] ||
		             (lines.quoted && (cell[0] == '"' || (uint32_t)word == load_first("sep=\0\0\0", 4))) ||
		             ((word & header_start_mask) == header_start && may_be_first_name(own, cell)) ||
		             (lines.spare_cells > 0 && stop - mark[width - lines.spare_cells] != lines.spare_cells) ||
		             (lines.crlf && memcmp(text + stop - 1, "\r\n", 2) != 0)))
			break;
		to[rows] = (struct span){ text + start, stop - start - 1 };
		mark += stride;
		last += stride;
		end += 1 + lines.crlf;
	}
	return rows;
}

static NEVER_INLINE size_t match_plain_lines(const struct delimited *own, struct ordinary lines, struct span *to)
{
	return match_ordinary_lines(
	        own, (struct ordinary){ .marks = lines.marks, .ends = lines.ends, .most = lines.most }, to);
}

/* Decodes the odd cells of the rows that were just matched, which start at the batch's count. Returns how many rows
 * come before the first with a broken cell, which is left to odd_lines.c. */
static size_t decode_odd_cells(struct parser *parser, struct batch *batch, const uint32_t *marks, size_t stride,
                               size_t rows)
{
	struct delimited *const own = parser->own;
	const uint32_t *odd = own->scan.odd.at + own->next_odd;
	const uint32_t *const odd_end = own->scan.odd.at + own->scan.odd.count;
	for (size_t row = 0; row < rows && odd < odd_end; row++, marks += stride) {
		size_t line_breaks = 0;
		for (size_t cell = 0; odd < odd_end && *odd < marks[stride]; cell++) {
			if (*odd >= marks[cell + 1])
				continue;
			while (odd < odd_end && *odd < marks[cell + 1])
				odd++;
			struct span text = span_between(own->scanned + marks[cell], own->scanned + marks[cell + 1] - 1);
			if (!decode_cell(&text, own->dialect, &batch->scratch, &line_breaks))
				return row;
			const size_t column = own->column_of.at[cell];
			if (column < batch->column_count && batch->cells[column])
				batch->cells[column][batch->count + row] = text;
		}
		parser->lines += line_breaks;
		own->next_odd = (size_t)(odd - own->scan.odd.at);
	}
	return rows;
}

/* Under #Fields:, how many of the next `most` lines come before one that may have quotes or the other separator. */
static size_t count_plain_w3c_lines(const struct delimited *own, bool crlf, size_t most)
{
	const struct scan *const scan = &own->scan;
	const size_t start = *next_marks(own);
	size_t limit = scan->marks[scan->ends[scan->end_count - 1]];
	if (own->next_odd < scan->odd.count)
		limit = MIN(limit, scan->odd.at[own->next_odd]);
	const char *const quote = memchr(own->scanned + start, '"', limit - start);
	if (quote)
		limit = (size_t)(quote - own->scanned);
	size_t count = 0;
	while (count < most && scan->marks[scan->ends[own->next_end + (count << crlf)]] <= limit)
		count++;
	return own->layout->width > 1 ? count : 0;
}

/* Parses lines for as long as they are ordinary and the batch has room. Returns whether there were any. */
static bool parse_ordinary_lines(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	const struct scan *const scan = &own->scan;
	const size_t next = own->next_end, columns = layout->by_name ? layout->width : parser->schema->columns.count;
	struct ordinary lines = { .marks = next_marks(own),
		                  .ends = scan->ends + next,
		                  .spare_cells = layout->width - MIN(layout->width, columns),
		                  .quoted = own->dialect.quoted,
		                  .crlf = memcmp(own->scanned + scan->marks[scan->ends[next]] - 1, "\r\n", 2) == 0 };
	lines.most = MIN((scan->end_count - next) >> lines.crlf, batch->capacity - batch->count);
	if (layout_splits_at_blanks(layout))
		lines.most = count_plain_w3c_lines(own, lines.crlf, lines.most);
	struct span *const matched = batch->lines + batch->count;
	const bool is_plain = !lines.quoted && !lines.crlf && lines.spare_cells == 0;
	size_t rows = is_plain ? match_plain_lines(own, lines, matched) : match_ordinary_lines(own, lines, matched);
	const size_t stride = layout->width + lines.crlf;
	for (size_t column = 0; rows > 0 && column < batch->column_count; column++) {
		if (!batch->cells[column])
			continue;
		struct span *const to = batch->cells[column] + batch->count;
		const size_t cell = own->cell_of.at[column];
		if (cell != NO_COLUMN && lines.quoted)
			scan_quoted_cells(to, own->scanned, lines.marks + cell, stride, rows);
		else if (cell != NO_COLUMN)
			scan_cells(to, own->scanned, lines.marks + cell, stride, rows);
		for (size_t row = 0; cell == NO_COLUMN && row < rows; row++)
			to[row] = EMPTY_SPAN;
	}
	if (own->next_odd < scan->odd.count)
		rows = decode_odd_cells(parser, batch, lines.marks, stride, rows);
	own->next_end += rows << lines.crlf;
	parser->lines += rows;
	batch->count += rows;
	return rows > 0;
}

/* Scans the next lines, unless it meets a cut quote. */
static void scan_more(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	struct scan *const scan = &own->scan;
	struct span text = parser->text;
	/* One record at a time, or each cut quote could send the scanner to the end of the block. */
	if (UNLIKELY(text.ptr < own->cut_quote_end) && (text.len = measure_quoted_record(parser, batch)) == 0)
		return;
	own->next_end = own->next_odd = 0;
	scan_lines(scan, text, own->dialect);
	if (scan->end_count == 0) {
		/* It ended within a quote, or a BOM hid the quote that opens the first cell. */
		own->cut_quote_end = span_end(parser->text);
		if (without_bom_or_nul(parser->text).ptr[0] == '"')
			parser->text = without_bom_or_nul(parser->text);
		return;
	}
	own->scanned = text.ptr;
	parser->text = span_after(parser->text, scan->marks[scan->ends[scan->end_count - 1]]);
}

static void start_block(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	const struct layout *const layout = parser->layout;
	delimited_set_layout(parser, batch, layout);
	own->next_end = own->scan.end_count = 0;
	own->cut_quote_end = parser->text.ptr;
	own->has_plain_lines = parser->projection->whole_rows && layout->dialect.separator == '\t' &&
	                       !layout->dialect.quoted && !layout->by_name &&
	                       layout->width == parser->schema->columns.count && !parser->columns->decimals &&
	                       (layout->dialect.has_escapes || !memchr(parser->text.ptr, '\\', parser->text.len));
	parser->is_new_block = false;
}

static void clear_cells_equal_to(struct span spelling, struct batch *batch, size_t first)
{
	for (size_t column = 0; spelling.len > 0 && column < batch->column_count; column++) {
		struct span *const cells = batch->cells[column];
		for (size_t row = first; cells && row < batch->count; row++)
			if (cells[row].len == spelling.len && cells[row].ptr[0] == spelling.ptr[0] &&
			    span_equal(cells[row], spelling))
				cells[row].len = 0;
	}
}

static void parse_delimited(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	if (parser->is_new_block)
		start_block(parser, batch);
	if (own->has_plain_lines)
		batch->rows = batch->lines;
	if (parser->projection->whole_rows && !batch->rows)
		for (size_t column = 0; column < batch->column_count; column++)
			batch_cells(batch, column);
	const size_t first = batch->count;
	while (batch->count < batch->capacity && !batch->worker->stopped) {
		if (own->next_end < own->scan.end_count) {
			if (!parse_ordinary_lines(parser, batch))
				parse_odd_line(parser, batch);
		} else if (parser->text.len > 0) {
			scan_more(parser, batch);
		} else {
			break;
		}
	}
	parser->holds_lines = own->next_end < own->scan.end_count;
	clear_cells_equal_to(own->layout->directives.unset, batch, first);
	clear_cells_equal_to(own->layout->directives.empty, batch, first);
}

static void release_parser(void *state)
{
	struct delimited *const own = state;
	arena_free(&own->layouts);
	scan_free(&own->scan);
	free(own->cell_of.at);
	free(own->column_of.at);
	free(own->cells.at);
}

static void release_framer(void *state)
{
	buf_free(&((struct delimited_framer *)state)->last_comment);
}

static bool begin_tsv(struct framer *framer, struct span *text, bool at_end)
{
	return header_begin(framer, text, at_end, false);
}

static bool begin_csv(struct framer *framer, struct span *text, bool at_end)
{
	return header_begin(framer, text, at_end, true);
}

#define DELIMITED_FORMAT(format_name, begin_function) \
	{ \
		.name = (format_name), .framer_size = sizeof(struct delimited_framer), \
		.parser_size = sizeof(struct delimited), .begin = (begin_function), .cut = delimited_cut, \
		.parse = parse_delimited, .release_framer = release_framer, .release_parser = release_parser \
	}

const struct format tsv_format = DELIMITED_FORMAT("tsv", begin_tsv);
const struct format csv_format = DELIMITED_FORMAT("csv", begin_csv);

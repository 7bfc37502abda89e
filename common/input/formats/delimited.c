/* The formats tsv and csv. An ordinary line passes three cheap tests, and its cells are then taken column by
 * column. Any other line is looked at more closely, and is a row after all, a bad row, or nothing. */
#include "input/layout.h"
#include "input/parser.h"

#include <stdio.h>
#include <stdlib.h>

struct delimited {
	const struct layout *layout;
	struct arena layouts; /* made from #fields lines within the block */
	LIST(size_t) cell_of; /* for each column, the index of its cell in a line, or NO_COLUMN */
	char separator;
	bool doubtful_start[256]; /* first bytes that may begin a BOM or NULs, a comment or a blank line */
	uint64_t header_start, header_start_mask;
	size_t first_name_len;
	size_t next_odd;
	span_list cells; /* of the line that is being looked at closely */
};

static const char text_after_quote[] = "has text after its closing quote";

static void use_separator(struct delimited *own, char separator)
{
	own->separator = separator;
	memset(own->doubtful_start, 0, sizeof own->doubtful_start);
	const char doubtful[] = { '\0', '\xef', '#', ' ', '\t', '\r', '\n', own->separator };
	for (size_t i = 0; i < sizeof doubtful; i++)
		own->doubtful_start[(unsigned char)doubtful[i]] = true;
}

static void adopt_layout(struct parser *parser, struct batch *batch, const struct layout *layout)
{
	struct delimited *const own = parser->own;
	own->layout = layout;
	use_separator(own, layout->w3c && own->separator == ' ' ? ' ' : layout->separator);
	for (size_t cell = 0; layout->by_name && cell < layout->width; cell++)
		(void)parser_column_named(parser, batch, layout->names[cell], parser->text);
	own->cell_of.count = 0;
	for (size_t column = 0; column < parser->schema->columns.count; column++)
		LIST_ADD(own->cell_of, layout->by_name || column >= layout->width ? NO_COLUMN : column);
	for (size_t cell = layout->width; layout->by_name && cell-- > 0;) {
		const size_t column = schema_exact(parser->schema, layout->names[cell]);
		if (column != NO_COLUMN)
			own->cell_of.at[column] = cell;
	}
	/* A repeated header starts with the first name, whatever its quotes. With no names, nothing matches. */
	const bool repeats = layout->names && !layout->by_name;
	const struct span name = repeats ? layout->names[0] : EMPTY_SPAN;
	own->header_start_mask = load_first("\xff\xff\xff\xff\xff\xff\xff\xff", MIN(name.len, 7));
	own->header_start = name.len > 0 ? load_word(name.ptr) & own->header_start_mask : 1;
	own->first_name_len = name.len;
}

/* Tells "host1" from a first name "host", once the start of the line has matched. */
static bool may_be_first_name(const struct delimited *own, const char *cell)
{
	const size_t len = own->first_name_len;
	return len >= PADDING / 2 || (unsigned char)cell[len] <= '"' || cell[len] == own->separator;
}

/* Goes back to scan again from `start`. */
static void rescan_from(struct parser *parser, const char *start)
{
	parser->text = span_between(start, span_end(parser->text));
	parser->next_end = parser->scan.end_count = 0;
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static const char *width_hint(const struct parser *parser, struct span line)
{
	const struct layout *const layout = ((const struct delimited *)parser->own)->layout;
	if (layout->by_name)
		return NULL;
	if (!layout->quoted && memchr(line.ptr, '"', line.len))
		return "-f csv reads quoted cells";
	return parser->settings->no_header ? "-N counts the first line's cells; if that line is cut short, use -c"
	                                   : NULL;
}

static void reject_width(const struct parser *parser, struct batch *batch, struct span line, size_t count, size_t width)
{
	enum { ROOM = 96 };
	char *const problem = arena_alloc(&batch->worker->bad_texts, ROOM);
	if (count > COLUMNS_MAX)
		(void)snprintf(problem, ROOM, "goes past the limit of 65,536 columns");
	else
		(void)snprintf(problem, ROOM, "has %zu cell%s, not %zu", count, plural(count), width);
	worker_reject(batch->worker,
	              (struct bad_row){ .line = line, .problem = problem, .hint = width_hint(parser, line) });
}

/* Decodes the line's cells into own->cells. Returns the first that is broken, or NULL. */
static const struct span *split_closely(struct parser *parser, struct batch *batch, const uint32_t *marks, size_t count,
                                        const char *start, bool is_odd)
{
	struct delimited *const own = parser->own;
	const bool quoted = own->layout->quoted;
	own->cells.count = 0;
	LIST_RESERVE(own->cells, count);
	const struct span *broken = NULL;
	for (size_t i = 0; i < count; i++) {
		struct span *const cell = &own->cells.at[own->cells.count++];
		*cell = span_between(i > 0 ? parser->scanned + marks[i] : start, parser->scanned + marks[i + 1] - 1);
		if (!is_odd && quoted && cell->ptr[0] == '"')
			*cell = (struct span){ cell->ptr + 1, cell->len - 2 };
		else if (is_odd && !decode_cell(cell, quoted, &batch->scratch, &parser->lines) && !broken)
			broken = cell;
	}
	return broken;
}

/* Whether a line that starts with # is a comment, a new header or the sign of a failure, and no row. */
static bool pass_hash_line(struct parser *parser, struct batch *batch, struct span line, size_t count)
{
	struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	if (is_error_line(line) && (count != layout->width || layout->by_name || own->separator != '\t')) {
		reject_error_line(batch, line);
	} else if (layout->by_name && is_fields_line(line) && !span_equal(line, layout->header)) {
		rescan_from(parser, span_end(line));
		struct span line_end;
		next_line(&parser->text, &line_end);
		arena_reset(&own->layouts);
		adopt_layout(parser, batch, layout_from_fields(line, &own->layouts));
		return true;
	}
	return layout->by_name || count != layout->width;
}

/* Whether a TSV line is its row as it stands. */
static bool lines_are_rows(const struct parser *parser)
{
	const struct layout *const layout = ((const struct delimited *)parser->own)->layout;
	return layout->separator == '\t' && !layout->quoted && !layout->by_name &&
	       layout->width == parser->schema->columns.count && !parser->columns->decimals;
}

/* Takes the line that ends at parser->next_end, whatever it is. */
static void take_closely(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	const struct scan *const scan = &parser->scan;
	const struct layout *const layout = own->layout;
	const size_t first = parser->next_end > 0 ? scan->ends[parser->next_end - 1] : 0;
	const uint32_t *const marks = scan->marks + first;
	size_t count = scan->ends[parser->next_end++] - first;
	const struct span as_read = span_between(parser->scanned + marks[0], parser->scanned + marks[count] - 1);
	const struct span line = without_bom_or_nul(as_read);
	if (layout->quoted && line.len < as_read.len && line.ptr[0] == '"') {
		rescan_from(parser, line.ptr);
		return;
	}
	bool is_odd = false;
	for (; own->next_odd < scan->odd.count && scan->odd.at[own->next_odd] < marks[count]; own->next_odd++)
		is_odd = true;
	if (as_read.len == 0 && as_read.ptr[0] == '\n' && parser->lines > 0 && as_read.ptr[-1] == '\r')
		return;
	parser->lines++;
	if (is_blank(line, own->separator) || (line.ptr[0] == '#' && pass_hash_line(parser, batch, line, count))) {
		parser->lines += count_line_ends(line);
		return;
	}
	/* Under #Fields: each row is split at tabs if it has any, else at spaces. */
	if (layout->w3c && (memchr(line.ptr, '\t', line.len) ? '\t' : ' ') != own->separator) {
		use_separator(own, own->separator == ' ' ? '\t' : ' ');
		rescan_from(parser, line.ptr);
		parser->lines--;
		return;
	}
	if (count > COLUMNS_MAX) {
		reject_width(parser, batch, as_read, count, layout->width);
		return;
	}
	const struct span *const broken = split_closely(parser, batch, marks, count, line.ptr, is_odd);
	const struct span *const cells = own->cells.at;
	if (count_filled(cells, count) == 0 || layout_repeats_header(layout, line, cells, count) ||
	    (layout->quoted && line.len == 5 && span_starts(line, SPAN("sep="))))
		return;
	/* A line need not have the unnamed empty cells that its header ends with, nor lack a last space. */
	const size_t least = layout->by_name ? layout->width : MIN(layout->width, parser->schema->columns.count);
	while (own->separator == ' ' && count > layout->width && cells[count - 1].len == 0)
		count--;
	if (broken) {
		worker_reject(batch->worker,
		              (struct bad_row){ .line = as_read, .text = *broken, .problem = text_after_quote });
	} else if (count < least || count > layout->width) {
		reject_width(parser, batch, as_read, count, least);
	} else if ((parser->projection->whole_rows || !layout->names) && !parser->sampling &&
	           count_filled(cells + least, count - least) > 0) {
		worker_reject(batch->worker,
		              (struct bad_row){ .line = as_read,
		                                .problem = "has a value in a last column that has no name" });
	} else {
		for (size_t column = 0; column < batch->column_count; column++) {
			const size_t cell = own->cell_of.at[column];
			if (batch->cells[column])
				batch->cells[column][batch->count] = cell < count ? cells[cell] : EMPTY_SPAN;
		}
		batch->lines[batch->count++] = line;
	}
}

/* scan_cells, without their quotes. */
static void take_quoted_cells(struct span *to, const char *text, const uint32_t *mark, size_t stride, size_t rows)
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

/* How many of the lines pass the tests, and are rows as they stand. The LF of a CRLF shows as an empty line. */
ALWAYS_INLINE size_t take_ordinary_lines(const struct parser *parser, struct ordinary lines, struct span *to)
{
	const struct delimited *const own = parser->own;
	const char *const text = parser->scanned;
	const size_t width = own->layout->width, stride = width + lines.crlf;
	const uint64_t header_start = own->header_start, header_start_mask = own->header_start_mask;
	const uint32_t *mark = lines.marks, *end = lines.ends;
	size_t rows = 0;
	for (size_t last = (size_t)(mark - parser->scan.marks) + width; rows < lines.most && *end == last; rows++) {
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

static NEVER_INLINE size_t take_plain_lines(const struct parser *parser, struct ordinary lines, struct span *to)
{
	return take_ordinary_lines(
	        parser, (struct ordinary){ .marks = lines.marks, .ends = lines.ends, .most = lines.most }, to);
}

/* Decodes the odd cells of the `rows` lines that were just taken. A broken one makes a bad row. */
static void mend_odd_cells(struct parser *parser, struct batch *batch, const uint32_t *marks, size_t stride,
                           size_t rows)
{
	struct delimited *const own = parser->own;
	const uint32_t *odd = parser->scan.odd.at + own->next_odd;
	const uint32_t *const odd_end = parser->scan.odd.at + parser->scan.odd.count;
	for (size_t row = batch->count - rows; row < batch->count && odd < odd_end; row++, marks += stride) {
		for (size_t cell = 0; odd < odd_end && *odd < marks[stride]; cell++) {
			if (*odd >= marks[cell + 1])
				continue;
			while (odd < odd_end && *odd < marks[cell + 1])
				odd++;
			struct span text =
			        span_between(parser->scanned + marks[cell], parser->scanned + marks[cell + 1] - 1);
			if (!decode_cell(&text, own->layout->quoted, &batch->scratch, &parser->lines))
				batch_reject(batch, row, (struct bad_row){ .text = text, .problem = text_after_quote });
			if (cell < batch->column_count && batch->cells[cell]) /* under #fields no odd line gets here */
				batch->cells[cell][row] = text;
		}
	}
	own->next_odd = (size_t)(odd - parser->scan.odd.at);
	batch_remove_dropped(batch);
}

/* Takes lines for as long as they are ordinary and the batch has room. Returns whether it took any. */
static bool take_ordinary(struct parser *parser, struct batch *batch)
{
	const struct delimited *const own = parser->own;
	const struct layout *const layout = own->layout;
	const struct scan *const scan = &parser->scan;
	const size_t next = parser->next_end, columns = layout->by_name ? layout->width : parser->schema->columns.count;
	struct ordinary lines = { .marks = scan->marks + (next > 0 ? scan->ends[next - 1] : 0),
		                  .ends = scan->ends + next,
		                  .spare_cells = layout->width - MIN(layout->width, columns),
		                  .quoted = layout->quoted,
		                  .crlf = memcmp(parser->scanned + scan->marks[scan->ends[next]] - 1, "\r\n", 2) == 0 };
	lines.most = MIN((scan->end_count - next) >> lines.crlf, batch->capacity - batch->count);
	if (layout->w3c && (own->next_odd < scan->odd.count || layout->width == 1))
		return false; /* some line may need the other separator */
	struct span *const taken = batch->lines + batch->count;
	const size_t rows = lines.quoted || lines.crlf || lines.spare_cells > 0
	                            ? take_ordinary_lines(parser, lines, taken)
	                            : take_plain_lines(parser, lines, taken);
	for (size_t column = 0; rows > 0 && column < batch->column_count; column++) {
		if (!batch->cells[column])
			continue;
		struct span *const to = batch->cells[column] + batch->count;
		const size_t cell = own->cell_of.at[column];
		if (cell != NO_COLUMN && layout->quoted)
			take_quoted_cells(to, parser->scanned, lines.marks + cell, layout->width + lines.crlf, rows);
		else if (cell != NO_COLUMN)
			scan_cells(to, parser->scanned, lines.marks + cell, layout->width + lines.crlf, rows);
		for (size_t row = 0; cell == NO_COLUMN && row < rows; row++)
			to[row] = EMPTY_SPAN;
	}
	parser->next_end += rows << lines.crlf;
	parser->lines += rows;
	batch->count += rows;
	if (own->next_odd < scan->odd.count)
		mend_odd_cells(parser, batch, lines.marks, layout->width + lines.crlf, rows);
	return rows > 0;
}

/* No later row can be trusted, but a live run must go on, and so blames the first line alone. */
static void reject_open_quote(struct parser *parser, struct batch *batch)
{
	struct bad_row bad = { .line = parser->text, .problem = "has a quote that is never closed" };
	if (parser->settings->is_live && next_line(&parser->text, &bad.line)) {
		parser->lines++;
	} else {
		bad.severity = BAD_DATA;
		parser->text.len = 0;
	}
	worker_reject(batch->worker, bad);
}

static void parse_delimited(struct parser *parser, struct batch *batch)
{
	struct delimited *const own = parser->own;
	if (parser->is_new_block)
		adopt_layout(parser, batch, parser->layout);
	parser->is_new_block = false;
	if (parser->projection->whole_rows && lines_are_rows(parser))
		batch->rows = batch->lines;
	for (size_t column = 0; parser->projection->whole_rows && !batch->rows && column < batch->column_count;
	     column++)
		batch_cells(batch, column);
	while (batch->count < batch->capacity && !batch->worker->stopped && !parser_is_done(parser)) {
		if (parser->next_end == parser->scan.end_count) {
			own->next_odd = 0;
			if (!parser_scan(parser, own->separator, own->layout->quoted)) {
				reject_open_quote(parser, batch);
				continue;
			}
		}
		if (!take_ordinary(parser, batch))
			take_closely(parser, batch);
	}
}

static void release_parser(void *state)
{
	struct delimited *const own = state;
	arena_free(&own->layouts);
	free(own->cell_of.at);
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

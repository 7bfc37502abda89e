#include "input/parser.h"

#include "base/cell_text.h"
#include "input/decimals.h"

#include <stdlib.h>

struct parser *parser_new(const struct input_settings *settings, struct input_columns *columns)
{
	struct parser *const parser = NEW(struct parser, 1);
	parser->settings = settings;
	parser->columns = columns;
	parser->schema = &columns->schema;
	parser->projection = &columns->projection;
	parser->own = allocate(1, settings->format->parser_size);
	return parser;
}

void parser_free(struct parser *parser)
{
	if (parser->settings->format->release_parser)
		parser->settings->format->release_parser(parser->own);
	free(parser->own);
	keymap_free(&parser->late_names);
	free(parser->late_cells.at);
	free(parser);
}

void parser_start(struct parser *parser, struct span block, const struct layout *layout)
{
	parser->text = block;
	parser->layout = layout;
	parser->lines = 0;
	parser->is_new_block = true;
	parser->holds_lines = false;
}

/* Appends the names and values of the line's late members, each with a tab after it. Those before *next are used up,
 * and any of lines that turned out bad are passed over. */
static char *append_late_cells(const struct parser *parser, size_t *next, const char *line, char *to)
{
	for (; *next < parser->late_cells.count && parser->late_cells.at[*next].line <= line; ++*next) {
		const struct late_cell *const cell = &parser->late_cells.at[*next];
		if (cell->line != line)
			continue;
		to = copy_padded(to, cell->name);
		*to++ = '\t';
		to = copy_padded(to, cell->value);
		*to++ = '\t';
	}
	return to;
}

/* Writes each row as TSV, and points its cells into that. */
static void join_cells(const struct parser *parser, struct batch *batch)
{
	size_t size = batch->count * batch->column_count, next_late = 0;
	for (size_t i = 0; i < parser->late_cells.count; i++)
		size += parser->late_cells.at[i].name.len + parser->late_cells.at[i].value.len + 2;
	for (size_t column = 0; column < batch->column_count; column++)
		for (size_t row = 0; row < batch->count; row++)
			size += batch->cells[column][row].len;
	batch->rows = BATCH_VECTOR(batch, struct span);
	char *to = arena_alloc(&batch->scratch, size);
	for (size_t row = 0; row < batch->count; row++) {
		const char *const start = to;
		for (size_t column = 0; column < batch->column_count; column++) {
			struct span *const cell = &batch->cells[column][row];
			const struct span text = *cell;
			cell->ptr = to;
			to = copy_padded(to, text);
			*to++ = '\t';
		}
		if (UNLIKELY(next_late < parser->late_cells.count))
			to = append_late_cells(parser, &next_late, batch->lines[row].ptr, to);
		batch->rows[row] = span_between(start, to - (to > start));
	}
}

void parser_fill(struct parser *parser, struct batch *batch)
{
	const struct format *const format = parser->settings->format;
	const bool whole_rows = parser->projection->whole_rows && !parser->sampling;
	/* Delimited text decides for itself, since a TSV line is a whole row as it stands. */
	const bool all_cells = whole_rows && !parser->layout;
	for (size_t column = 0; column < batch->column_count && !parser->sampling; column++)
		if (all_cells || projection_has(parser->projection, column))
			batch_cells(batch, column);
	const size_t first = batch->count;
	parser->late_cells.count = 0;
	format->parse(parser, batch);
	if (UNLIKELY(parser->columns->decimals))
		decimals_apply(parser, batch, first);
	if (whole_rows && !batch->rows && batch->count > 0)
		join_cells(parser, batch);
}

bool parser_next_odd_line(struct parser *parser, struct batch *batch, const char *from, struct line *line)
{
	const char *end = from;
	uint64_t ends;
	while (!(ends = mask64(end, '\n') | mask64(end, '\r')))
		end += 64;
	end += first_bit(ends);
	*line = (struct line){ without_bom_or_nul(span_between(parser->text.ptr, end)),
		               find_byte(from, end, '\t') < end };
	parser_pass_line(parser, end);
	if (!line->has_tabs || !is_error_line(line->text))
		return true;
	reject_error_line(batch, line->text);
	return false;
}

static void remember_other_case(struct input_columns *columns, struct span name)
{
	for (size_t column = 0; column < columns->picked.count; column++) {
		struct picked_column *const picked = &columns->picked.at[column];
		if (!picked->other_case.ptr && span_equal_folded(columns->schema.columns.at[column].name, name))
			picked->other_case = arena_copy(&columns->schema.memory, name);
	}
}

size_t parser_column_named(struct parser *parser, struct batch *batch, struct span name, struct span line)
{
	enum { LATE_NAMES_MAX = 64 };
	struct schema *const schema = parser->schema;
	const size_t column = schema_exact(schema, name);
	if (column != NO_COLUMN && schema->columns.at[column].is_awaited)
		schema->columns.at[column].is_awaited = false;
	if (column < parser->columns->picked.count)
		parser->columns->picked.at[column].is_seen = true;
	else if (column == NO_COLUMN && parser->settings->columns && parser->discovering)
		remember_other_case(parser->columns, name);
	if (column != NO_COLUMN || parser->settings->columns)
		return column;
	if (parser->discovering && schema->columns.count < COLUMNS_MAX)
		return schema_add(schema, name);
	if (parser->projection->keeps_late_members && !parser->sampling) {
		schema->has_late_members = true;
		return LATE_COLUMN;
	}
	if (schema->columns.count == COLUMNS_MAX)
		worker_reject(batch->worker, (struct bad_row){ .line = line,
		                                               .problem = "goes past the limit of 65,536 columns",
		                                               .severity = BAD_DATA });
	else if (parser->late_names.keys.count < LATE_NAMES_MAX)
		keymap_add(&parser->late_names, arena_copy(&batch->scratch, name));
	return NO_COLUMN;
}

struct span *parser_late_cell(struct parser *parser, struct batch *batch, struct span name, const char *line)
{
	name = cell_encode(arena_copy(&batch->scratch, name), &batch->scratch);
	LIST_ADD(parser->late_cells, (struct late_cell){ line, name, EMPTY_SPAN });
	return &parser->late_cells.at[parser->late_cells.count - 1].value;
}

bool is_blank(struct span line, char separator)
{
	for (size_t i = 0; i < line.len; i++)
		if (line.ptr[i] != ' ' && line.ptr[i] != '\t' && line.ptr[i] != separator)
			return false;
	return true;
}

void reject_error_line(struct batch *batch, struct span line)
{
	worker_reject(batch->worker,
	              (struct bad_row){ .line = line, .problem = ERROR_LINE_PROBLEM, .severity = BAD_DATA });
}

void reject_unless_blank(struct batch *batch, struct span line, const struct line_fault *fault)
{
	if (fault->problem && !is_blank(line, ' '))
		worker_reject(batch->worker,
		              (struct bad_row){ .line = line, .problem = fault->problem, .hint = fault->hint });
}

#include "input/formats/cells.h"

#include "base/cell_text.h"
#include "base/lines.h"
#include "input/format.h"

const char *find_closing_quote(const char *at, const char *end)
{
	while ((at = find_byte(at, end, '"')) < end) {
		if (at + 1 == end || at[1] != '"')
			return at;
		at += 2;
	}
	return NULL;
}

/* Framing may have dropped some of the NUL bytes after a line end already, so all are dropped. */
static size_t drop_nuls_at_line_starts(char *text, size_t len)
{
	size_t kept = 0;
	for (size_t i = 0; i < len; i++)
		if (text[i] != '\0' || kept == 0 || !is_line_end(text[kept - 1]))
			text[kept++] = text[i];
	return kept;
}

bool decode_cell(struct span *cell, struct dialect dialect, struct arena *arena, size_t *line_breaks)
{
	if (dialect.has_escapes)
		return true;
	if (!dialect.quoted || cell->len == 0 || cell->ptr[0] != '"') {
		*cell = cell_encode(*cell, arena);
		return true;
	}
	char *const start = arena_alloc(arena, cell->len), *to = start;
	const char *at = cell->ptr + 1, *const end = span_end(*cell);
	for (; at < end; at++) {
		if (*at == '"' && (++at == end || *at != '"'))
			break;
		*to++ = *at;
	}
	if (span_trim(span_between(at, end)).len > 0)
		return false;
	struct span text = span_between(start, to);
	if (cell_may_differ(*cell)) {
		*line_breaks += count_line_ends(*cell);
		text.len = drop_nuls_at_line_starts(start, text.len);
		text = cell_encode(text, arena);
	}
	*cell = text;
	return true;
}

bool split_record(struct span *text, struct dialect dialect, struct arena *arena, span_list *cells)
{
	const char *at = text->ptr, *const end = span_end(*text);
	cells->count = 0;
	for (;; at++) {
		const char *const start = at;
		if (dialect.quoted && at < end && *at == '"' && !(at = find_closing_quote(at + 1, end)))
			return false;
		while (at < end && *at != dialect.separator && !is_line_end(*at))
			at++;
		struct span cell = span_between(start, at);
		size_t line_breaks = 0;
		if (!decode_cell(&cell, dialect, arena, &line_breaks)) {
			if (through_last_line_end(cell) > 0)
				return split_record(text, (struct dialect){ .separator = dialect.separator }, arena,
				                    cells);
			cell = cell_encode(cell, arena);
		}
		if (cells->count <= COLUMNS_MAX)
			LIST_ADD(*cells, span_trim(cell));
		if (at == end || is_line_end(*at))
			break;
	}
	struct span line_end;
	*text = span_between(at, end);
	(void)next_line(text, &line_end);
	return true;
}

size_t count_unquoted(struct span line, char byte)
{
	size_t count = 0;
	bool inside = false;
	for (size_t i = 0; i < line.len; i++) {
		inside ^= line.ptr[i] == '"';
		count += line.ptr[i] == byte && !inside;
	}
	return count;
}

char first_unquoted(struct span line, const char *bytes)
{
	while (*bytes && count_unquoted(line, *bytes) == 0)
		bytes++;
	return *bytes;
}

size_t count_filled(const struct span *cells, size_t count)
{
	size_t filled = 0;
	for (size_t i = 0; i < count; i++)
		filled += span_trim(cells[i]).len > 0;
	return filled;
}

bool cell_is_number(struct span cell)
{
	struct arena arena = { 0 };
	struct number number;
	const bool is_number = !number_parse(cell, LIMITS_OF_INPUT, &arena, &number);
	arena_free(&arena);
	return is_number;
}

bool cell_is_time(struct span cell, const struct time_form *form)
{
	struct time_form built_in = *form;
	built_in.format = NULL;
	built_in.unit = UNIT_NONE;
	struct timestamp stamp;
	if (!timestamp_parse(&built_in, cell, &stamp) && !stamp.month_only)
		return true;
	return form->format && !cell_is_number(cell) && !timestamp_parse(form, cell, &stamp);
}

struct cell_kinds cell_kinds_of(const span_list *cells, const struct time_form *form)
{
	struct cell_kinds kinds = { .filled = count_filled(cells->at, cells->count) };
	for (size_t i = 0; i < cells->count; i++) {
		kinds.numbers += cell_is_number(cells->at[i]);
		kinds.times += cell_is_time(cells->at[i], form);
	}
	return kinds;
}

bool is_header_and_row(const span_list *first, const span_list *second, const struct time_form *form)
{
	if (has_values(cell_kinds_of(first, form)))
		return false;
	for (size_t i = 0; i < MIN(first->count, second->count); i++) {
		const bool is_word = first->at[i].len > 0 && !span_equal(first->at[i], SPAN("\\N"));
		if (is_word && (cell_is_number(second->at[i]) || cell_is_time(second->at[i], form)))
			return true;
	}
	return false;
}

bool cells_equal_names(const span_list *cells, const struct span *names, size_t name_count)
{
	for (size_t i = 0; i < MAX(cells->count, name_count); i++) {
		const struct span cell = i < cells->count ? span_trim(cells->at[i]) : EMPTY_SPAN;
		if (!span_equal(cell, i < name_count ? names[i] : EMPTY_SPAN))
			return false;
	}
	return true;
}

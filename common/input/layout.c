#include "input/layout.h"

#include "input/parser.h"

#include <stdlib.h>

bool decode_cell(struct span *cell, bool quoted, struct arena *arena, size_t *lines)
{
	struct span text = *cell;
	bool has_controls = !quoted || text.len == 0 || text.ptr[0] != '"', is_sound = true;
	if (!has_controls) {
		char *const start = arena_alloc(arena, text.len), *to = start;
		const char *at = text.ptr + 1, *const end = span_end(text);
		for (; at < end; at++) {
			if (*at == '"' && (++at == end || *at != '"'))
				break;
			has_controls |= (unsigned char)*at < ' ';
			*to++ = *at;
		}
		is_sound = span_trim(span_between(at, end)).len == 0;
		text = span_between(start, to);
	}
	if (has_controls || !is_sound)
		*lines += count_line_ends(*cell);
	if (is_sound)
		*cell = has_controls ? escape_cell(text, arena) : text;
	return is_sound;
}

bool split_record(struct span *text, char separator, bool quoted, struct arena *arena, span_list *cells)
{
	struct scan scan = { 0 };
	scan_lines(&scan, *text, separator, quoted);
	const bool whole = scan.end_count > 0;
	size_t lines = 0;
	cells->count = 0;
	for (size_t i = 0; whole && i < scan.ends[0]; i++) {
		struct span cell = span_between(text->ptr + scan.marks[i], text->ptr + scan.marks[i + 1] - 1);
		if (!decode_cell(&cell, quoted, arena, &lines))
			cell = escape_cell(cell, arena);
		LIST_ADD(*cells, span_trim(cell));
	}
	if (whole) {
		struct span line_end;
		*text = span_after(*text, scan.marks[scan.ends[0]] - 1);
		next_line(text, &line_end);
	}
	scan_free(&scan);
	return whole;
}

bool is_fields_line(struct span line)
{
	return span_starts(line, SPAN("#fields\t")) || span_starts(line, SPAN("#Fields:"));
}

const struct layout *layout_from_fields(struct span line, struct arena *arena)
{
	struct layout *const layout = arena_alloc(arena, sizeof *layout);
	*layout = (struct layout){ .separator = '\t', .by_name = true, .w3c = line.ptr[1] == 'F' };
	layout->header = arena_copy(arena, line);
	const struct span list = span_after(layout->header, sizeof "#Fields:" - 1);
	const size_t most = MIN(span_count(list, '\t') + span_count(list, ' '), COLUMNS_MAX) + 1;
	struct span *const names = arena_alloc(arena, most * sizeof *names);
	for (size_t at = 0, start = 0; at <= list.len && layout->width < most; at++) {
		if (at < list.len && list.ptr[at] != '\t' && (list.ptr[at] != ' ' || !layout->w3c))
			continue;
		const struct span name = span_trim(span_between(list.ptr + start, list.ptr + at));
		if (name.len > 0)
			names[layout->width++] = name;
		start = at + 1;
	}
	layout->names = names;
	return layout;
}

bool layout_repeats_header(const struct layout *layout, struct span line, const struct span *cells, size_t count)
{
	if (!layout->names || layout->by_name)
		return false;
	if (span_equal(line, layout->header))
		return true;
	for (size_t i = 0; i < MAX(count, layout->width); i++)
		if (!span_equal(i < count ? span_trim(cells[i]) : EMPTY_SPAN,
		                i < layout->width ? layout->names[i] : EMPTY_SPAN))
			return false;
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

char first_held(struct span line, const char *bytes)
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

size_t count_numbers(const struct span *cells, size_t count)
{
	struct arena arena = { 0 };
	struct number number;
	size_t numbers = 0;
	for (size_t i = 0; i < count; i++)
		numbers += !number_parse(cells[i], LIMITS_OF_INPUT, &arena, &number);
	arena_free(&arena);
	return numbers;
}

bool cells_are_data(const struct span *cells, size_t count, const struct time_form *form)
{
	struct time_form usual = *form;
	usual.format = NULL;
	usual.unit = UNIT_NONE;
	struct timestamp stamp;
	for (size_t i = 0; i < count; i++)
		if ((!timestamp_parse(&usual, cells[i], &stamp) && !stamp.month_only) ||
		    (form->format && count_numbers(&cells[i], 1) == 0 && !timestamp_parse(form, cells[i], &stamp)))
			return true;
	const size_t numbers = count_numbers(cells, count);
	return numbers > 0 && numbers == count_filled(cells, count);
}

/* The headers of Zeek (#fields) and of the W3C's extended log format (#Fields:), and the directives above them. */
#include "input/formats/delimited.h"

bool is_fields_line(struct span line)
{
	return span_starts(line, SPAN("#fields\t")) || span_starts(line, SPAN("#Fields:"));
}

bool is_directive(struct span line)
{
	static const char *const starts[] = { "#separator ",    "#set_separator\t", "#empty_field\t",
		                              "#unset_field\t", "#path\t",          "#open\t" };
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (span_starts(line, span_of(starts[i])))
			return true;
	return false;
}

static bool has_directive(struct span line, struct span name, struct span *value)
{
	if (!span_starts(line, name))
		return false;
	*value = span_trim(span_after(line, name.len));
	return true;
}

void directives_parse(struct directives *directives, struct span line, struct arena *arena)
{
	struct span value;
	if (has_directive(line, SPAN("#unset_field\t"), &value))
		directives->unset = arena_copy(arena, value);
	else if (has_directive(line, SPAN("#empty_field\t"), &value))
		directives->empty = arena_copy(arena, value);
	else if (has_directive(line, SPAN("#Time Format:"), &value))
		directives->is_local_time = span_equal_folded(value, SPAN("local"));
}

static const struct layout *parse_fields(struct span line, struct directives directives, bool is_csv,
                                         struct arena *arena)
{
	struct layout *const layout = arena_alloc(arena, sizeof *layout);
	*layout = (struct layout){ .by_name = true, .w3c = line.ptr[1] == 'F', .directives = directives };
	layout->header = arena_copy(arena, line);
	const struct span list = span_after(layout->header, sizeof "#Fields:" - 1);
	layout->dialect =
	        (struct dialect){ is_csv ? ',' : '\t', .quoted = is_csv, .has_escapes = !layout->w3c && !is_csv };
	const char separator = layout->w3c && !is_csv ? ' ' : layout->dialect.separator;
	const size_t most = MIN(span_count(list, '\t') + span_count(list, separator), COLUMNS_MAX) + 1;
	struct span *const names = arena_alloc(arena, most * sizeof *names);
	for (size_t at = 0, start = 0; at <= list.len && layout->width < most; at++) {
		if (at < list.len && list.ptr[at] != '\t' && list.ptr[at] != separator)
			continue;
		const struct span name = span_trim(span_between(list.ptr + start, list.ptr + at));
		if (name.len > 0)
			names[layout->width++] = name;
		start = at + 1;
	}
	layout->names = names;
	return layout;
}

const struct layout *layout_from_fields(struct span line, struct directives directives, struct arena *arena)
{
	return parse_fields(line, directives, span_starts(line, SPAN("#Fields:")) && span_count(line, ',') > 0, arena);
}

const struct layout *layout_from_later_fields(struct span line, struct layout old, struct arena *arena)
{
	return parse_fields(line, old.directives, old.dialect.quoted, arena);
}

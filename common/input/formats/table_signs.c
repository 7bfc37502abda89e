#include "input/formats/table_signs.h"

#include "input/error_line.h"
#include "input/formats/delimited.h"
#include "input/formats/line_time.h"
#include "input/line_mark.h"

#include <stdlib.h>

/* A line, split at one separator. */
struct split {
	span_list cells;
	struct cell_kinds kinds;
	struct arena arena;
};

static void split_line(struct split *split, struct span line, char separator, const struct time_form *form)
{
	const bool quoted = separator != '\t' || header_is_quoted(line);
	if (!split_record(&line, (struct dialect){ separator, quoted, .has_escapes = !quoted }, &split->arena,
	                  &split->cells))
		split->cells.count = 0;
	split->kinds = cell_kinds_of(&split->cells, form);
}

static void split_free(struct split *split)
{
	free(split->cells.at);
	arena_free(&split->arena);
}

const struct format *table_with_separator(char separator)
{
	return separator == ',' || separator == ';' ? &csv_format : &tsv_format;
}

char table_separator(struct span line)
{
	size_t indent = 0;
	while (indent < line.len && (line.ptr[indent] == '\t' || line.ptr[indent] == ' '))
		indent++;
	return memchr(line.ptr + indent, '\t', line.len - indent) ? '\t' : first_unquoted(line, ",;");
}

size_t table_width(struct span line, char separator)
{
	return 1 + (separator == '\t' ? span_count(line, '\t') : count_unquoted(line, separator));
}

bool table_has_directive(struct span line)
{
	return is_fields_line(line) || is_directive(line) || is_error_line(line) || has_line_mark(line);
}

static bool starts_name(char byte)
{
	return is_letter(byte) || byte == '_' || byte == '@' || (unsigned char)byte >= 0x80;
}

static bool is_name(struct span text, const char *punctuation)
{
	enum { LONGEST = 64 };
	for (size_t i = 0; i < text.len; i++) {
		const char byte = text.ptr[i];
		if (!starts_name(byte) && !is_digit(byte) && !byte_is_among(byte, punctuation))
			return false;
	}
	return text.len > 0 && text.len <= LONGEST && starts_name(text.ptr[0]) && span_end(text)[-1] != '.';
}

bool is_single_name(struct span line)
{
	line = span_trim(line);
	if (line.len > 2 && line.ptr[0] == '"' && span_end(line)[-1] == '"')
		line = (struct span){ line.ptr + 1, line.len - 2 };
	return is_name(line, ".-()") && span_count(line, '(') == span_count(line, ')');
}

bool is_single_value(struct span line, const struct time_form *form)
{
	line = span_trim(line);
	return cell_is_number(line) || cell_is_time(line, form);
}

const struct format *table_of_plain_header(struct span line, const struct time_form *form)
{
	if (line.ptr[0] == '\t' && is_single_name(span_after(line, 1)))
		return &tsv_format; /* the first column is an index with no name */
	const char separator = table_separator(line);
	if (!separator || span_find(line, (struct span){ (char[]){ separator, ' ' }, 2 }))
		return NULL;
	struct split split = { 0 };
	split_line(&split, line, separator, form);
	size_t names = 0;
	for (size_t i = 0; i < split.cells.count; i++)
		names += is_name(split.cells.at[i], " .-/()[]%#?'*+&$");
	const bool is_all_quoted = line.ptr[0] == '"' && span_end(line)[-1] == '"' && !span_find(line, SPAN("\":")) &&
	                           span_find(line, (struct span){ (char[]){ '"', separator, '"' }, 3 });
	const bool is_plain =
	        (names == split.kinds.filled || is_all_quoted) && split.kinds.filled >= 2 && !is_data(split.kinds);
	split_free(&split);
	return is_plain ? table_with_separator(separator) : NULL;
}

/* As in "10:00:07,120 INFO up", where the comma is part of the time. */
static bool starts_with_comma_time(struct span line, const struct time_form *form)
{
	struct timestamp stamp;
	size_t len;
	(void)timestamp_parse_start(form, line, &stamp, &len);
	return len > 0 && len < line.len && line.ptr[len] != ',' && memchr(line.ptr, ',', len);
}

const struct format *table_of_header_and_row(struct span header, struct span row, bool number_is_enough,
                                             const struct time_form *form)
{
	const struct format *format = NULL;
	struct split names = { 0 }, cells = { 0 };
	for (const char *separator = "\t,;"; *separator && !format; separator++) {
		const size_t width = table_width(header, *separator);
		if (width < 2 || table_width(row, *separator) != width)
			continue;
		if (*separator == ',' && starts_with_comma_time(row, form))
			continue;
		split_line(&names, header, *separator, form);
		split_line(&cells, row, *separator, form);
		if (!is_data(names.kinds) && (cells.kinds.times > 0 || (number_is_enough && cells.kinds.numbers > 0)))
			format = table_with_separator(*separator);
	}
	split_free(&names);
	split_free(&cells);
	return format;
}

/* Some loggers put tabs or commas between the time, the level and the message. A row mostly ends with a number. */
static bool is_log_line(const span_list *cells, char separator, const struct time_form *form)
{
	enum { PLACES_OF_LEVEL = 4 };
	const struct span last = cells->at[cells->count - 1];
	if (is_single_value(last, form))
		return false;
	for (size_t i = 0; i < MIN(cells->count, PLACES_OF_LEVEL); i++) {
		struct span rest = cells->at[i], word;
		(void)span_split(&rest, ' ', &word);
		if (word.len > 0 && is_level_word(word) && (rest.ptr || i + 1 < cells->count))
			return true;
	}
	return separator == '\t' && span_count(last, ' ') > 0;
}

static bool is_row(struct span line, char separator, const struct time_form *form)
{
	struct split split = { 0 };
	split_line(&split, line, separator, form);
	struct timestamp stamp;
	size_t time_len;
	(void)timestamp_parse_start(form, line, &stamp, &time_len);
	/* A date within a message may happen to stand between commas. */
	const bool starts_with_time = split.cells.count > 0 && cell_is_time(split.cells.at[0], form);
	const bool is_prose = time_len > 0 || (separator != '\t' && span_find(line, SPAN(", ")));
	const bool is_cut_json =
	        line.len > 0 && span_end(line)[-1] == '}' && span_find(line, SPAN("\":")) && separator == ',';
	const bool fits = split.cells.count > 1 && split.kinds.times > 0 && (starts_with_time || !is_prose) &&
	                  !is_cut_json && !is_log_line(&split.cells, separator, form);
	split_free(&split);
	return fits;
}

const struct format *table_of_row(struct span line, const struct time_form *form)
{
	for (const char *separator = "\t;,"; *separator; separator++) {
		if (table_width(line, *separator) < 2 || (*separator == ',' && starts_with_comma_time(line, form)))
			continue;
		if (is_row(line, *separator, form))
			return table_with_separator(*separator);
	}
	return NULL;
}

const struct format *table_without_header(struct span line, const char *columns, const struct time_form *form)
{
	const char separator = first_unquoted(line, ";,");
	const size_t named = columns ? span_count(span_of(columns), ',') + 1 : 0;
	if (!separator || named == 1 || memchr(line.ptr, '\t', line.len))
		return &tsv_format;
	if (columns || table_of_row(line, form))
		return &csv_format;
	struct split split = { 0 };
	split_line(&split, line, separator, form);
	const bool is_csv = split.kinds.numbers > 0 && !memchr(line.ptr, ' ', line.len);
	split_free(&split);
	return is_csv ? &csv_format : &tsv_format;
}

/* Chooses the separator and the quoting of a delimited file. */
#include "input/formats/delimited.h"
#include "input/parser.h"

#include <stdlib.h>

bool is_separator_line(struct span line)
{
	return span_starts(line, SPAN("sep=")) && line.len > 4 && line.ptr[4] != '"' && line.ptr[4] != '\0' &&
	       is_blank(span_after(line, 5), line.ptr[4]);
}

bool header_is_quoted(struct span line)
{
	const bool starts_quoted = span_starts(line, SPAN("\"")) || span_starts(line, SPAN("\t\""));
	return starts_quoted && (span_find(line, SPAN("\"\t")) || span_end(span_trim(line))[-1] == '"');
}

/* Whether a line has so many cells, or would without the empty ones that it ends with. */
static bool has_width(struct span line, char separator, size_t width)
{
	const size_t most = count_unquoted(line, separator) + 1;
	while (line.len > 0 && (span_end(line)[-1] == separator || span_end(line)[-1] == ' '))
		line.len--;
	return most > 1 && width <= most && width > count_unquoted(line, separator);
}

size_t count_fitting_separators(const struct framer *framer, struct span row, char *separator)
{
	size_t count = 0;
	for (const char *candidate = CSV_SEPARATORS; framer->settings->columns && *candidate; candidate++) {
		if (has_width(row, *candidate, framer->schema->columns.count)) {
			*separator = *candidate;
			count++;
		}
	}
	return count;
}

char known_separator(const struct framer *framer, bool is_csv)
{
	const struct delimited_framer *const own = framer->own;
	if (framer->settings->delimiter)
		return framer->settings->delimiter;
	if (!is_csv)
		return '\t';
	if (own->stated_separator)
		return own->stated_separator;
	return !has_header(framer->settings) && framer->layout ? framer->layout->dialect.separator : '\0';
}

/* The first name may hold a line end, if it is quoted. Whether a later quote opens a cell depends on the separator. */
struct span first_line(struct span text, bool is_csv)
{
	const char *end = text.ptr;
	if (is_csv && span_starts(text, SPAN("\"")) && !(end = find_closing_quote(end + 1, span_end(text))))
		return text;
	while (end < span_end(text) && !is_line_end(*end))
		end++;
	return span_between(text.ptr, end);
}

static bool sets_time_apart(struct span line, char separator, const struct time_form *form)
{
	struct arena arena = { 0 };
	span_list cells = { 0 };
	const bool has_time = split_record(&line, (struct dialect){ separator, .quoted = true }, &arena, &cells) &&
	                      cells.count > 1 && cell_kinds_of(&cells, form).times > 0;
	free(cells.at);
	arena_free(&arena);
	return has_time;
}

/* The first separator that the line has, or 0. But a comma may be part of a name or a number, so one that sets a time
 * apart in this line or the next comes first. */
static char guess_separator(struct span line, struct span rest, const struct time_form *form)
{
	struct span next = EMPTY_SPAN;
	while (next.len == 0 && next_line(&rest, &next))
		continue;
	for (const char *separator = CSV_SEPARATORS; *separator; separator++)
		if (count_unquoted(line, *separator) > 0 &&
		    (sets_time_apart(line, *separator, form) || sets_time_apart(next, *separator, form)))
			return *separator;
	return first_unquoted(line, CSV_SEPARATORS);
}

struct dialect choose_dialect(const struct framer *framer, bool is_csv, struct span text)
{
	const struct input_settings *const settings = framer->settings;
	const struct span line = first_line(text, is_csv);
	struct dialect dialect = { .separator = known_separator(framer, is_csv), .quoted = is_csv };
	if (!is_csv) {
		dialect.quoted = has_header(settings) && dialect.separator == '\t' && header_is_quoted(line);
		dialect.has_escapes = !settings->delimiter && !dialect.quoted;
	}
	if (!dialect.separator && count_fitting_separators(framer, line, &dialect.separator) == 0)
		dialect.separator =
		        guess_separator(line, span_between(span_end(line), span_end(text)), &framer->schema->form);
	if (!dialect.separator)
		dialect.separator = ',';
	return dialect;
}

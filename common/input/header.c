/* Finds the header of a delimited file among comments and a BOM or NULs, and names what keeps it from being one. */
#include "input/layout.h"
#include "input/parser.h"

#include <stdio.h>
#include <stdlib.h>

#define CSV_SEPARATORS ",;\t"

static bool holds(struct span line, char byte)
{
	return count_unquoted(line, byte) > 0;
}

/* Whether a line has so many cells, or would without the empty ones that it ends with. */
static bool has_width(struct span line, char separator, size_t width)
{
	const size_t most = count_unquoted(line, separator) + 1;
	while (line.len > 0 && (span_end(line)[-1] == separator || span_end(line)[-1] == ' '))
		line.len--;
	return most > 1 && width <= most && width > count_unquoted(line, separator);
}

/* Without a header the line is a row, whose cells may hold the other separators. */
static void guess_separator(const struct framer *framer, struct span line, struct layout *layout)
{
	const bool counts_cells = framer->settings->columns != NULL;
	for (const char *candidate = CSV_SEPARATORS; counts_cells && *candidate; candidate++) {
		if (!has_width(line, *candidate, framer->schema->columns.count))
			continue;
		layout->ambiguous = layout->separator != 0;
		layout->separator = *candidate;
	}
	if (!layout->separator)
		layout->separator = first_held(line, CSV_SEPARATORS);
	layout->guessed = !layout->separator;
	if (layout->guessed)
		layout->separator = ',';
}

/* The text starts with the first line that is neither blank nor a comment. */
static struct layout choose_dialect(const struct framer *framer, struct span text, bool is_csv)
{
	const struct delimited_framer *const own = framer->own;
	const bool has_header = !framer->settings->columns && !framer->settings->no_header;
	struct layout layout = { .separator = framer->settings->delimiter, .quoted = is_csv };
	/* The first name may hold a line end, if it is quoted. Whether a later quote opens a cell is not known yet. */
	struct span line = { text.ptr, 0 };
	bool in_first_name = is_csv && span_starts(text, SPAN("\""));
	for (bool inside = false; line.len < text.len && (inside || !is_line_end(text.ptr[line.len])); line.len++) {
		const bool is_quote = text.ptr[line.len] == '"';
		in_first_name &= inside || is_quote;
		inside ^= in_first_name && is_quote;
	}
	if (!is_csv) {
		layout.separator = (char)(layout.separator ? layout.separator : '\t');
		const bool starts_quoted = span_starts(line, SPAN("\"")) || span_starts(line, SPAN("\t\""));
		const struct span names = span_trim(line);
		layout.quoted = has_header && layout.separator == '\t' && starts_quoted &&
		                (span_find(line, SPAN("\"\t")) || names.ptr[names.len - 1] == '"');
		return layout;
	}
	if (!layout.separator)
		layout.separator = own->stated_separator;
	if (!layout.separator && !has_header && framer->layout)
		layout.separator = framer->layout->separator;
	if (!layout.separator)
		guess_separator(framer, line, &layout);
	return layout;
}

/* A header of one cell is often some other format, which would be read as one column without a word. */
static void check_lone_name(struct framer *framer, const struct layout *layout, bool is_csv)
{
	const struct span line = layout->header;
	struct timestamp stamp;
	size_t time_len;
	(void)timestamp_parse_start(&framer->schema->form, line, &stamp, &time_len);
	const char *const looks = span_starts(line, SPAN("{\""))  ? "JSON (-f jsonl reads it)"
	                          : layout->width > 1             ? NULL
	                          : span_find(line, SPAN("] \"")) ? "an access log (-f access reads it)"
	                                                          : NULL;
	const bool wants_tabs = layout->width == 1 && !is_csv && !framer->settings->delimiter;
	if (looks)
		FRAMER_REPORT(framer, EXIT_USAGE, "the header \"%s\" looks like %s", show(line).text, looks);
	else if (wants_tabs && time_len > 0 && time_len < line.len && strchr(" :", line.ptr[time_len]))
		FRAMER_REPORT(framer, EXIT_USAGE,
		              "the header \"%s\" looks like a log line (-f log or -f syslog reads it)",
		              show(line).text);
	else if (wants_tabs && holds(line, ','))
		FRAMER_REPORT(framer, EXIT_USAGE,
		              "the header \"%s\" has commas where tabs were expected (-f csv reads CSV)",
		              show(line).text);
	else if (wants_tabs && holds(line, ';'))
		FRAMER_REPORT(framer, EXIT_USAGE,
		              "the header \"%s\" has semicolons where tabs were expected (use -f csv, or -d ';')",
		              show(line).text);
}

static size_t named_width(const struct layout *layout)
{
	size_t width = layout->width;
	while (width > 0 && layout->names[width - 1].len == 0)
		width--;
	return width;
}

static void check_same_header(struct framer *framer, const struct layout *layout)
{
	const struct layout *const first = framer->layout;
	bool same = first->by_name == layout->by_name;
	if (same && !first->by_name && first->names && layout->names) {
		same = named_width(first) == named_width(layout);
		for (size_t i = 0; same && i < named_width(first); i++)
			same = span_equal(first->names[i], layout->names[i]);
	}
	if (!same)
		FRAMER_REPORT(framer, EXIT_DATA, "its header \"%s\" differs from the earlier \"%s\"",
		              show(layout->header).text, show(first->header).text);
}

static void add_columns(struct framer *framer, const struct layout *layout)
{
	for (size_t i = 0; i < layout->width; i++) {
		char numbered[32];
		if (layout->names)
			schema_add(framer->schema, layout->names[i]);
		else
			schema_add(framer->schema, (struct span){ numbered, (size_t)sprintf(numbered, "c%zu", i + 1) });
	}
}

static bool same_dialect(const struct layout *a, const struct layout *b)
{
	return a->separator == b->separator && a->quoted == b->quoted && a->width == b->width &&
	       span_equal(a->header, b->header);
}

static void adopt(struct framer *framer, const struct layout *layout)
{
	if (layout->width > COLUMNS_MAX)
		FRAMER_REPORT(framer, EXIT_DATA, "the header goes past the limit of 65,536 columns");
	else if (framer->layout)
		check_same_header(framer, layout);
	else if (!layout->by_name && !framer->settings->columns)
		add_columns(framer, layout);
	if (framer->layout && same_dialect(framer->layout, layout))
		return;
	struct layout *const kept = memcpy(arena_alloc(&framer->memory, sizeof *kept), layout, sizeof *kept);
	kept->header = arena_copy(&framer->memory, layout->header);
	if (layout->names) {
		struct span *const names = arena_alloc(&framer->memory, layout->width * sizeof *names);
		for (size_t i = 0; i < layout->width; i++)
			names[i] = arena_copy(&framer->memory, layout->names[i]);
		kept->names = names;
	}
	framer->layout = kept;
}

/* Splits the last # line into *cells, and makes it the layout's header. */
static void take_commented_header(struct delimited_framer *own, struct layout *layout, struct arena *arena,
                                  span_list *cells)
{
	layout->header = buf_span(&own->last_comment);
	layout->header.len--;
	struct span text = span_after(buf_span(&own->last_comment), 1);
	while (text.ptr[0] == ' ')
		text = span_after(text, 1);
	split_record(&text, layout->separator, layout->quoted, arena, cells);
	/* In "#<tab>ts<tab>n" the hash stands apart, and is no column. */
	if (cells->count == layout->width + 1 && cells->at[0].len == 0)
		memmove(cells->at, cells->at + 1, --cells->count * sizeof *cells->at);
}

/* Under -c and -N. The first record is a row, and tells whether lines end in separators. */
static void adopt_without_header(struct framer *framer, struct layout *layout, struct span row, const span_list *cells)
{
	const size_t columns = framer->schema->columns.count;
	const bool has_spare_cells = cells->count > columns && row.ptr[0] != '#' &&
	                             count_filled(cells->at + columns, cells->count - columns) == 0;
	if (columns > 0 && !has_spare_cells)
		layout->width = columns;
	layout->header = EMPTY_SPAN;
	if (layout->ambiguous)
		FRAMER_REPORT(framer, EXIT_USAGE, "more than one separator gives \"%s\" the columns of -c (-d chooses)",
		              show(row).text);
	else
		adopt(framer, layout);
}

/* Whether the last # line is a name for each cell, with no number among them. */
static bool comment_names_cells(struct delimited_framer *own, struct layout layout, struct arena *arena)
{
	if (own->last_comment.len == 0 || layout.width < 2)
		return false;
	span_list names = { 0 };
	take_commented_header(own, &layout, arena, &names);
	const bool fits = names.count == layout.width && count_filled(names.at, names.count) == names.count &&
	                  count_numbers(names.at, names.count) == 0;
	free(names.at);
	return fits;
}

/* Takes the first record as the header, or leaves it as data. False if it has not been read to its end. */
static bool take_header(struct framer *framer, struct span *text, bool is_csv, struct arena *arena, span_list *cells)
{
	struct delimited_framer *const own = framer->own;
	const struct time_form *const form = &framer->schema->form;
	struct layout layout = choose_dialect(framer, *text, is_csv);
	struct span rest = *text;
	if (!split_record(&rest, layout.separator, layout.quoted, arena, cells))
		return false;
	struct span first = span_between(text->ptr, rest.ptr);
	while (is_line_end(span_end(first)[-1]))
		first.len--;
	layout.width = cells->count;
	layout.header = first;
	if (framer->settings->columns || framer->settings->no_header) {
		adopt_without_header(framer, &layout, first, cells);
		return true;
	}
	if (cells_are_data(cells->at, cells->count, form) ||
	    (count_numbers(cells->at, cells->count) > 0 && comment_names_cells(own, layout, arena))) {
		if (own->last_comment.len > 0)
			take_commented_header(own, &layout, arena, cells);
		if (cells->count != layout.width || cells_are_data(cells->at, cells->count, form))
			FRAMER_REPORT(framer, EXIT_USAGE,
			              "the first line, \"%s\", is data and not a header (-c names the columns, -N "
			              "numbers them)",
			              show(first).text);
	} else {
		check_lone_name(framer, &layout, is_csv);
		*text = rest;
	}
	layout.names = cells->at;
	if (framer->status == EXIT_OK)
		adopt(framer, &layout);
	return true;
}

/* Whether a line may stand above the header. What it says is kept: a separator, #fields, a comment or a failure. */
static bool take_preamble_line(struct framer *framer, struct span line, bool is_csv)
{
	struct delimited_framer *const own = framer->own;
	const struct input_settings *const settings = framer->settings;
	size_t blank = 0;
	while (blank < line.len &&
	       (strchr(is_csv ? " \t,;\"" : " \t", line.ptr[blank]) || line.ptr[blank] == settings->delimiter))
		blank++;
	if (blank == line.len)
		return true;
	if (is_csv && span_starts(line, SPAN("sep=")) && line.len > 4 && line.ptr[4] != '"' && line.ptr[4] != '\0' &&
	    is_blank(span_after(line, 5), line.ptr[4])) {
		own->stated_separator = line.ptr[4];
		return true;
	}
	if (line.ptr[0] != '#')
		return false;
	if (is_error_line(line) && !settings->columns) {
		FRAMER_REPORT(framer, EXIT_DATA, "\"%s\" %s", show(line).text, ERROR_LINE_PROBLEM);
	} else if (is_fields_line(line)) {
		own->fields = layout_from_fields(line, &framer->memory);
	} else if (settings->columns && !own->fields) {
		const char separator = choose_dialect(framer, line, is_csv).separator;
		return !is_error_line(line) && span_count(line, separator) + 1 != framer->schema->columns.count;
	}
	own->last_comment.len = 0;
	buf_add(&own->last_comment, line);
	buf_add_byte(&own->last_comment, '\n');
	return true;
}

/* Under -N only the first other line tells how many cells a row has, and so which # lines above it were rows. */
static struct span first_row_among(struct span passed, const struct layout *layout)
{
	struct span line;
	for (struct span rest = passed; next_line(&rest, &line); passed = rest)
		if (span_count(line, layout->separator) + 1 == layout->width && !span_starts(line, SPAN("sep=")))
			break;
	return passed;
}

static void end_without_header(struct framer *framer, bool is_csv, struct arena *arena, span_list *cells)
{
	struct delimited_framer *const own = framer->own;
	const struct span comment = buf_span(&own->last_comment);
	struct layout layout = choose_dialect(framer, comment, is_csv);
	if (framer->settings->columns || framer->settings->no_header)
		return;
	if (!framer->layout && holds(comment, layout.separator)) {
		take_commented_header(own, &layout, arena, cells);
		layout.width = cells->count;
		layout.names = cells->at;
		adopt(framer, &layout);
	} else if (framer->is_standard_input) {
		FRAMER_REPORT(framer, EXIT_DATA, "no header, so the command before this one may have failed");
	}
}

bool header_begin(struct framer *framer, struct span *text, bool at_end, bool is_csv)
{
	struct delimited_framer *const own = framer->own;
	if (!at_end && text->len < own->header_tried * 2 && own->header_tried > (1 << 16))
		return false; /* a huge header is tried again only when it has doubled */
	const struct span all = *text;
	struct span rest = all, line;
	bool found = false;
	for (*text = rest; !found && framer->status == EXIT_OK && next_line(&rest, &line);) {
		line = without_bom_or_nul(line);
		found = !take_preamble_line(framer, line, is_csv);
		*text = found ? span_between(line.ptr, span_end(all)) : rest;
	}
	struct arena arena = { 0 };
	span_list cells = { 0 };
	const bool numbered = framer->settings->no_header && !own->fields;
	if (numbered && at_end && !found && own->last_comment.len > 0 && framer->status == EXIT_OK) {
		struct span last = buf_span(&own->last_comment);
		found = holds(last, choose_dialect(framer, last, is_csv).separator) &&
		        take_header(framer, &last, is_csv, &arena, &cells);
	} else if (own->fields && (found || at_end)) {
		adopt(framer, own->fields);
	} else if (found) {
		found = take_header(framer, text, is_csv, &arena, &cells);
		if (!found && at_end)
			FRAMER_REPORT(framer, EXIT_DATA, "a quote in \"%s\" is never closed", show(*text).text);
	} else if (at_end && framer->status == EXIT_OK) {
		end_without_header(framer, is_csv, &arena, &cells);
	}
	if (numbered && framer->status == EXIT_OK) {
		if (found)
			*text = span_between(first_row_among(span_between(all.ptr, text->ptr), framer->layout).ptr,
			                     span_end(all));
		else if (!at_end)
			*text = all; /* its # lines may yet turn out to be rows */
	}
	own->header_tried = text->len;
	arena_free(&arena);
	free(cells.at);
	return found;
}

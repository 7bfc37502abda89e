/* Finds the header of a delimited file among comments and titles, and names what keeps a line from being one. */
#include "input/formats/delimited.h"
#include "input/line_mark.h"
#include "input/parser.h"
#include "input/recognise.h"

#include <stdlib.h>

/* One attempt to find the header in what has been read. */
struct search {
	struct framer *framer;
	struct delimited_framer *own;
	struct span text; /* whole lines, from the first that has not been passed over */
	bool is_csv, at_end;
	struct arena arena;
	span_list cells;
};

static struct first_lines first_lines_of(const struct search *search)
{
	const struct span head = { search->text.ptr, MIN(search->text.len, HEAD_BYTES_MAX) };
	return (struct first_lines){ .text = { head.ptr, through_last_line_end(head) },
		                     .dialect = choose_dialect(search->framer, search->is_csv, search->text),
		                     .is_separator_guessed = !known_separator(search->framer, search->is_csv),
		                     .is_final = search->at_end || search->framer->must_decide ||
		                                 head.len == HEAD_BYTES_MAX,
		                     .form = &search->framer->schema->form };
}

/* Whether the verdict is open. A stream that pauses may force it, once a line has followed the first. */
static bool must_wait(const struct search *search, enum verdict verdict)
{
	struct span rest = search->text, line;
	if (verdict != VERDICT_NEEDS_LINES)
		return false;
	(void)next_line(&rest, &line);
	search->framer->could_decide = rest.len > 0 ? DECIDE_AFTER_PAUSE : DECIDE_AT_END;
	return true;
}

/* Splits the record that *text starts with into search->cells, and cuts it off. False if a quote is open. */
static bool split_header(struct search *search, struct span *text, struct layout *layout)
{
	const char *const start = text->ptr;
	*layout = (struct layout){ .dialect = choose_dialect(search->framer, search->is_csv, *text) };
	if (layout->dialect.has_escapes && has_line_mark(*text))
		*text = span_after(*text, sizeof LINE_MARK - 1);
	if (!split_record(text, layout->dialect, &search->arena, &search->cells))
		return false;
	layout->header = span_between(start, text->ptr);
	while (layout->header.len > 0 && is_line_end(span_end(layout->header)[-1]))
		layout->header.len--;
	layout->width = search->cells.count;
	layout->names = search->cells.at;
	return true;
}

/* Makes the last # line the layout's header. */
static void split_comment(struct search *search, struct layout *layout)
{
	span_list *const cells = &search->cells;
	struct span text = layout->header = buf_span(&search->own->last_comment);
	(void)split_record(&text, layout->dialect, &search->arena, cells);
	/* The hash is no part of a name in "# ts<tab>n", nor in "#<tab>ts<tab>n" above rows of two cells. */
	if (cells->count == layout->width + 1 && span_equal(cells->at[0], SPAN("#"))) {
		memmove(cells->at, cells->at + 1, --cells->count * sizeof *cells->at);
	} else if (span_starts(layout->header, SPAN("# ")) || span_starts(layout->header, SPAN("#\""))) {
		text = span_trim(span_after(layout->header, 1));
		(void)split_record(&text, layout->dialect, &search->arena, cells);
	}
	layout->names = cells->at;
}

/* Whether the last # line names the cells of the first other line, which has these kinds. If so, it is the layout's
 * header. Otherwise search->cells are spoilt. */
static bool use_comment_as_header(struct search *search, struct layout *layout, struct cell_kinds row)
{
	if (search->own->last_comment.len == 0 || !has_values(row))
		return false;
	split_comment(search, layout);
	const struct cell_kinds names = cell_kinds_of(&search->cells, &search->framer->schema->form);
	if (search->cells.count != layout->width || is_data(names))
		return false;
	return is_data(row) || (layout->width > 1 && names.filled == layout->width && names.numbers == 0);
}

/* Under the wrong -f or -d, a file of another format would be read as a table without a word. */
static void check_format(const struct search *search, const struct layout *layout)
{
	struct framer *const framer = search->framer;
	const struct span line = layout->header;
	if (framer->settings->recognised)
		return;
	const struct format *other = format_typical_of(line, &framer->schema->form);
	const bool wants_tabs = layout->width == 1 && !search->is_csv && !framer->settings->delimiter;
	if (!other && wants_tabs && first_unquoted(line, ",;"))
		other = format_named("csv");
	if (other)
		FRAMER_REPORT(framer, EXIT_USAGE, "the header \"%s\" looks like %s (-f %s reads it)", show(line).text,
		              other->name, other->name);
}

static bool starts_with_value(struct span rows, const struct time_form *form)
{
	const struct span cell = span_trim(first_line(rows, false));
	return cell_is_number(cell) || cell_is_time(cell, form);
}

/* The functions named begin_ return false if more must be read. */
static bool begin_at_header(struct search *search, bool is_certain)
{
	struct framer *const framer = search->framer;
	struct span rest = search->text;
	struct layout layout;
	if (!split_header(search, &rest, &layout)) {
		if (search->at_end)
			FRAMER_REPORT(framer, EXIT_DATA, "a quote in \"%s\" is never closed", show(search->text).text);
		return false;
	}
	const struct cell_kinds kinds = cell_kinds_of(&search->cells, &framer->schema->form);
	if (!is_certain && use_comment_as_header(search, &layout, kinds)) {
		framer_set_layout(framer, &layout);
		return true;
	}
	rest = search->text;
	(void)split_header(search, &rest, &layout);
	if (!is_certain && !search->own->is_past_title) {
		const char *header;
		const enum verdict verdict = starts_with_title(first_lines_of(search), &header);
		if (must_wait(search, verdict))
			return false;
		if (verdict == VERDICT_YES) {
			warn_of_title(framer, layout.header);
			search->own->is_past_title = true;
			search->own->last_comment.len = 0;
			search->text = span_between(header, span_end(search->text));
			return begin_at_header(search, false);
		}
	}
	if (!is_certain && is_data(kinds))
		refuse_data_as_header(framer, layout.header, kinds.times > 0);
	else if (!is_certain)
		check_format(search, &layout);
	layout.is_word_list = layout.width == 1 && !starts_with_value(rest, &framer->schema->form);
	if (framer->status == EXIT_OK)
		framer_set_layout(framer, &layout);
	search->text = rest;
	return true;
}

/* Under -c and -N. The first whole row tells the separator, and whether lines end with one. */
static bool begin_at_row(struct search *search)
{
	struct framer *const framer = search->framer;
	const size_t columns = framer->schema->columns.count;
	const char *whole_row = NULL;
	const enum verdict verdict = columns > 0 ? VERDICT_NO : starts_with_cut_row(first_lines_of(search), &whole_row);
	if (verdict == VERDICT_NEEDS_LINES) {
		framer->could_decide = DECIDE_AFTER_PAUSE;
		return false;
	}
	const struct span text =
	        verdict == VERDICT_YES ? span_between(whole_row, span_end(search->text)) : search->text;
	struct span rest = text;
	struct layout layout;
	if (!split_header(search, &rest, &layout)) {
		if (!search->at_end)
			return false;
		layout.width = count_unquoted(first_line(text, false), layout.dialect.separator) + 1;
		search->cells.count = 0;
	}
	const span_list *const cells = &search->cells;
	const bool has_spare_cells = cells->count > columns && text.ptr[0] != '#' &&
	                             count_filled(cells->at + columns, cells->count - columns) == 0;
	char separator;
	if (!known_separator(search->framer, search->is_csv) &&
	    count_fitting_separators(framer, layout.header, &separator) > 1)
		FRAMER_REPORT(framer, EXIT_USAGE, "more than one separator gives \"%s\" the columns of -c (-d chooses)",
		              show(layout.header).text);
	const size_t width = columns > 0 && !has_spare_cells ? columns : layout.width;
	framer_set_layout(framer, &(struct layout){ .dialect = layout.dialect, .width = width, .header = EMPTY_SPAN });
	return true;
}

/* The file has only comments and blank lines. */
static void begin_at_end(struct search *search)
{
	struct framer *const framer = search->framer;
	const struct span comment = buf_span(&search->own->last_comment);
	struct layout layout = { .dialect = choose_dialect(search->framer, search->is_csv, comment) };
	const size_t separators = count_unquoted(comment, layout.dialect.separator);
	if (framer->settings->no_header && separators > 0) {
		const struct span end = search->text;
		search->text = comment;
		(void)begin_at_row(search);
		search->text = end;
	} else if (has_header(framer->settings) && !framer->layout && separators > 0) {
		layout.width = separators + 1;
		split_comment(search, &layout);
		layout.width = search->cells.count;
		framer_set_layout(framer, &layout);
	} else if (has_header(framer->settings)) {
		refuse_empty_standard_input(framer);
	}
}

static bool has_no_cells(const struct search *search, struct span line)
{
	const char *const blanks = search->is_csv ? " \t,;\"" : " \t";
	for (size_t i = 0; i < line.len; i++)
		if (!strchr(blanks, line.ptr[i]) && line.ptr[i] != search->framer->settings->delimiter)
			return false;
	return true;
}

/* Keeps what a # line says. False if it is a row after all, which under -c its number of cells tells. */
static bool consume_comment(struct search *search, struct span line)
{
	struct framer *const framer = search->framer;
	struct delimited_framer *const own = search->own;
	if (is_error_line(line) && !framer->settings->columns) {
		FRAMER_REPORT(framer, EXIT_DATA, "\"%s\" %s", show(line).text, ERROR_LINE_PROBLEM);
	} else if (is_fields_line(line)) {
		own->fields = layout_from_fields(line, own->directives, &framer->memory);
	} else if (framer->settings->columns && !own->fields) {
		const size_t cells =
		        span_count(line, choose_dialect(search->framer, search->is_csv, line).separator) + 1;
		if (is_error_line(line) || (cells == framer->schema->columns.count && !is_directive(line)))
			return false;
	}
	directives_parse(&own->directives, line, &framer->memory);
	own->last_comment.len = 0;
	buf_add(&own->last_comment, line);
	return true;
}

/* Whether the line, the first of its file, has the look of "#chan<tab>count". */
static bool may_be_hash_header(const struct search *search, struct span line)
{
	return has_header(search->framer->settings) && search->own->last_comment.len == 0 &&
	       !span_starts(line, SPAN("# ")) && !is_error_line(line) && !is_fields_line(line) && !is_directive(line);
}

/* Passes over what may stand above the header, and begins at the first other line. */
static bool begin_after_comments(struct search *search)
{
	struct framer *const framer = search->framer;
	struct delimited_framer *const own = search->own;
	struct span rest = search->text, line;
	while (framer->status == EXIT_OK && next_line(&rest, &line)) {
		line = without_bom_or_nul(line);
		search->text = span_between(line.ptr, span_end(rest));
		if (search->is_csv && is_separator_line(line)) {
			own->stated_separator = line.ptr[4];
		} else if (line.ptr[0] == '#') {
			const enum verdict verdict = may_be_hash_header(search, line)
			                                     ? starts_with_hash_header(first_lines_of(search))
			                                     : VERDICT_NO;
			if (verdict != VERDICT_NO)
				return !must_wait(search, verdict) && begin_at_header(search, true);
			if (!consume_comment(search, line))
				break;
		} else if (!has_no_cells(search, line)) {
			break;
		}
		search->text = rest;
	}
	if (framer->status != EXIT_OK || (search->text.len == 0 && !search->at_end))
		return false;
	if (own->fields) {
		struct layout layout = *own->fields;
		layout.directives = own->directives;
		framer_set_layout(framer, &layout);
	} else if (search->text.len == 0) {
		begin_at_end(search);
	} else if (!has_header(framer->settings)) {
		return begin_at_row(search);
	} else {
		const bool is_marked = has_line_mark(search->text) &&
		                       choose_dialect(search->framer, search->is_csv, search->text).has_escapes;
		return begin_at_header(search, is_marked);
	}
	return framer->layout != NULL;
}

/* Under -N only the first other line tells how many cells a row has, and so which # lines above it were rows. */
static const char *first_row_among(struct span passed, const struct layout *layout)
{
	struct span line;
	for (struct span rest = passed; next_line(&rest, &line); passed = rest)
		if (span_count(line, layout->dialect.separator) + 1 == layout->width && !is_separator_line(line))
			break;
	return passed.ptr;
}

bool header_begin(struct framer *framer, struct span *text, bool at_end, bool is_csv)
{
	enum { HUGE = 64 << 10 };
	struct delimited_framer *const own = framer->own;
	/* So that the time stays linear, a huge header is tried again only when the text has doubled. */
	if (!at_end && !framer->must_decide && own->header_tried > HUGE && text->len < own->header_tried * 2)
		return false;
	struct search search = { .framer = framer,
		                 .own = own,
		                 .text = { text->ptr, through_last_line_end(*text) },
		                 .is_csv = is_csv,
		                 .at_end = at_end };
	const bool has_begun = begin_after_comments(&search);
	const char *next = search.text.ptr;
	if (framer->settings->no_header && !own->fields)
		next = has_begun ? first_row_among(span_between(text->ptr, next), framer->layout) : text->ptr;
	*text = span_between(next, span_end(*text));
	own->header_tried = text->len;
	arena_free(&search.arena);
	free(search.cells.at);
	return has_begun;
}

/* Finds where the last whole record of delimited text ends, without going through all of it. */
#include "input/layout.h"

/* Whether only a BOM or NULs comes before it in its line. */
static bool starts_line(struct span text, size_t at)
{
	while (at > 0 && (text.ptr[at - 1] == '\0' ||
	                  (at >= 3 && without_bom_or_nul((struct span){ text.ptr + at - 3, 3 }).len == 0)))
		at -= text.ptr[at - 1] == '\0' ? 1 : 3;
	return at == 0 || is_line_end(text.ptr[at - 1]);
}

static bool starts_cell(struct span text, size_t at, char separator)
{
	return (at > 0 && text.ptr[at - 1] == separator) || starts_line(text, at);
}

/* Goes from quote to quote through text[from, to). Returns the end of the last record there, or 0. */
static size_t follow_quotes(struct span text, size_t from, size_t to, char separator, enum quote_state *state)
{
	size_t cut = 0;
	while (from < to) {
		const char *const found = memchr(text.ptr + from, '"', to - from);
		const size_t quote = found ? (size_t)(found - text.ptr) : to;
		if (*state != INSIDE_QUOTES && quote > from) {
			const size_t whole = through_last_line_end((struct span){ text.ptr + from, quote - from });
			cut = whole > 0 ? from + whole : cut;
			*state = OUTSIDE_QUOTES;
		}
		if (!found)
			break;
		if (*state == INSIDE_QUOTES)
			*state = AFTER_QUOTE;
		else if (*state == AFTER_QUOTE || starts_cell(text, quote, separator))
			*state = INSIDE_QUOTES;
		from = quote + 1;
	}
	return cut;
}

/* A lone quote that cannot start a cell either closes one or is text. Either way, what follows it is outside
 * quotes. Returns the offset after the last of those within reach of `to`, or `from`. */
static size_t last_sure_place(struct span text, size_t from, size_t to, char separator)
{
	enum { REACH = 4096 };
	for (size_t at = to - MIN(to, 1); at > from + 1 && to - at < REACH; at--) {
		const char before = text.ptr[at - 2];
		if (text.ptr[at - 1] == '"' && text.ptr[at] != '"' && before != '"' &&
		    !starts_cell(text, at - 1, separator))
			return at;
	}
	return from;
}

static size_t cut_quoted(struct framer *framer, struct span text)
{
	struct delimited_framer *const own = framer->own;
	const char separator = framer->layout->separator;
	const size_t from = framer->examined;
	const enum quote_state at_from = from > 0 ? own->quotes : OUTSIDE_QUOTES;
	for (size_t to = text.len;;) {
		const size_t start = last_sure_place(text, from, to, separator);
		enum quote_state state = start == from ? at_from : OUTSIDE_QUOTES;
		const size_t cut = follow_quotes(text, start, to, separator, &state);
		if (to == text.len)
			own->quotes = state;
		if (cut > 0 || start == from)
			return cut;
		to = start;
	}
}

/* The parser of a block follows the headers within it. The last of them holds for the next block. */
static void follow_fields(struct framer *framer, struct span block)
{
	struct span rest = block, last = { 0 }, line;
	for (const char *hash; (hash = memchr(rest.ptr, '#', rest.len));) {
		rest = span_between(hash, span_end(block));
		next_line(&rest, &line);
		if (is_fields_line(line) && starts_line(block, (size_t)(hash - block.ptr)))
			last = line;
	}
	if (last.ptr && !span_equal(last, framer->layout->header))
		framer->layout = layout_from_fields(last, &framer->memory);
}

size_t delimited_cut(struct framer *framer, struct span text)
{
	if (framer->layout->quoted)
		return cut_quoted(framer, text);
	const size_t cut = through_new_line_end(text, framer->examined);
	if (framer->layout->by_name)
		follow_fields(framer, (struct span){ text.ptr, cut });
	return cut;
}

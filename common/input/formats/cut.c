/* Finds where the last whole record of delimited text ends, mostly without going through all of it. */
#include "base/mask.h"
#include "input/formats/delimited.h"

/* Whether only a BOM or NULs come before this offset in its line. */
static bool starts_line(struct span text, size_t at)
{
	enum { BOM_BYTES = 3 };
	for (;;) {
		if (at > 0 && text.ptr[at - 1] == '\0')
			at--;
		else if (at >= BOM_BYTES && memcmp(text.ptr + at - BOM_BYTES, "\xef\xbb\xbf", BOM_BYTES) == 0)
			at -= BOM_BYTES;
		else
			return at == 0 || is_line_end(text.ptr[at - 1]);
	}
}

static bool starts_cell(struct span text, size_t at, char separator)
{
	return (at > 0 && text.ptr[at - 1] == separator) || starts_line(text, at);
}

/* The first quote that opens a cell and does not close on its line, or text.len. `from` is outside quotes. */
static size_t find_long_quote(struct span text, size_t from, char separator)
{
	const char *const end = span_end(text);
	for (const char *at = text.ptr + from; (at = memchr(at, '"', (size_t)(end - at))); at++) {
		const size_t offset = (size_t)(at - text.ptr);
		if (!starts_cell(text, offset, separator))
			continue;
		const char *const close = find_closing_quote(at + 1, end);
		if (!close || find_byte(at, close, '\n') < close || find_byte(at, close, '\r') < close)
			return offset;
		at = close;
	}
	return text.len;
}

/* A lone quote that cannot open a cell either closes one or is text, so what follows it is outside quotes. If the rest
 * of its line leaves no quote open, a record ends there. Returns the last such end near that of the text, or 0. */
static size_t last_sure_end(struct span text, char separator)
{
	enum { REACH = 4096 };
	size_t line_end = text.len;
	bool is_line_tried = false;
	const size_t first = text.len - MIN(text.len - 1, REACH);
	for (size_t at = text.len - 1; at-- > first;) {
		if (is_line_end(text.ptr[at]) && !is_line_end(text.ptr[at + 1])) {
			line_end = at + 1;
			is_line_tried = false;
		}
		const bool is_lone_quote = text.ptr[at] == '"' && text.ptr[at - 1] != '"' && text.ptr[at + 1] != '"';
		if (is_line_tried || !is_lone_quote || starts_cell(text, at, separator))
			continue;
		if (find_long_quote((struct span){ text.ptr, line_end }, at + 1, separator) == line_end)
			return line_end;
		is_line_tried = true;
	}
	return 0;
}

static size_t cut_quoted(struct framer *framer, struct span all)
{
	struct delimited_framer *const own = framer->own;
	const char separator = framer->layout->dialect.separator;
	const bool is_at_limit = all.len == LINE_BYTES_MAX;
	if (framer->examined == 0)
		own->open_record = (struct record_progress){ 0 };
	const struct span text = { all.ptr, through_new_line_end(all, is_at_limit ? 0 : framer->examined) };
	if (text.len == 0)
		return 0;
	size_t cut = last_sure_end(text, separator);
	struct record_progress progress = cut == 0 ? own->open_record : (struct record_progress){ 0 };
	while (cut < text.len) {
		if (progress.searched == 0) {
			const size_t quote = find_long_quote(text, cut, separator);
			cut += through_last_line_end((struct span){ text.ptr + cut, quote - cut });
			if (quote == text.len)
				break;
		}
		size_t len;
		if (record_follow(framer->layout, span_after(text, cut), &progress, &len) == RECORD_OPEN) {
			own->open_record = progress;
			/* A quote that is still open at the limit for a row will not close properly. */
			return cut == 0 && is_at_limit ? record_open_len(text, &progress) : cut;
		}
		cut += len;
		progress = (struct record_progress){ 0 };
	}
	return cut;
}

/* The last #fields line of the block, or no pointer. */
static struct span last_fields_line(struct span block)
{
	struct span rest = block, last = { 0 }, line;
	for (const char *hash; (hash = memchr(rest.ptr, '#', rest.len));) {
		rest = span_between(hash, span_end(block));
		next_line(&rest, &line);
		if (is_fields_line(line) && starts_line(block, (size_t)(hash - block.ptr)))
			last = line;
	}
	return last;
}

static void follow_header(struct framer *framer, struct span line)
{
	if (!span_equal(line, framer->layout->header))
		framer->layout = layout_from_later_fields(line, *framer->layout, &framer->memory);
}

/* The parser of a block follows the headers within it. The last of them holds for the next block. */
static void follow_fields(struct framer *framer, struct span block)
{
	const struct span last = last_fields_line(block);
	if (last.ptr && !framer->layout->dialect.quoted) {
		follow_header(framer, last);
		return;
	}
	/* Such a line may be within a quoted cell. */
	for (struct span rest = block; last.ptr && rest.ptr <= last.ptr;) {
		struct record_progress progress = { 0 };
		size_t len;
		if (record_follow(framer->layout, rest, &progress, &len) == RECORD_OPEN)
			len = record_open_len(rest, &progress);
		struct span record = without_bom_or_nul((struct span){ rest.ptr, len }), line;
		if (next_line(&record, &line) && is_fields_line(line))
			follow_header(framer, line);
		rest = span_after(rest, len);
	}
}

size_t delimited_cut(struct framer *framer, struct span text)
{
	const struct layout *const layout = framer->layout;
	const size_t cut =
	        layout->dialect.quoted ? cut_quoted(framer, text) : through_new_line_end(text, framer->examined);
	if (layout->by_name)
		follow_fields(framer, (struct span){ text.ptr, cut });
	return cut;
}

/* -o csv: the quoting of RFC 4180, with LF. Text that a spreadsheet would run as a formula gets a leading '. */
#include "base/cell_text.h"
#include "base/fail.h"
#include "input/error_line.h"
#include "input/parser.h"
#include "output/format.h"

static bool is_formula(struct span text, struct arena *scratch)
{
	static const struct nulls no_nulls;
	text = span_trim(text);
	if (text.len == 0 || !byte_is_among(text.ptr[0], "=+-@\t\r"))
		return false;
	struct number number;
	return number_parse(text, LIMITS_OF_SUMS, scratch, &number) && !is_null(&no_nulls, text, TYPE_NUMBER);
}

static bool has_any(struct span text, const char *bytes)
{
	for (; *bytes; bytes++)
		if (find_byte(text.ptr, span_end(text), *bytes) < span_end(text))
			return true;
	return false;
}

static void add_text(struct buf *out, struct span text, bool is_quoted, struct arena *scratch)
{
	char *to = buf_reserve(out, 2 * text.len + sizeof "\"'\"");
	if (is_quoted)
		*to++ = '"';
	if (is_formula(text, scratch))
		*to++ = '\'';
	for (const char *at = text.ptr, *const end = span_end(text); at < end;) {
		const char *const quote = find_byte(at, end, '"');
		to = copy_padded(to, span_between(at, quote));
		if (quote < end)
			to = (char *)memset(to, '"', 2) + 2;
		at = quote + 1;
	}
	if (is_quoted)
		*to++ = '"';
	buf_commit(out, to);
}

static NEVER_INLINE void add_odd_cell(struct buf *out, struct span cell, struct typing *typing, bool is_first,
                                      struct arena *scratch)
{
	if (span_equal(span_trim(cell), SPAN("\\N")))
		return;
	typing_check_escapes(typing, cell);
	const struct span text = cell_decode(cell, scratch);
	add_text(out, text, has_any(text, ",\"\n\r") || (is_first && is_error_line(text)), scratch);
}

ALWAYS_INLINE uint64_t specials16(const char *at)
{
	return mask16(at, ',') | mask16(at, '"') | mask16(at, '\\');
}

/* Whether the cell is written as it is. Some others are too. */
ALWAYS_INLINE bool is_plain(struct span cell)
{
	const unsigned char first = (unsigned char)cell.ptr[0];
	if (cell.len > 0 && (first < '/' || first == '=' || first == '@'))
		return false;
	for (size_t done = 0; done < cell.len; done += 32) {
		const uint64_t found = specials16(cell.ptr + done) | specials16(cell.ptr + done + 16) << 16;
		if (found)
			return done + first_bit(found) >= cell.len;
	}
	return true;
}

static void begin(struct writer *writer, struct buf *out)
{
	struct arena scratch = { 0 };
	for (size_t i = 0; i < writer->shown.count && !writer->options.omit_header; i++) {
		const struct span name = writer_name(writer, writer->shown.at[i], &scratch);
		/* Readers tell the separator from the header, and may take a first line with # for a comment. */
		add_text(out, name, has_any(name, ",\"\n\r\t;") || (i == 0 && span_starts(name, SPAN("#"))), &scratch);
		buf_add_byte(out, i + 1 < writer->shown.count ? ',' : '\n');
	}
	arena_free(&scratch);
}

static void write_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	const size_t width = writer->shown.count;
	for (size_t row = 0; row < batch->count && width > 0; row++) {
		const size_t start = out->len;
		for (size_t i = 0; i < width; i++) {
			const size_t column = writer->shown.at[i];
			if (writer_has_number(batch, column, row)) {
				number_write(out, batch->numbers[column][row]);
			} else {
				const struct span cell = writer_cell(writer, batch, column, row);
				if (LIKELY(is_plain(cell)))
					buf_add_padded(out, cell);
				else
					add_odd_cell(out, cell, writer->schema->columns.at[writer->shown.at[i]].typing,
					             i == 0, &batch->scratch);
			}
			buf_add_byte(out, ',');
		}
		/* Cells of nothing but spaces are NULL too, and make a blank line just as empty ones do. */
		if (UNLIKELY(out->ptr[start] <= ',') && is_blank(span_after(buf_span(out), start), ',')) {
			memset(out->ptr + start, ',', width);
			out->len = start + width;
		}
		writer_end_row(writer, out, start);
	}
}

static void error_line(const struct writer *writer, struct buf *out)
{
	error_line_make(out, tool_name, writer->shown.count, ',');
}

const struct output_format csv_output = {
	.name = "csv", .error_line = error_line, .begin = begin, .write = write_rows
};

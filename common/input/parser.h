/* Driving a format's parser over a block, and what the formats share. */
#pragma once

#include "base/line_fault.h"
#include "base/mask.h"
#include "input/error_line.h"
#include "input/format.h"

struct parser *parser_new(const struct input_settings *settings, struct input_columns *columns);
void parser_free(struct parser *parser);
void parser_start(struct parser *parser, struct span block, const struct layout *layout);

/* Appends rows to the batch. If the table wants whole rows, the batch must be empty, unless the parser is only
 * sampling. */
void parser_fill(struct parser *parser, struct batch *batch);

static inline bool parser_is_done(const struct parser *parser)
{
	return parser->text.len == 0 && !parser->holds_lines;
}

struct line {
	struct span text; /* without its end, and without NUL bytes or a BOM before it */
	bool has_tabs;
};

/* The first tab, LF or CR, or one of the two control characters between them. */
ALWAYS_INLINE const char *find_break(const char *at)
{
	for (;; at += 64) {
		const uint64_t breaks = mask64_between(at, '\t', '\r');
		if (breaks)
			return at + first_bit(breaks);
	}
}

/* The rare part of parser_next_line, for a line that has no end before `from`. */
bool parser_next_odd_line(struct parser *parser, struct batch *batch, const char *from, struct line *line);

ALWAYS_INLINE void parser_pass_line(struct parser *parser, const char *end)
{
	const bool is_crlf = UNLIKELY(*end == '\r') && end + 1 < span_end(parser->text) && end[1] == '\n';
	parser->text = span_between(end + 1 + is_crlf, span_end(parser->text));
	parser->lines++;
}

/* The next line, blank ones too, for a format that goes line by line. False at the end of the block, and at a
 * #ts-error line, which it reports. */
ALWAYS_INLINE bool parser_next_line(struct parser *parser, struct batch *batch, struct line *line)
{
	if (parser->text.len == 0)
		return false;
	const char *const start = parser->text.ptr, *const end = find_break(start);
	if (UNLIKELY(!is_line_end(*end) || *start == '\0' || *start == '\xef')) {
		struct line odd; /* lets the caller's stay in registers */
		const bool goes_on = parser_next_odd_line(parser, batch, end, &odd);
		*line = odd;
		return goes_on;
	}
	*line = (struct line){ span_between(start, end), false };
	parser_pass_line(parser, end);
	return true;
}

#define LATE_COLUMN (NO_COLUMN - 1)

/* Where the cell of a member with LATE_COLUMN goes, until the next call. Its name is real text. */
struct span *parser_late_cell(struct parser *parser, struct batch *batch, struct span name, const char *line);

/* The column for a name that the input gives on its way, LATE_COLUMN or NO_COLUMN. Call it only when a name is new. */
size_t parser_column_named(struct parser *parser, struct batch *batch, struct span name, struct span line);

bool is_blank(struct span line, char separator); /* only spaces, tabs and separators */
void reject_error_line(struct batch *batch, struct span line);

void reject_unless_blank(struct batch *batch, struct span line, const struct line_fault *fault);

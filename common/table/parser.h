/* Driving a format's parser over a block, and what the formats share. */
#pragma once

#include "table/format.h"

struct parser *parser_new(const struct input_settings *settings, struct table *table);
void parser_free(struct parser *parser);
void parser_start(struct parser *parser, struct span block, const struct layout *layout);

/* Appends rows to the batch. If the table wants whole rows, the batch must be empty, unless the parser is only
 * sampling. */
void parser_fill(struct parser *parser, struct batch *batch);

static inline bool parser_is_done(const struct parser *parser)
{
	return parser->text.len == 0 && parser->next_end == parser->scan.end_count;
}

/* Scans the next lines, once those before are taken. False at the end of the block, or in a quote without end. */
bool parser_scan(struct parser *parser, char separator, bool quoted);

struct line {
	struct span text; /* without its end, and without NUL bytes or a BOM before it */
	bool has_tabs;
};

bool parser_clean_line(struct batch *batch, struct line *line); /* the rare part of parser_next_line */

/* The next line, blank ones too, for a format that goes line by line. False at the end of the block, and at a
 * #ts-error line, which it reports. */
ALWAYS_INLINE bool parser_next_line(struct parser *parser, struct batch *batch, struct line *line)
{
	const struct scan *const scan = &parser->scan;
	struct span text;
	size_t first, last;
	do {
		if (UNLIKELY(parser->next_end == scan->end_count) && !parser_scan(parser, '\t', false))
			return false;
		first = parser->next_end > 0 ? scan->ends[parser->next_end - 1] : 0;
		last = scan->ends[parser->next_end++];
		text = span_between(parser->scanned + scan->marks[first], parser->scanned + scan->marks[last] - 1);
		/* The LF of a CRLF shows as an empty line. */
	} while (UNLIKELY(text.len == 0) && parser->lines > 0 && text.ptr[-1] == '\r' && text.ptr[0] == '\n');
	parser->lines++;
	*line = (struct line){ text, last - first > 1 };
	if (LIKELY(text.ptr[0] != '\0' && text.ptr[0] != '\xef' && text.ptr[0] != '#'))
		return true;
	struct line cleaned = *line; /* a copy lets the caller's stay in registers */
	const bool goes_on = parser_clean_line(batch, &cleaned);
	*line = cleaned;
	return goes_on;
}

/* Puts back the line that parser_next_line just gave. */
static inline void parser_unread_line(struct parser *parser)
{
	parser->next_end--;
	parser->lines--;
}

/* The column for a name that the input gives on its way, or NO_COLUMN. Call it only when a name is new. */
size_t parser_column_named(struct parser *parser, struct batch *batch, struct span name, struct span line);

bool is_blank(struct span line, char separator); /* only spaces, tabs and separators */
bool is_error_line(struct span line);
extern const char upstream_failed[];

/* The text as a cell, padded and with an LF after it: a tab, LF or CR within becomes \t, \n or \r. */
struct span escape_cell(struct span text, struct arena *arena);
char *write_escaped(char *to, struct span text); /* only the escaping, to room for twice as much; returns the end */

/* Why a line is no row. The problem follows the quoted line; without one, the line is passed over in silence. */
struct line_fault {
	const char *problem, *hint;
};

void reject_unless_blank(struct batch *batch, struct span line, const struct line_fault *fault);

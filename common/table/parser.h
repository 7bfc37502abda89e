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

/* The next line, blank ones too, for a format that goes line by line. False at the end of the block, and at a
 * #ts-error line, which it reports. */
bool parser_next_line(struct parser *parser, struct batch *batch, struct line *line);

/* The column for a name that the input gives on its way, or NO_COLUMN. Call it only when a name is new. */
size_t parser_column_named(struct parser *parser, struct batch *batch, struct span name, struct span line);

bool is_blank(struct span line, char separator); /* only spaces, tabs and separators */
bool is_error_line(struct span line);
extern const char upstream_failed[];

/* The text as a cell, padded: a tab, LF or CR becomes \t, \n or \r. */
struct span escape_cell(struct span text, struct arena *arena);

/* One thread's state for parsing tsv and csv, which delimited.c and odd_lines.c share. */
#pragma once

#include "input/formats/delimited.h"
#include "input/parser.h"
#include "input/scan.h"

struct delimited {
	const struct layout *layout;
	struct dialect dialect; /* the layout's, but under #Fields: with the separator of the latest row */
	struct arena layouts;   /* made from #fields lines within the block */
	LIST(size_t) cell_of;   /* for each column, the index of its cell in a line, or NO_COLUMN */
	LIST(size_t) column_of; /* the reverse */
	bool has_plain_lines;   /* each line of the block is its row as TSV */

	bool doubtful_start[256]; /* first bytes that may begin a BOM or NULs, a mark, a comment or a blank line */
	uint64_t header_start, header_start_mask;
	size_t first_name_len;

	struct scan scan;
	const char *scanned;       /* the text that its offsets count from */
	size_t next_end, next_odd; /* in the scan */
	const char *cut_quote_end; /* up to here, the scanner would be misled by quotes that are cut */
	span_list cells;           /* of the odd line at hand */
};

#define TEXT_AFTER_QUOTE "has text after its closing quote"

/* The marks of the next line of the scan. */
static inline const uint32_t *next_marks(const struct delimited *own)
{
	return own->scan.marks + (own->next_end > 0 ? own->scan.ends[own->next_end - 1] : 0);
}

void delimited_set_layout(struct parser *parser, struct batch *batch, const struct layout *layout);
void delimited_set_separator(struct delimited *own, char separator);

/* Consumes the next line of the scan, which is a row after all, a bad row, or nothing. */
void parse_odd_line(struct parser *parser, struct batch *batch);

/* Follows the quotes of the record that parser->text starts with. Returns its length, or 0 if it is cut: then its
 * spoilt lines have been rejected and consumed. */
size_t measure_quoted_record(struct parser *parser, struct batch *batch);

/* How the lines of delimited text are split, and the finding of its header. */
#pragma once

#include "input/format.h"

typedef LIST(struct span) span_list;

/* Never changes once a block has it. */
struct layout {
	char separator;
	bool quoted;
	bool by_name;             /* under #fields or #Fields:, where cells go to the columns of their names */
	bool w3c;                 /* under #Fields:, where times are UTC and a row with no tab is split at spaces */
	bool guessed;             /* nothing in the header shows the separator */
	bool ambiguous;           /* under -c, several separators would do */
	size_t width;             /* cells in a line */
	const struct span *names; /* of those cells; NULL under -c and -N */
	struct span header;       /* the line that gave them */
};

/* A cell as it stands between separators, without its quotes and with its tabs and line ends escaped.
 * Those are added to *lines. Returns false, and leaves the cell, if text follows its closing quote. */
bool decode_cell(struct span *cell, bool quoted, struct arena *arena, size_t *lines);

/* Cuts the first record off padded text and gives its cells, decoded and trimmed. False if it is not whole. */
bool split_record(struct span *text, char separator, bool quoted, struct arena *arena, span_list *cells);

bool is_fields_line(struct span line);
const struct layout *layout_from_fields(struct span line, struct arena *arena);

/* Whether a line, without a BOM or NULs, is the header again. */
bool layout_repeats_header(const struct layout *layout, struct span line, const struct span *cells, size_t count);

size_t count_unquoted(struct span line, char byte);
char first_held(struct span line, const char *bytes); /* the first of these that it has outside quotes, or 0 */

size_t count_filled(const struct span *cells, size_t count);
size_t count_numbers(const struct span *cells, size_t count);
bool cells_are_data(const struct span *cells, size_t count, const struct time_form *form); /* a time, or only numbers */

/* What the formats tsv and csv keep for one file while framing. */
struct delimited_framer {
	struct buf last_comment;
	const struct layout *fields; /* from a #fields line above the rows */
	char stated_separator;       /* by a sep= line */
	size_t header_tried;         /* the bytes in which no end of the header was found */
	enum quote_state { OUTSIDE_QUOTES, INSIDE_QUOTES, AFTER_QUOTE } quotes; /* at framer->examined */
};

bool header_begin(struct framer *framer, struct span *text, bool at_end, bool is_csv);

size_t delimited_cut(struct framer *framer, struct span text);

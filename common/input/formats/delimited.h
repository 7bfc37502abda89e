/* What the files of the formats tsv and csv share for framing: finding the header, and where records end. */
#pragma once

#include "input/format.h"
#include "input/formats/cells.h"

/* quotes.c. How far a record with quotes has been followed, so that a long one is gone through only once. Offsets
 * count from its start. Empty when zeroed. */
struct record_progress {
	size_t cell, searched; /* where the current cell starts, and how far it has no closing quote */
	size_t cells;          /* before it */
	size_t suspect_end;    /* if a quote holds what looks like a row, the end of the line that it opens on */
};

enum record_ending {
	RECORD_WHOLE,
	RECORD_CUT,  /* a quote goes past its line, and does not close as it should */
	RECORD_OPEN, /* the text ends within a quote; if no more comes, the record is cut */
};

/* Follows the record that the text, of whole lines, starts with. *len is where the next record starts, which for
 * one that is cut is the line after its bad quote. For an open one, record_open_len tells. */
enum record_ending record_follow(const struct layout *layout, struct span text, struct record_progress *progress,
                                 size_t *len);
size_t record_open_len(struct span text, const struct record_progress *progress);

/* What is kept for one file. */
struct delimited_framer {
	struct buf last_comment;
	struct directives directives;
	const struct layout *fields; /* from a #fields line above the rows */
	char stated_separator;       /* by a sep= line */
	bool is_past_title;
	size_t header_tried;                /* the bytes that were too few to tell the header */
	struct record_progress open_record; /* as of framer->examined */
};

/* header.c and cut.c: the formats' `begin` and `cut`. */
bool header_begin(struct framer *framer, struct span *text, bool at_end, bool is_csv);
size_t delimited_cut(struct framer *framer, struct span text);

static inline bool has_header(const struct input_settings *settings)
{
	return !settings->columns && !settings->no_header;
}

/* dialect.c. The text starts with the header, or else with the first row. */
struct dialect choose_dialect(const struct framer *framer, bool is_csv, struct span text);
char known_separator(const struct framer *framer, bool is_csv); /* or 0, if it is to be told from the text */
struct span first_line(struct span text, bool is_csv);
bool header_is_quoted(struct span line);  /* of TSV, which is then read as CSV with tabs */
bool is_separator_line(struct span line); /* Excel's sep=; */

/* How many separators would give a row the columns of -c. *separator becomes the last of them. */
size_t count_fitting_separators(const struct framer *framer, struct span row, char *separator);

/* fields.c: the headers of Zeek and of the W3C's extended log format. */
bool is_fields_line(struct span line);
bool is_directive(struct span line); /* one that Zeek writes above #fields */
void directives_parse(struct directives *directives, struct span line, struct arena *arena); /* of any # line */
const struct layout *layout_from_fields(struct span line, struct directives directives, struct arena *arena);

/* For a new header among the rows. It keeps the quoting of the old one, by which the block was cut. */
const struct layout *layout_from_later_fields(struct span line, struct layout old, struct arena *arena);

/* columns.c. Makes a copy of the layout the framer's. The first gives the columns, and later ones must agree. */
void framer_set_layout(struct framer *framer, const struct layout *layout);

/* The messages about a header, which `words` has too. */
void warn_of_title(struct framer *framer, struct span title);
void refuse_data_as_header(struct framer *framer, struct span line, bool may_be_log);
void refuse_empty_standard_input(struct framer *framer); /* does nothing for a file */

/* odd_lines.c. The hint may be NULL. */
void reject_cell_count(struct batch *batch, struct span line, size_t count, size_t width, const char *hint);

/* first_lines.c: what a file's first line is, judged by those below it. Further lines never change a verdict, and an
 * ordinary first row gives one, so that a stream does not wait. */
enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_NEEDS_LINES };

struct first_lines {
	struct span text; /* whole lines */
	struct dialect dialect;
	bool is_separator_guessed; /* so another line may have another */
	bool is_final;             /* no more lines will be waited for */
	const struct time_form *form;
};

/* With VERDICT_YES, *header is where the header starts. */
enum verdict starts_with_title(struct first_lines lines, const char **header);

/* Whether a first line like "#chan<tab>count" is the header, and no comment. */
enum verdict starts_with_hash_header(struct first_lines lines);

/* Whether the first row of a file with no header is cut short. With VERDICT_YES, *whole_row is the next. */
enum verdict starts_with_cut_row(struct first_lines lines, const char **whole_row);

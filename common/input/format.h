/* What an input format does. Each is one file, and one line in the table of formats.c.
 *
 * A file is read in two stages. *Framing* runs in input order, and only cuts the bytes into blocks of whole
 * records. *Parsing* turns a block into batches of rows, on any thread. */
#pragma once

#include "base/fail.h"
#include "base/lines.h"
#include "table/projection.h"
#include "table/schema.h"

enum {
	LINE_BYTES_MAX = 64 << 20,
	COLUMNS_MAX = 65536,
	SAMPLE_ROWS = 1000,
	RECORDS_ENOUGH = 10,      /* to be sure of a format that alone reads them all */
	HEAD_BYTES_MAX = 4 << 20, /* no line that starts later has a say in the format */
};

/* How the format log finds the time in a line. */
struct log_style {
	uint64_t time_shape; /* of the times that follow a prefix: see formats/line_time.h */
	size_t unix_digits;  /* before the point, if they are Unix times; else 0 */
	size_t prefix_words;
	bool has_comments; /* its records do not start with a #, so no line that does is one */
};

/* What the options say about the input, and what its first lines add. Threads share it once it is resolved. */
struct input_settings {
	const struct format *format;     /* NULL until it is recognised */
	const struct format *recognised; /* what that was, before it learnt; NULL if an option gave the format */
	const struct format *preferred;  /* if not NULL, it is recognised wherever it reads most of the records */
	bool is_resolved;                /* the format is known, and has learnt from the first lines */
	char delimiter;                  /* or 0 */
	const char *columns;             /* the argument of -c, or NULL */
	const char *pattern;             /* the argument of --pattern, or NULL */
	struct log_style log_style;
	bool no_header;
	bool is_proven;   /* the format has read the rows of an earlier run */
	bool is_in_doubt; /* earlier runs chose the format, from fewer than RECORDS_ENOUGH rows */
	bool is_live;     /* no row may end the run */
	bool streams;     /* rows are passed on as they come, so the first lines are not waited for long */
	size_t threads;   /* so many files may be decompressed at once */
};

/* What lasts from one block to the next in input order. */
struct framer {
	const struct input_settings *settings;
	struct schema *schema;
	const struct layout *layout; /* how the delimited lines that come next are split */
	const char *file;            /* its name, safe to print */
	bool is_standard_input;
	size_t examined;     /* the bytes at the start of the text that `cut` has seen before */
	void *own;           /* the format's, for one file: zeroed, of its framer_size */
	struct arena memory; /* lasts as long as the input */

	/* Before the rows. Whoever waits for more lines says whether those so far would do, and is then called with
	 * must_decide if the stream pauses. */
	enum { DECIDE_NOTHING, DECIDE_AT_END, DECIDE_AFTER_PAUSE } could_decide;
	bool must_decide;

	/* A message that is due when the run gets this far, without the file's name. EXIT_OK makes it a warning. */
	struct buf message;
	enum exit_status status;
};

#define FRAMER_REPORT(framer, exit_status, ...) \
	((framer)->status = (exit_status), (framer)->message.len = 0, buf_printf(&(framer)->message, __VA_ARGS__))

/* Where -c picks a column by name: whether the input had it, and what it had in another letter case. */
struct picked_column {
	atomic_bool is_seen;
	struct span other_case;
};

/* What an input's parsers share. */
struct input_columns {
	struct schema schema;
	struct projection projection;
	LIST(struct picked_column) picked; /* for each name of -c */
	const struct decimals *decimals;   /* NULL where numbers are plain */
	atomic_bool has_warned_of_header;
};

/* A member of the line at `line` that has no column, where whole rows keep those. */
struct late_cell {
	const char *line;
	struct span name, value;
};

/* One thread's place in a block. The text is padded, and ends with a line end. */
struct parser {
	const struct input_settings *settings;
	struct schema *schema;
	const struct projection *projection;
	struct input_columns *columns;     /* of which those two are parts */
	const struct layout *layout;       /* as it was at the start of the block */
	struct span text;                  /* what has not been scanned */
	size_t lines;                      /* passed in this block so far */
	bool is_new_block;                 /* for the format to clear */
	bool holds_lines;                  /* the format has scanned lines that it has not parsed */
	bool discovering;                  /* new names become columns; no cells are wanted */
	bool sampling;                     /* the rows are only looked at, ahead of the run */
	struct keymap late_names;          /* that are no columns; the first few */
	LIST(struct late_cell) late_cells; /* of the batch at hand */
	void *own;                         /* the format's: zeroed, of its parser_size */
};

struct fixed_column {
	const char *name;
	enum type type; /* TYPE_UNKNOWN if the first rows tell */
};

/* What one line says about a format. */
enum line_fit {
	LINE_FOREIGN,  /* it is no record of this format */
	LINE_READABLE, /* it could be one, but is weak evidence */
	LINE_TYPICAL,
};

struct format {
	const char *name;
	const struct fixed_column *columns; /* ends with a NULL name; NULL if the input names them */
	bool names_in_rows;                 /* the first SAMPLE_ROWS rows give the columns */
	bool is_text_log;                   /* its lines end at an LF: see formats/log_lines.h */
	bool records_come_whole;            /* each is written at once, so a short pause in a stream ends it */
	size_t framer_size, parser_size;

	/* Optional, for recognising the format. The line is padded, is followed by an LF, is not blank, and has no
	 * BOM or colour codes. */
	enum line_fit (*probe)(struct span line, const struct time_form *form);

	/* Optional. Learns from the first whole lines how all of the input is written, before any column is added or
	 * anything is framed. It may change *form, and replace settings->format. */
	void (*learn)(struct input_settings *settings, struct time_form *form, struct span head);

	/* Optional. Takes what comes before a file's rows off *text, and returns true once nothing more does. It is
	 * called again when more has been read. At the file's end the text is empty or ends with a line end. */
	bool (*begin)(struct framer *framer, struct span *text, bool at_end);

	/* Optional. How many bytes of the text are whole records, which may be none; by default, whole lines. It must
	 * not go through the examined bytes again, or a long record would take quadratic time. */
	size_t (*cut)(struct framer *framer, struct span text);

	/* Only where a later line can continue a record that looks whole: whether this line does not. */
	bool (*starts_record)(struct framer *framer, struct span line);

	/* Appends rows to the batch, with the cells of each column that it has a vector for, until the batch is
	 * full or stopped or the block is used up. It may stop sooner; parser_is_done tells. */
	void (*parse)(struct parser *parser, struct batch *batch);

	/* Optional. They free what `own` points to. */
	void (*release_framer)(void *own);
	void (*release_parser)(void *own);
};

const struct format *format_named(const char *name); /* or NULL */
const struct format *format_at(size_t index);        /* NULL past the last */
void format_list_names(struct buf *list);

/* Tells the format of a file from its first lines, which each format's probe looks at.
 *
 * The answer depends on the lines alone, and comes as soon as further ones could hardly change it: with the first
 * row for a table with a plain header, JSON or an access log. */
#pragma once

#include "input/format.h"

enum { FORMATS_MAX = 16 };

/* Offsets count from the start of the file's text, which may move between calls. */
struct place {
	size_t offset, len;
};

/* Empty when zeroed. */
struct recogniser {
	bool is_last_line_cut; /* for the caller to set: its line end is not the file's own */
	size_t examined;       /* bytes */
	size_t lines;          /* other than blank ones and comments */
	struct place first, previous;
	bool is_first_foreign, is_previous_foreign; /* to every format's probe */
	bool is_ragged;                             /* not every line has the first one's number of cells */
	bool has_tabs;                              /* some line has */
	const struct format *of_plain_header;       /* if the first line is one */
	bool is_first_value;
	size_t values; /* lines that are just a number or a time */
	size_t timed_comments;

	size_t records;          /* lines that some format could read */
	size_t last_record;      /* its offset */
	bool has_stray, has_gap; /* an unindented foreign line follows a record; and another record follows that */
	struct evidence {
		size_t typical, readable;
		struct place first_record;
		bool follows_records; /* of another format, other than the first line, which may be cut */
	} of[FORMATS_MAX];
};

struct recognition {
	const struct format *format; /* NULL if more lines are needed, or if the file is empty */
	bool is_default;             /* nothing spoke for it */
	struct span banner;          /* foreign lines before the first record, which the format would refuse */
	struct span doubtful_header; /* that of a lone column, if the file may rather be a log */
};

/* Goes through the whole lines that have been added to the text since the last call. With `is_final` it decides on
 * those alone. */
struct recognition recognise(struct recogniser *seen, struct span text, bool is_final,
                             const struct input_settings *settings, const struct time_form *form);

/* The first format whose records typically look like this line, or NULL. */
const struct format *format_typical_of(struct span line, const struct time_form *form);
bool is_foreign_to_all(struct span line, const struct time_form *form);

/* Whether the lines so far say anything, so that a stream that pauses need not be waited for. */
bool recogniser_has_evidence(const struct recogniser *seen, struct span text);

/* Whether most of the records are typical of this format, be it the best or not. */
bool recogniser_allows(const struct recogniser *seen, const struct format *format);

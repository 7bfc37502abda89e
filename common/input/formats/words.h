/* What the two halves of the format `words` share. */
#pragma once

#include "input/format.h"
#include "input/formats/cells.h"

/* The layout of a block of `words` is the first member of one of these. */
struct words_layout {
	struct layout layout;
	struct span title_start; /* the first word of the file's title, if it has one */
	bool header_has_clock;   /* as in sar's, which differs each time and has "Average:" lines below it */
	size_t time_cell;        /* it takes a time of several words */
	size_t extra_time_words; /* or 0 */
	size_t number_word;      /* the first that is a number in the first row, or NO_COLUMN */
};

void split_words(struct span line, span_list *words);
size_t count_number_words(const span_list *words);
bool is_decoration(const span_list *words); /* a rule of dashes, or a heading like --swap-- */

/* For recognising the format: names with runs of spaces between them, above a row with numbers. */
bool are_aligned_header_and_row(struct span header, struct span row);

/* And names of which the first is that of a time, above a time and a word for each other name, one of them a number. */
bool are_timed_header_and_row(struct span header, struct span row, const struct time_form *form);

bool words_begin(struct framer *framer, struct span *text, bool at_end);

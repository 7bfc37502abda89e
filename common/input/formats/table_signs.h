/* How the first lines of tsv and csv are told from those of a log. One line cannot show that, so these formats have
 * these functions in place of a probe. Each returns the format that is shown, or NULL. Lines are padded. */
#pragma once

#include "input/format.h"

extern const struct format tsv_format, csv_format;

bool table_has_directive(struct span line); /* #fields, a mark, and the like, which only TSV has */

/* Two or more short names, with no sign of prose. */
const struct format *table_of_plain_header(struct span line, const struct time_form *form);

/* Names, and below them as many cells with a time among them, or with a number if that is enough. */
const struct format *table_of_header_and_row(struct span header, struct span row, bool number_is_enough,
                                             const struct time_form *form);

/* A time that is a whole cell, and nothing that a log line has. */
const struct format *table_of_row(struct span line, const struct time_form *form);

/* Under -c and -N, where the line is a row: csv if it is sure to be that, and else tsv. */
const struct format *table_without_header(struct span line, const char *columns, const struct time_form *form);

/* The line's separator, or 0. Tabs that only indent are none, and neither are commas within quotes. */
char table_separator(struct span line);
const struct format *table_with_separator(char separator);
size_t table_width(struct span line, char separator);

bool is_single_name(struct span line);                                /* one word, like cpu.load */
bool is_single_value(struct span line, const struct time_form *form); /* a number or a time */

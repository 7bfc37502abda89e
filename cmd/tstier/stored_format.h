/* The input format of a store's own tables. It guesses nothing: the columns are those of the manifest, the first line
 * of a file is its header, and every other line is a row. A file from before some columns were added is padded. */
#pragma once

#include "input/format.h"
#include "store.h"

struct stored_format {
	struct format format; /* first, so that a parser leads here */
	field_list columns;
};

void stored_format_open(struct stored_format *format, const struct store *store, enum contents contents);
void stored_format_close(struct stored_format *format);

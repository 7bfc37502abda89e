/* How the lines of a delimited file are split, as its header tells. */
#pragma once

#include "base/span.h"

struct dialect {
	char separator;
	bool quoted;      /* as in CSV */
	bool has_escapes; /* as in TSV, whose cells keep their spelling; otherwise cells are real text */
};

/* What the # lines above a #fields line say about the rows. */
struct directives {
	struct span unset, empty; /* Zeek's spellings of NULL */
	bool is_local_time;       /* #Time Format: Local */
};

/* Never changes once a block has it. */
struct layout {
	struct dialect dialect;
	bool by_name;      /* under #fields or #Fields:, where cells go to the columns of their names */
	bool w3c;          /* under #Fields:, where times are UTC unless a directive says otherwise */
	bool is_word_list; /* one column of text, where a line that equals the header may well be a row */
	struct directives directives;
	size_t width;             /* cells in a line */
	const struct span *names; /* of those cells; NULL under -c and -N */
	struct span header;       /* the line that gave them */
};

/* Under #Fields: a row is split at tabs if it has any, and else at spaces. */
static inline bool layout_splits_at_blanks(const struct layout *layout)
{
	return layout->w3c && layout->dialect.separator == '\t';
}

/* The mark by which a line of TSV says that it is the header or a row, whatever it looks like.
 *
 * The writer puts it before the few lines that the reader would otherwise pass over, change or refuse, and the
 * reader takes it off. */
#pragma once

#include "base/span.h"

#define LINE_MARK "\\&"

static inline bool has_line_mark(struct span line)
{
	return span_starts(line, SPAN(LINE_MARK));
}

/* Whether a line that starts so may have a BOM, a NUL or a mark, which the reader removes. */
static inline bool may_lose_start(char first)
{
	return first == '\0' || first == '\xef' || first == '\\';
}

/* Lines here are padded, and have no line end. */
bool header_needs_mark(struct span header);
bool row_needs_mark(struct span header, struct span row);

/* Whether the two rows look like a header and its first row. A line above them that starts with # is then taken for
 * a comment, unless the second row is marked. */
bool rows_look_like_table(struct span first, struct span second);

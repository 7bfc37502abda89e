/* The mark by which a line of TSV says that it is the header or a row, whatever it looks like.
 *
 * The writer puts it before the few lines that the reader would otherwise pass over, change or refuse, and the
 * reader takes it off. */
#pragma once

#include "base/buf.h"

#include <stdatomic.h>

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

/* Below two kinds of header, the first rows have a say in how it is read. Marking one of them settles that:
 * - A header that starts with # is a comment if the next two lines look like a header and its row.
 * - A lone name of several words is a banner if a line of some log follows.
 * The watch is empty when zeroed, and is given each row in order while `rows_left` is not 0. */
struct row_watch {
	atomic_size_t rows_left;
	bool is_for_hash;
	struct buf first_row; /* of those that do not start with #; the caller frees it */
};

void row_watch_start(struct row_watch *watch, struct span unmarked_header);
bool row_watch_needs_mark(struct row_watch *watch, struct span row);

/* Lines of text, which end in LF, CR or CRLF. */
#pragma once

#include "base/span.h"

static inline bool is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

size_t through_last_line_end(struct span text);                 /* the length of its whole lines */
size_t through_new_line_end(struct span text, size_t examined); /* 0 unless a line ends past `examined` */
size_t count_line_ends(struct span text);                       /* CRLF is one */

/* Cuts a whole line off *text, or returns false. For the few lines that are read one by one. */
bool next_line(struct span *text, struct span *line);

/* Without the NUL bytes that logrotate's copytruncate leaves before a line, and without a UTF-8 BOM. */
struct span without_bom_or_nul(struct span line);

/* Text on a terminal, which is taken to be UTF-8 whatever the locale. Widths are in screen columns. */
#pragma once

#include "base/buf.h"

#define ANY_WIDTH SIZE_MAX

/* Appends the text, with invalid bytes and control characters escaped, and returns its width. Text wider than
 * `most` is cut to end in an ellipsis. */
size_t screen_add(struct buf *out, struct span text, size_t most);
size_t screen_width(struct span text);

/* screen_add, padded with spaces to exactly `width`. */
void screen_add_cell(struct buf *out, struct span text, size_t width, bool to_right);
void screen_repeat(struct buf *out, const char *glyph, size_t count);
void screen_end_line(struct buf *out); /* drops trailing spaces */

size_t screen_columns(void); /* COLUMNS, else the terminal's, else 80 */

/* Escapes: those that keep a cell on its line, and those that make any bytes safe for a UTF-8 terminal. */
#pragma once

#include "base/buf.h"

/* Writes a byte of a cell, a tab, LF or CR as \t, \n or \r, and returns the end. */
static inline char *put_cell_byte(char *to, char byte)
{
	static const char letters[] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r' };
	if (byte == '\t' || byte == '\n' || byte == '\r') {
		*to++ = '\\';
		byte = letters[(unsigned char)byte];
	}
	*to++ = byte;
	return to;
}

/* The length of the UTF-8 sequence that starts the text, which is not empty, or 0 if it is invalid or ASCII. */
size_t utf8_decode(struct span text, uint32_t *code);

enum { ESCAPE_MAX = sizeof "\\xff" };

/* Moves one character from *text to `to`, or the escape of one byte that is invalid or part of a control character.
 * Returns the length written. *code is the character, or 0 if what was written is ASCII. */
size_t escape_next(struct span *text, char to[ESCAPE_MAX], uint32_t *code);

void buf_add_escaped(struct buf *buf, struct span text);

/* Text that is safe to print. For use in a call: note("%s", show(cell).text). */
struct shown {
	char text[512];
};
struct shown show(struct span text);      /* shortened to about 60 bytes */
struct shown show_name(const char *name); /* a path or an argument, shortened to about 400 */

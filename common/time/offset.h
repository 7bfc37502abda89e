/* Reading and writing an offset from UTC, which is in seconds east of it. Private to this folder. */
#pragma once

#include "base/cursor.h"
#include "base/digits.h"

/* +02, +0200 or +02:00, with seconds too for the local mean times of old. */
static inline bool consume_offset(struct cursor *cursor, int *offset)
{
	const char sign = peek(cursor, 0);
	if (!is_sign(sign))
		return false;
	struct cursor next = { cursor->at + 1, cursor->end };
	int hours, minutes = 0, seconds = 0;
	if (!consume_int(&next, 2, 2, &hours))
		return false;
	const bool colons = peek(&next, 0) == ':';
	int *const parts[] = { &minutes, &seconds };
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		struct cursor part = next;
		if ((colons && !consume_byte(&part, ':')) || !consume_int(&part, 2, 2, parts[i]))
			break;
		next = part;
	}
	if (hours > 23 || minutes > 59 || seconds > 59)
		return false;
	*offset = (sign == '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
	*cursor = next;
	return true;
}

/* With seconds where it has them, so that the text names the same instant. */
static inline char *put_offset(char *to, int offset, bool colons)
{
	*to++ = offset < 0 ? '-' : '+';
	const uint32_t size = (uint32_t)(offset < 0 ? -offset : offset);
	to = put_pair(to, size / 3600);
	*to = ':';
	to = put_pair(to + colons, size / 60 % 60);
	if (size % 60 == 0)
		return to;
	*to = ':';
	return put_pair(to + colons, size % 60);
}

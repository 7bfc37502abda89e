/* Steps through text that need not be padded. A take_ function that fails leaves the cursor where it was.
 * Private to this folder. */
#pragma once

#include "base/span.h"

struct cursor {
	const char *at, *end;
};

static inline struct cursor cursor_over(struct span text)
{
	return (struct cursor){ text.ptr, span_end(text) };
}

static inline bool is_sign(char c)
{
	return c == '+' || c == '-';
}

/* NUL past the end. */
static inline char peek(const struct cursor *cursor, size_t ahead)
{
	return ahead < (size_t)(cursor->end - cursor->at) ? cursor->at[ahead] : '\0';
}

static inline bool consume_byte(struct cursor *cursor, char byte)
{
	if (cursor->at == cursor->end || *cursor->at != byte)
		return false;
	cursor->at++;
	return true;
}

static inline bool take_spaces(struct cursor *cursor)
{
	const char *const start = cursor->at;
	while (consume_byte(cursor, ' '))
		;
	return cursor->at != start;
}

static inline struct span take_word(struct cursor *cursor)
{
	const char *const start = cursor->at;
	while (is_letter(peek(cursor, 0)))
		cursor->at++;
	return span_between(start, cursor->at);
}

static inline size_t digits_ahead(const struct cursor *cursor)
{
	size_t count = 0;
	while (is_digit(peek(cursor, count)))
		count++;
	return count;
}

static inline struct span take_digits(struct cursor *cursor)
{
	const struct span digits = { cursor->at, digits_ahead(cursor) };
	cursor->at += digits.len;
	return digits;
}

/* Takes as many digits as there are, up to `most`, which is 9 or less. */
static inline bool take_number(struct cursor *cursor, size_t least, size_t most, int *number)
{
	size_t count = 0;
	int value = 0;
	for (; count < most && is_digit(peek(cursor, count)); count++)
		value = value * 10 + (cursor->at[count] - '0');
	if (count < least)
		return false;
	cursor->at += count;
	*number = value;
	return true;
}

/* +02, +0200 or +02:00, with seconds too for the local mean times of old. */
static inline bool take_offset(struct cursor *cursor, int *offset)
{
	const char sign = peek(cursor, 0);
	if (!is_sign(sign))
		return false;
	struct cursor next = { cursor->at + 1, cursor->end };
	int hours, minutes = 0, seconds = 0;
	if (!take_number(&next, 2, 2, &hours))
		return false;
	const bool colons = peek(&next, 0) == ':';
	int *const parts[] = { &minutes, &seconds };
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		struct cursor part = next;
		if ((colons && !consume_byte(&part, ':')) || !take_number(&part, 2, 2, parts[i]))
			break;
		next = part;
	}
	if (hours > 23 || minutes > 59 || seconds > 59)
		return false;
	*offset = (sign == '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
	*cursor = next;
	return true;
}

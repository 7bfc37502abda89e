/* A position in text that need not be padded. A consume_ function that fails leaves the cursor where it was. */
#pragma once

#include "base/span.h"

struct cursor {
	const char *at, *end;
};

static inline struct cursor cursor_over(struct span text)
{
	return (struct cursor){ text.ptr, span_end(text) };
}

static inline struct span cursor_rest(const struct cursor *cursor)
{
	return span_between(cursor->at, cursor->end);
}

static inline bool cursor_at_end(const struct cursor *cursor)
{
	return cursor->at == cursor->end;
}

/* NUL past the end. */
static inline char peek(const struct cursor *cursor, size_t ahead)
{
	return ahead < (size_t)(cursor->end - cursor->at) ? cursor->at[ahead] : '\0';
}

static inline bool is_sign(char c)
{
	return c == '+' || c == '-';
}

static inline bool consume_byte(struct cursor *cursor, char byte)
{
	if (cursor_at_end(cursor) || *cursor->at != byte)
		return false;
	cursor->at++;
	return true;
}

static inline bool consume_prefix(struct cursor *cursor, struct span prefix)
{
	if (!span_starts(cursor_rest(cursor), prefix))
		return false;
	cursor->at += prefix.len;
	return true;
}

/* One or more. */
static inline bool consume_spaces(struct cursor *cursor)
{
	const char *const start = cursor->at;
	while (consume_byte(cursor, ' '))
		;
	return cursor->at != start;
}

static inline struct span consume_letters(struct cursor *cursor)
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

static inline struct span consume_digits(struct cursor *cursor)
{
	const struct span digits = { cursor->at, digits_ahead(cursor) };
	cursor->at += digits.len;
	return digits;
}

/* Reads as many digits as there are, up to `most`, which is 9 or less. Fails if there are fewer than `least`. */
static inline bool consume_int(struct cursor *cursor, size_t least, size_t most, int *number)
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

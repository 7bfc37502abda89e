/* The grammar of JSON (RFC 8259), over padded text that has a line end after it, where every rule stops.
 *
 * A json_skip_ function is given the first byte of its part, and returns the byte after it, or NULL if it is not
 * valid. Bytes outside ASCII are text, in whatever encoding. */
#pragma once

#include "table/mask.h"
#include "table/parser.h"

enum { JSON_DEPTH_MAX = 64 };

ALWAYS_INLINE bool json_is_space(char c)
{
	return c == ' ' || c == '\t';
}

ALWAYS_INLINE const char *json_skip_space(const char *at)
{
	while (json_is_space(*at))
		at++;
	return at;
}

/* The first quote, backslash or control character. */
ALWAYS_INLINE const char *json_plain_end(const char *at)
{
	for (;; at += 16) {
		const uint64_t special = mask16(at, '"') | mask16(at, '\\') | mask16_between(at, 0, ' ' - 1);
		if (special)
			return at + __builtin_ctzll(special);
	}
}

const char *json_skip_string_rest(const char *at); /* from anywhere within it, but not within an escape */

ALWAYS_INLINE const char *json_skip_string(const char *at)
{
	at = json_plain_end(at + 1);
	return LIKELY(*at == '"') ? at + 1 : json_skip_string_rest(at);
}

ALWAYS_INLINE const char *json_skip_digits(const char *at)
{
	return LIKELY(is_digit(*at)) ? skip_digits(at) : NULL;
}

ALWAYS_INLINE const char *json_skip_number(const char *at)
{
	if (*at == '-')
		at++;
	if (UNLIKELY((at[0] == '0') & is_digit(at[1])) || !(at = json_skip_digits(at)))
		return NULL;
	if (*at == '.' && !(at = json_skip_digits(at + 1)))
		return NULL;
	if (UNLIKELY(*at == 'e' || *at == 'E'))
		return json_skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
	return at;
}

/* A number, true, false or null. */
ALWAYS_INLINE const char *json_skip_bare(const char *at)
{
	if (*at <= '9')
		return json_skip_number(at);
	const bool is_false = memcmp(at, "false", 5) == 0;
	return is_false | (memcmp(at, "true", 4) == 0) | (memcmp(at, "null", 4) == 0) ? at + 4 + is_false : NULL;
}

/* A member's name, its colon, and the space after them. *name is what is between the quotes. */
const char *json_skip_name(const char *at, struct span *name);

/* Any value, within `depth` arrays and objects. */
const char *json_skip_value(const char *at, size_t depth);

/* NULL if the line is one object, and else what is wrong with it. */
const struct line_fault *json_check_line(struct span line);

/* Writes the inside of a valid string as a cell, which is no longer, and returns its end. `to` must be padded.
 * Half of a surrogate pair becomes U+FFFD. */
char *json_decode(char *to, struct span inside);

/* The grammar of JSON (RFC 8259), over padded text that has a line end after it, where every rule stops.
 *
 * A json_skip_ function is given the first byte of its part, and returns the byte after it, or NULL if it is not
 * valid. Bytes outside ASCII are text, in whatever encoding. */
#pragma once

#include "base/arena.h"
#include "base/line_fault.h"
#include "base/mask.h"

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

ALWAYS_INLINE uint64_t json_specials(const char *bytes)
{
	return mask16(bytes, '"') | mask16(bytes, '\\') | mask16_between(bytes, 0, ' ' - 1);
}

/* The first quote, backslash or control character. */
ALWAYS_INLINE const char *json_plain_end(const char *at)
{
	const uint64_t early = json_specials(at);
	if (early)
		return at + first_bit(early);
	for (at += 16;; at += 32) {
		const uint64_t specials = json_specials(at) | json_specials(at + 16) << 16;
		if (LIKELY(specials))
			return at + first_bit(specials);
	}
}

const char *json_skip_string_rest(const char *at); /* from anywhere within it, but not within an escape */

ALWAYS_INLINE const char *json_skip_string(const char *at)
{
	at = json_plain_end(at + 1);
	return LIKELY(*at == '"') ? at + 1 : json_skip_string_rest(at);
}

/* One mask gives the ends of both the whole part and the fraction, so neither waits for the other. */
ALWAYS_INLINE const char *json_skip_number(const char *at)
{
	if (UNLIKELY(*at == '-'))
		at++;
	const uint64_t stops = mask16_between(at, '0', '9') ^ 0xffff, later_stops = stops & (stops - 1);
	const char *digits = at, *end = LIKELY(stops) ? at + first_bit(stops) : skip_digits(at);
	if (UNLIKELY((end == at) | ((*at == '0') & (end > at + 1))))
		return NULL;
	if (*end == '.') {
		digits = end + 1;
		end = LIKELY(later_stops) ? at + first_bit(later_stops) : skip_digits(digits);
	}
	if (UNLIKELY(*end == 'e' || *end == 'E') && end > digits) {
		digits = end + 1 + (end[1] == '+' || end[1] == '-');
		end = skip_digits(digits);
	}
	return LIKELY(end > digits) ? end : NULL;
}

/* A number, true, false or null. */
ALWAYS_INLINE const char *json_skip_bare(const char *at)
{
	if (*at <= '9')
		return json_skip_number(at);
	const bool is_false = memcmp(at, "false", 5) == 0;
	const bool is_true = memcmp(at, "true", 4) == 0, is_null = memcmp(at, "null", 4) == 0;
	const bool is_known = is_false | is_true | is_null;
	return is_known ? at + 4 + is_false : NULL;
}

/* A member's name, its colon, and the space after them. *name is what is between the quotes. */
const char *json_skip_name(const char *at, struct span *name);

/* Any value, within `depth` arrays and objects. */
const char *json_skip_value(const char *at, size_t depth);

/* NULL if the line is one object, and else what is wrong with it. */
const struct line_fault *json_check_line(struct span line);

/* Writes the real bytes of what is between a string's quotes, which are no more, and returns their end. `to` must be
 * padded. Half of a surrogate pair becomes U+FFFD, and a backslash that starts no escape stays. */
char *json_decode(char *to, struct span inside);
struct span json_decode_copy(struct span inside, struct arena *arena);

/* The grammar of key=value and key="quoted value", as logfmt has it. All text is padded. */
#pragma once

#include "base/arena.h"
#include "base/mask.h"

struct pair_value {
	struct span text; /* without its quotes */
	bool has_escapes;
};

/* The first blank, control character or `stop`, or else `end`. A key stops at '=', and a bare value at ' '. */
ALWAYS_INLINE const char *pair_word_end(const char *at, const char *end, char stop)
{
	for (; at < end; at += 16) {
		const uint64_t stops = mask16_between(at, 0, ' ') | mask16(at, stop);
		if (LIKELY(stops))
			return MIN(at + first_bit(stops), end);
	}
	return end;
}

/* From the opening quote, " or ', to the byte after the closing one; NULL if there is none. */
ALWAYS_INLINE const char *pair_read_quoted(const char *opening, const char *end, struct pair_value *value)
{
	value->has_escapes = false;
	for (const char *at = opening + 1; at < end;) {
		const uint64_t stops = mask16(at, *opening) | mask16(at, '\\');
		at += first_bit(stops | 1 << 16);
		if (!stops || at >= end)
			continue;
		if (LIKELY(*at == *opening)) {
			value->text = span_between(opening + 1, at);
			return at + 1;
		}
		value->has_escapes = true;
		at += 2;
	}
	return NULL;
}

/* From the byte after the = to the one after the value, which may be empty; NULL if its quote is never closed. */
ALWAYS_INLINE const char *pair_read_value(const char *at, const char *end, struct pair_value *value)
{
	if (at < end && *at == '"')
		return pair_read_quoted(at, end, value);
	*value = (struct pair_value){ span_between(at, pair_word_end(at, end, ' ')), false };
	return span_end(value->text);
}

/* Its real bytes, in the arena if they differ. The escapes are JSON's, and any other backslash stays. */
struct span pair_value_decode(struct pair_value value, struct arena *arena);

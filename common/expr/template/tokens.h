/* The tokens of a log message, and which of them vary between messages of one kind. All text is padded. */
#pragma once

#include "base/span.h"

/* The traits of a byte. Those of a token are the union of its bytes'. A byte with none of them parts tokens. */
enum {
	HAS_DIGIT = 1,
	HAS_HEX_LETTER = 2,
	HAS_WORD_BYTE = 4, /* any other letter, and _ */
	HAS_DOT = 8,
	HAS_SLASH = 16, /* of either kind */
	HAS_AT = 32,
	HAS_SIGN = 64, /* - and other punctuation that words and ids hold */
};

extern const uint8_t byte_traits[256];

struct token {
	struct span text;
	unsigned traits;
};

/* The token that starts at `at`, which may be empty. */
ALWAYS_INLINE struct token token_at(const char *at, const char *end)
{
	const char *const start = at;
	unsigned traits = 0;
	while (at < end && byte_traits[(unsigned char)*at])
		traits |= byte_traits[(unsigned char)*at++];
	return (struct token){ span_between(start, at), traits };
}

/* Most tokens are, and they never vary by their shape alone. */
static inline bool token_is_plain_word(struct token token)
{
	return (token.traits & ~(unsigned)HAS_SIGN & ~(unsigned)HAS_HEX_LETTER) == HAS_WORD_BYTE;
}

/* The end of the token that varies: all of it, nothing, or the hash in Thing@1b6d3586. */
struct span token_variable_part(struct token token);

/* Words in lower case. Only the first 8 bytes count, so "millisec" stands for "milliseconds" too. */
typedef char listed_word[8];

bool word_is_among(struct span word, const listed_word *list, size_t count); /* in any case */
#define WORD_IS_AMONG(word, list) word_is_among(word, list, COUNT_OF(list))

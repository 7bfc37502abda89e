/* The tokens of a log message, and which of them vary between messages of one kind. All text is padded. */
#pragma once

#include "base/mask.h"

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

/* The token that starts at `at`, which may be empty. Letters and digits are taken 16 at a time. */
ALWAYS_INLINE struct token token_at(const char *at, const char *end)
{
	const char *const start = at;
	unsigned traits = 0;
	for (;;) {
		const uint64_t digits = mask16_between(at, '0', '9');
		const uint64_t hex_letters = mask16_between(at, 'a', 'f') | mask16_between(at, 'A', 'F');
		const uint64_t others = mask16_between(at, 'g', 'z') | mask16_between(at, 'G', 'Z');
		const size_t len = MIN(first_bit(~(digits | hex_letters | others)), (size_t)(end - at));
		const uint64_t run = (UINT64_C(1) << len) - 1;
		traits |= (unsigned)((digits & run) != 0) * HAS_DIGIT |
		          (unsigned)((hex_letters & run) != 0) * HAS_HEX_LETTER |
		          (unsigned)((others & run) != 0) * HAS_WORD_BYTE;
		at += len;
		if (at == end || !byte_traits[(unsigned char)*at])
			return (struct token){ span_between(start, at), traits };
		traits |= byte_traits[(unsigned char)*at++];
	}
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

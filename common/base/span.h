/* Borrowed byte strings, which may hold NUL.
 *
 * Hot loops load whole words, so a cell must be *padded*: PADDING bytes past its end can be read, whatever they
 * hold. Bytes in a buf or an arena are padded; literals and argv are not, until arena_copy has copied them. */
#pragma once

#include "base/compiler.h"

#include <string.h>

enum { PADDING = 64 };

struct span {
	const char *ptr;
	size_t len;
};

extern const char no_bytes[PADDING];
#define EMPTY_SPAN ((struct span){ no_bytes, 0 })
#define SPAN(literal) ((struct span){ "" literal, sizeof(literal) - 1 })

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

static inline struct span span_between(const char *start, const char *end)
{
	return (struct span){ start, (size_t)(end - start) };
}

static inline const char *span_end(struct span text)
{
	return text.ptr + text.len;
}

static inline struct span span_after(struct span text, size_t skipped)
{
	return (struct span){ text.ptr + skipped, text.len - skipped };
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0;
}

static inline bool span_starts(struct span text, struct span prefix)
{
	return text.len >= prefix.len && memcmp(text.ptr, prefix.ptr, prefix.len) == 0;
}

static inline bool span_ends(struct span text, struct span suffix)
{
	return text.len >= suffix.len && memcmp(span_end(text) - suffix.len, suffix.ptr, suffix.len) == 0;
}

/* Without the spaces around it. */
static inline struct span span_trim(struct span text)
{
	while (text.len > 0 && text.ptr[0] == ' ')
		text = span_after(text, 1);
	while (text.len > 0 && text.ptr[text.len - 1] == ' ')
		text.len--;
	return text;
}

int span_compare(struct span a, struct span b);       /* as unsigned bytes */
bool span_equal_folded(struct span a, struct span b); /* ignoring the case of ASCII letters */
size_t span_count(struct span text, char byte);
const char *span_find(struct span text, struct span needle); /* or NULL */

/* Cuts the next piece off *rest. After the last piece rest->ptr is NULL, and the next call returns false. */
bool span_split(struct span *rest, char separator, struct span *piece);

/* The same for a number between tabs. A line end must follow the text. A missing or other cell clears *is_sound. */
uint64_t span_split_number(struct span *rest, int base, bool *is_sound);

struct span span_cut_last(struct span *text, char separator); /* removes the last piece and its separator */
struct span span_first_cells(struct span row, size_t count);  /* without the tab after them */

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char lower_case(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool is_letter(char c)
{
	return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

static inline bool is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool is_letter_or_digit(char c)
{
	return is_letter(c) || is_digit(c);
}

static inline bool is_word_byte(char c)
{
	return is_letter_or_digit(c) || c == '_';
}

/* Unlike strchr, it is false for NUL. */
static inline bool byte_is_among(char c, const char *bytes)
{
	return c != '\0' && strchr(bytes, c);
}

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight bytes, the first of them lowest. */
static inline uint64_t load_word(const char *bytes)
{
	uint64_t word;
	memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

/* The first `len` bytes, up to 8, of padded text; the rest of the word is zero. */
static inline uint64_t load_first(const char *bytes, size_t len)
{
	static const signed char ones_then_zeros[16] = { -1, -1, -1, -1, -1, -1, -1, -1 };
	return load_word(bytes) & load_word((const char *)ones_then_zeros + 8 - len);
}

/* Copies padded text to a place with PADDING bytes to spare, and returns the end of the copy. */
static inline char *copy_padded(char *to, struct span text)
{
	size_t done = 0;
	do {
		char piece[32]; /* the padding of the text may be where the copy goes */
		memcpy(piece, text.ptr + done, sizeof piece);
		memcpy(to + done, piece, sizeof piece);
		done += sizeof piece;
	} while (UNLIKELY(done < text.len));
	return to + text.len;
}

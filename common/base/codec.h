/* Values as bytes that mean the same on every machine, for temporary files and --state. The encodings are a stored
 * format: never change them.
 *
 * An unsigned number is 7 bits to a byte, the lowest first, with the top bit set in every byte but the last. A
 * signed one is doubled first, and has its bits inverted if it is negative. Text is its length, then its bytes. */
#pragma once

#include "base/buf.h"

enum { VARINT_MAX = 19 }; /* for 128 bits */

/* These write to room for VARINT_MAX bytes, and return the end. */
ALWAYS_INLINE char *put_uint(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	return to;
}

ALWAYS_INLINE char *put_int(char *to, int64_t value)
{
	return put_uint(to, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

ALWAYS_INLINE char *put_wide(char *to, int128 value)
{
	uint128 folded = (uint128)value << 1 ^ (uint128)(value >> 127);
	for (; UNLIKELY(folded >> 64); folded >>= 7)
		*to++ = (char)(folded | 0x80);
	return put_uint(to, (uint64_t)folded);
}

static inline void encode_uint(struct buf *out, uint64_t value)
{
	buf_commit(out, put_uint(buf_reserve(out, VARINT_MAX), value));
}

static inline void encode_int(struct buf *out, int64_t value)
{
	buf_commit(out, put_int(buf_reserve(out, VARINT_MAX), value));
}

static inline void encode_wide(struct buf *out, int128 value)
{
	buf_commit(out, put_wide(buf_reserve(out, VARINT_MAX), value));
}

static inline void encode_text(struct buf *out, struct span text)
{
	encode_uint(out, text.len);
	buf_add(out, text);
}

/* Reads padded bytes. Once they run out or make no sense, `failed` is set, and what is read is meaningless but safe
 * to use. */
struct decoder {
	const char *at, *end;
	bool failed;
};

static inline struct decoder decoder_of(struct span bytes)
{
	return (struct decoder){ bytes.ptr, span_end(bytes), false };
}

static inline void decoder_fail(struct decoder *in)
{
	in->failed = true;
	in->at = in->end;
}

uint128 decode_long_varint(struct decoder *in);

ALWAYS_INLINE uint128 decode_varint(struct decoder *in)
{
	const uint64_t word = load_word(in->at);
	if (LIKELY(!(word & 0x80) && in->at < in->end)) {
		in->at++;
		return word & 0x7f;
	}
	const uint64_t last_bytes = ~word & EACH_BYTE(0x80);
	const size_t len = (size_t)__builtin_ctzll(last_bytes | UINT64_C(1) << 63) / 8 + 1;
	if (UNLIKELY(last_bytes == 0 || len > (size_t)(in->end - in->at)))
		return decode_long_varint(in);
	in->at += len;
	/* Closes the gaps between the groups of 7 bits, in pairs, fours and eights. */
	uint64_t bits = word & (last_bytes ^ (last_bytes - 1));
	bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1;
	bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2;
	return (bits & 0x000000000fffffff) | (bits & 0x0fffffff00000000) >> 4;
}

ALWAYS_INLINE uint64_t decode_uint(struct decoder *in)
{
	return (uint64_t)decode_varint(in);
}

ALWAYS_INLINE int64_t decode_int(struct decoder *in)
{
	const uint64_t folded = decode_uint(in);
	return (int64_t)(folded >> 1 ^ -(folded & 1));
}

ALWAYS_INLINE int128 decode_wide(struct decoder *in)
{
	const uint128 folded = decode_varint(in);
	return (int128)(folded >> 1 ^ -(folded & 1));
}

/* A number of items that follow, each of a byte at least. */
ALWAYS_INLINE size_t decode_count(struct decoder *in)
{
	const uint64_t count = decode_uint(in);
	if (LIKELY(count <= (uint64_t)(in->end - in->at)))
		return count;
	decoder_fail(in);
	return 0;
}

/* A number below `limit`, such as an index or an enum. */
static inline size_t decode_choice(struct decoder *in, size_t limit)
{
	const uint64_t choice = decode_uint(in);
	if (choice < limit)
		return choice;
	decoder_fail(in);
	return 0;
}

/* It points into the decoder's bytes. */
ALWAYS_INLINE struct span decode_text(struct decoder *in)
{
	const size_t len = decode_count(in);
	in->at += len;
	return (struct span){ in->at - len, len };
}

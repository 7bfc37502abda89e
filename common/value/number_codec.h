/* Numbers and sums in the bytes of base/codec.h. These encodings are a stored format too.
 *
 * A number starts with a signed head. If that is even, half of it is the scale, and the signed digits follow.
 * Otherwise it is one of enum number_head. */
#pragma once

#include "base/codec.h"
#include "value/sum.h"

enum number_head {
	HEAD_NULL = 1,
	HEAD_TEXT = 3,            /* followed by the number as text */
	HEAD_BOTH_INFINITIES = 5, /* only in a sum */
};

void encode_rare_number(struct buf *out, struct number number);
struct number decode_rare_number(struct decoder *in, int64_t head, struct arena *arena);

ALWAYS_INLINE void encode_number(struct buf *out, struct number number)
{
	if (LIKELY(number.kind == NUMBER_SMALL))
		buf_commit(out, put_int(put_int(buf_reserve(out, 2 * VARINT_MAX), 2 * (int64_t)number.scale),
		                        number.digits));
	else
		encode_rare_number(out, number);
}

/* Only a big number takes memory from the arena. */
ALWAYS_INLINE struct number decode_number(struct decoder *in, struct arena *arena)
{
	enum { USUAL_HEAD_MAX = 64 };
	const int64_t head = decode_int(in);
	if (UNLIKELY(head % 2 != 0 || (uint64_t)head > USUAL_HEAD_MAX))
		return decode_rare_number(in, head, arena);
	const int64_t digits = decode_int(in);
	return number_small(MAX(digits, -INT64_MAX), (int32_t)(head / 2));
}

/* The count and, unless that is 0, the total as a number, whose digits may take 128 bits. Beside an infinity the
 * finite part is lost, so sum_remove cannot bring it back. */
void encode_sum(struct buf *out, const struct sum *sum);
void decode_sum(struct decoder *in, struct sum *empty);

/* Values in the bytes of base/codec.h, for stages that keep rows in a spool. */
#pragma once

#include "table/datum.h"
#include "value/number_codec.h"

/* A cell must be padded. */
ALWAYS_INLINE void encode_datum(struct buf *out, union datum datum, enum storage storage)
{
	if (storage == AS_CELLS)
		buf_commit(out, copy_padded(put_uint(buf_reserve(out, VARINT_MAX + datum.cell.len), datum.cell.len),
		                            datum.cell));
	else if (storage == AS_NUMBERS)
		encode_number(out, datum.number);
	else
		encode_wide(out, datum.time);
}

/* A cell points into the decoder's bytes. */
ALWAYS_INLINE union datum decode_datum(struct decoder *in, enum storage storage, struct arena *arena)
{
	if (storage == AS_CELLS)
		return (union datum){ .cell = decode_text(in) };
	if (storage == AS_NUMBERS)
		return (union datum){ .number = decode_number(in, arena) };
	return (union datum){ .time = decode_wide(in) };
}

ALWAYS_INLINE void encode_padded_text(struct buf *out, struct span text)
{
	encode_datum(out, (union datum){ .cell = text }, AS_CELLS);
}

/* What is appended between these two is read by decode_text. The second takes what the first returned. */
ALWAYS_INLINE size_t encode_text_start(struct buf *out)
{
	buf_add_byte(out, 0);
	return out->len;
}

ALWAYS_INLINE void encode_text_end(struct buf *out, size_t start)
{
	const size_t len = out->len - start;
	if (LIKELY(len < 0x80)) {
		out->ptr[start - 1] = (char)len;
		return;
	}
	char prefix[VARINT_MAX];
	const size_t more = (size_t)(put_uint(prefix, len) - prefix) - 1;
	buf_reserve(out, more);
	memmove(out->ptr + start + more, out->ptr + start, len);
	memcpy(out->ptr + start - 1, prefix, more + 1);
	out->len += more;
}

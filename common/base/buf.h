/* A growable byte string, empty when zeroed. Its bytes are padded, and move when it grows. */
#pragma once

#include "base/span.h"

struct buf {
	char *ptr;
	size_t len, capacity;
};

void buf_grow(struct buf *buf, size_t more);

/* Where `more` bytes, and PADDING after them, may be written. buf_commit then says where the writing ended. */
static inline char *buf_reserve(struct buf *buf, size_t more)
{
	if (UNLIKELY(buf->len + more >= buf->capacity))
		buf_grow(buf, more);
	return buf->ptr + buf->len;
}

static inline void buf_commit(struct buf *buf, const char *end)
{
	buf->len = (size_t)(end - buf->ptr);
}

static inline void buf_add(struct buf *buf, struct span text)
{
	memcpy(buf_reserve(buf, text.len), text.ptr, text.len);
	buf->len += text.len;
}

static inline void buf_add_padded(struct buf *buf, struct span padded)
{
	buf_commit(buf, copy_padded(buf_reserve(buf, padded.len), padded));
}

static inline void buf_add_byte(struct buf *buf, char byte)
{
	*buf_reserve(buf, 1) = byte;
	buf->len++;
}

static inline struct span buf_span(const struct buf *buf)
{
	return buf->ptr ? (struct span){ buf->ptr, buf->len } : EMPTY_SPAN;
}

void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
const char *buf_string(struct buf *buf); /* the bytes, with a NUL after them */
void buf_free(struct buf *buf);          /* leaves it empty and usable */

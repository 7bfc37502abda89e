#include "base/buf.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buf_grow(struct buf *buf, size_t more)
{
	buf->capacity = MAX(buf->len + more + 1, buf->capacity + buf->capacity / 2);
	buf->ptr = reallocate(buf->ptr, buf->capacity + PADDING, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const int len = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	if (len <= 0)
		return;
	va_start(arguments, format);
	(void)vsnprintf(buf_reserve(buf, (size_t)len), (size_t)len + 1, format, arguments);
	va_end(arguments);
	buf->len += (size_t)len;
}

const char *buf_string(struct buf *buf)
{
	*buf_reserve(buf, 0) = '\0';
	return buf->ptr;
}

void buf_free(struct buf *buf)
{
	free(buf->ptr);
	*buf = (struct buf){ 0 };
}

/* Writing the numbers in a time. Each function returns the end of what it wrote. Private to this folder. */
#pragma once

#include "base/span.h"
#include "time/calendar.h"

static inline char *put_pair(char *to, uint32_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
	                            "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
	                            "8081828384858687888990919293949596979899";
	memcpy(to, pairs + 2 * value, 2);
	return to + 2;
}

/* Its digits are padded on the left to `width`. */
static inline char *put_number(char *to, int64_t value, int width, char padding)
{
	if (value < 0)
		*to++ = '-';
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	char digits[20], *const end = digits + sizeof digits, *start = end;
	for (; rest >= 100; rest /= 100)
		put_pair(start -= 2, (uint32_t)(rest % 100));
	put_pair(start -= 2, (uint32_t)rest);
	start += rest < 10;
	for (; width > end - start; width--)
		*to++ = padding;
	while (start < end)
		*to++ = *start++;
	return to;
}

/* The first `decimals` of the nine digits. It writes all nine. */
static inline char *put_decimals(char *to, uint32_t nanos, int decimals)
{
	put_pair(put_pair(to, nanos / 10000000), nanos / 100000 % 100);
	put_pair(put_pair(to + 4, nanos / 1000 % 100), nanos / 10 % 100);
	to[8] = (char)('0' + nanos % 10);
	return to + decimals;
}

/* With seconds where it has them, so that the text names the same instant. */
static inline char *put_offset(char *to, int offset, bool colons)
{
	*to++ = offset < 0 ? '-' : '+';
	const uint32_t size = (uint32_t)(offset < 0 ? -offset : offset);
	to = put_pair(to, size / 3600);
	*to = ':';
	to = put_pair(to + colons, size / 60 % 60);
	if (size % 60 == 0)
		return to;
	*to = ':';
	return put_pair(to + colons, size % 60);
}

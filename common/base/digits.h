/* The decimal digits of machine integers. A put_ function returns the end of what it wrote. */
#pragma once

#include "base/span.h"

extern const int64_t powers_of_ten[19];

/* The power is from 0 to 18. */
static inline uint64_t ten_to(int32_t power)
{
	return (uint64_t)powers_of_ten[power];
}

static inline uint64_t magnitude_of(int64_t digits)
{
	return digits < 0 ? -(uint64_t)digits : (uint64_t)digits;
}

/* Of a magnitude up to INT64_MAX; 0 has none. 1233 / 4096 is just under log10(2). */
static inline int32_t digit_count(uint64_t magnitude)
{
	const int32_t fewest = (64 - __builtin_clzll(magnitude | 1)) * 1233 >> 12;
	return fewest + (magnitude >= (uint64_t)powers_of_ten[fewest]);
}

/* The value with these digits written after it. The caller rules out overflow. */
static inline uint64_t digits_append(uint64_t value, struct span digits)
{
	for (size_t i = 0; i < digits.len; i++)
		value = value * 10 + (uint64_t)(digits.ptr[i] - '0');
	return value;
}

/* The value of the digits, or some value above `limit` if it is larger than that. The limit is below 1e37. */
static inline int128 digits_value_up_to(struct span digits, int128 limit)
{
	int128 value = 0;
	for (size_t i = 0; i < digits.len && value <= limit; i++)
		value = value * 10 + (digits.ptr[i] - '0');
	return value;
}

/* Two digits, of a value below 100. */
static inline char *put_pair(char *to, uint32_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
	                            "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
	                            "8081828384858687888990919293949596979899";
	memcpy(to, pairs + 2 * value, 2);
	return to + 2;
}

/* Its digits are padded on the left to `width`. */
static inline char *put_integer(char *to, int64_t value, int width, char padding)
{
	if (value < 0)
		*to++ = '-';
	uint64_t rest = magnitude_of(value);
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

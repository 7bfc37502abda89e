/* SIMD byte masks: a bit for each byte that equals a given one, or is in a range of ASCII. The scanners are built on
 * these, so that they need no code of their own for each processor. */
#pragma once

#include "base/cpu.h"
#include "base/span.h"

typedef uint64_t mask_function(const char *bytes, char wanted);

#if defined(HAS_SSE2)
ALWAYS_INLINE uint64_t mask16(const char *bytes, char wanted)
{
	const __m128i loaded = _mm_loadu_si128((const __m128i *)(const void *)bytes);
	return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(loaded, _mm_set1_epi8(wanted)));
}

ALWAYS_INLINE uint64_t mask16_between(const char *bytes, char lowest, char highest)
{
	const __m128i loaded = _mm_loadu_si128((const __m128i *)(const void *)bytes);
	const __m128i above = _mm_sub_epi8(loaded, _mm_set1_epi8(lowest));
	const __m128i capped = _mm_min_epu8(above, _mm_set1_epi8((char)(highest - lowest)));
	return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(above, capped));
}

#elif defined(HAS_NEON)
ALWAYS_INLINE uint64_t mask_of_lanes(uint8x16_t lanes)
{
	const uint8x16_t bits = vandq_u8(lanes, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
	return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

ALWAYS_INLINE uint64_t mask16(const char *bytes, char wanted)
{
	return mask_of_lanes(vceqq_u8(vld1q_u8((const uint8_t *)bytes), vdupq_n_u8((uint8_t)wanted)));
}

ALWAYS_INLINE uint64_t mask16_between(const char *bytes, char lowest, char highest)
{
	const uint8x16_t above = vsubq_u8(vld1q_u8((const uint8_t *)bytes), vdupq_n_u8((uint8_t)lowest));
	return mask_of_lanes(vcleq_u8(above, vdupq_n_u8((uint8_t)(highest - lowest))));
}

#else
ALWAYS_INLINE uint64_t mask_of_top_bits(uint64_t word)
{
	return (word >> 7 & EACH_BYTE(1)) * 0x0102040810204080 >> 56;
}

ALWAYS_INLINE uint64_t mask8(const char *bytes, char wanted)
{
	const uint64_t ones = EACH_BYTE(1), low_bits = ones * 0x7f;
	const uint64_t difference = load_word(bytes) ^ ones * (unsigned char)wanted;
	return mask_of_top_bits(~(((difference & low_bits) + low_bits) | difference));
}

ALWAYS_INLINE uint64_t mask8_between(const char *bytes, char lowest, char highest)
{
	const uint64_t ones = EACH_BYTE(1), word = load_word(bytes), low = word & ones * 0x7f;
	const uint64_t from_lowest = low + ones * (uint64_t)(0x80 - lowest);
	const uint64_t past_highest = low + ones * (uint64_t)(0x7f - highest);
	return mask_of_top_bits(from_lowest & ~past_highest & ~word);
}

ALWAYS_INLINE uint64_t mask16(const char *bytes, char wanted)
{
	return mask8(bytes, wanted) | mask8(bytes + 8, wanted) << 8;
}

ALWAYS_INLINE uint64_t mask16_between(const char *bytes, char lowest, char highest)
{
	return mask8_between(bytes, lowest, highest) | mask8_between(bytes + 8, lowest, highest) << 8;
}
#endif

ALWAYS_INLINE uint64_t mask64(const char *bytes, char wanted)
{
	return mask16(bytes, wanted) | mask16(bytes + 16, wanted) << 16 | mask16(bytes + 32, wanted) << 32 |
	       mask16(bytes + 48, wanted) << 48;
}

ALWAYS_INLINE uint64_t mask64_between(const char *bytes, char lowest, char highest)
{
	return mask16_between(bytes, lowest, highest) | mask16_between(bytes + 16, lowest, highest) << 16 |
	       mask16_between(bytes + 32, lowest, highest) << 32 | mask16_between(bytes + 48, lowest, highest) << 48;
}

ALWAYS_INLINE size_t first_bit(uint64_t mask)
{
	return (unsigned)__builtin_ctzll(mask);
}

/* The first such byte of the padded text from `at` to `end`, or else `end`. Inline, it beats memchr on cells. */
ALWAYS_INLINE const char *find_byte(const char *at, const char *end, char wanted)
{
	for (;; at += 32) {
		const uint64_t found = mask16(at, wanted) | mask16(at + 16, wanted) << 16;
		if (LIKELY(found))
			return MIN(at + first_bit(found), end);
		if (at + 32 >= end)
			return end;
	}
}

/* The text must be padded, and have something other than a digit after it. */
ALWAYS_INLINE const char *skip_digits(const char *at)
{
	uint64_t digits = mask16_between(at, '0', '9');
	while (UNLIKELY(digits == 0xffff)) {
		at += 16;
		digits = mask16_between(at, '0', '9');
	}
	return at + first_bit(~digits);
}

/* From 64 bytes to a bit for each that equals a given one. Only this step differs between processors. */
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

#ifdef WITH_AVX2
WITH_AVX2 ALWAYS_INLINE uint64_t mask32_avx2(const char *bytes, char wanted)
{
	const __m256i loaded = _mm256_loadu_si256((const __m256i *)(const void *)bytes);
	return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(loaded, _mm256_set1_epi8(wanted)));
}

WITH_AVX2 ALWAYS_INLINE uint64_t mask64_avx2(const char *bytes, char wanted)
{
	return mask32_avx2(bytes, wanted) | mask32_avx2(bytes + 32, wanted) << 32;
}
#endif

#elif defined(HAS_NEON)
ALWAYS_INLINE uint64_t mask16(const char *bytes, char wanted)
{
	const uint8x16_t equal = vceqq_u8(vld1q_u8((const uint8_t *)bytes), vdupq_n_u8((uint8_t)wanted));
	const uint8x16_t bits = vandq_u8(equal, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
	return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#else
ALWAYS_INLINE uint64_t mask8(const char *bytes, char wanted)
{
	const uint64_t ones = UINT64_MAX / 255, low_bits = ones * 0x7f;
	const uint64_t difference = load_word(bytes) ^ ones * (unsigned char)wanted;
	const uint64_t equal = ~(((difference & low_bits) + low_bits) | difference | low_bits);
	return (equal >> 7) * 0x0102040810204080 >> 56;
}

ALWAYS_INLINE uint64_t mask16(const char *bytes, char wanted)
{
	return mask8(bytes, wanted) | mask8(bytes + 8, wanted) << 8;
}
#endif

ALWAYS_INLINE uint64_t mask64(const char *bytes, char wanted)
{
	return mask16(bytes, wanted) | mask16(bytes + 16, wanted) << 16 | mask16(bytes + 32, wanted) << 32 |
	       mask16(bytes + 48, wanted) << 48;
}

#include "value/short_decimals.h"

#include "base/cpu.h"

#ifdef WITH_AVX2
#include <immintrin.h>
_Static_assert(offsetof(struct number, scale) == 8 && offsetof(struct number, kind) == 12, "written as two words");

#define WORDS(word) _mm256_set1_epi64x(word)
#define BYTES(byte) _mm256_set1_epi8(byte)

WITH_AVX2 ALWAYS_INLINE long long text_of(struct span cell)
{
	return (long long)load_word(cell.ptr);
}

/* Returns the cells that it missed. The lanes hold cells 0, 2, 1 and 3, as unpacking takes and leaves them. */
WITH_AVX2 ALWAYS_INLINE unsigned read_four(const struct span *cells, struct number *numbers)
{
	const __m256i *const from = (const __m256i *)(const void *)cells, zero = _mm256_setzero_si256();
	const __m256i len = _mm256_unpackhi_epi64(_mm256_loadu_si256(from), _mm256_loadu_si256(from + 1));
	const __m256i text =
	        _mm256_set_epi64x(text_of(cells[3]), text_of(cells[1]), text_of(cells[2]), text_of(cells[0]));

	/* Digits become their values and a minus a leading zero, with the last digit in the top byte. */
	const __m256i negative = _mm256_cmpeq_epi64(text & WORDS(0xff), WORDS('-'));
	const __m256i aligned =
	        _mm256_sllv_epi64(text ^ BYTES('0') ^ (negative & WORDS('-' ^ '0')), WORDS(64) - (len << 3));

	/* The digits before the point move up into its place. A second point stays, and is no digit. */
	const __m256i points = _mm256_cmpeq_epi8(aligned, BYTES('.' ^ '0')),
	              no_point = _mm256_cmpeq_epi64(points, zero);
	const __m256i through_point = _mm256_slli_epi64(~points & (points + WORDS(-1)), 8) | WORDS(0xff);
	const __m256i digits = _mm256_blendv_epi8(aligned, _mm256_slli_epi64(aligned, 8), ~no_point & through_point);
	const __m256i scale = _mm256_sad_epu8(~through_point & BYTES(1), zero);

	const __m256i fours = _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
	                                        _mm256_set1_epi32(1 << 16 | 100));
	const __m256i value =
	        ((_mm256_mul_epu32(fours, WORDS(10000)) + _mm256_srli_epi64(fours, 32)) ^ negative) - negative;
	const __m256i rest = scale | WORDS((long long)NUMBER_SMALL << 32);
	__m256i *const to = (__m256i *)(void *)numbers;
	_mm256_storeu_si256(to, _mm256_unpacklo_epi64(value, rest));
	_mm256_storeu_si256(to + 1, _mm256_unpackhi_epi64(value, rest));

	/* Each of these is negative for a cell that has another byte, no digit, or more than eight bytes. */
	const __m256i other_bytes = ~_mm256_cmpeq_epi64(_mm256_subs_epu8(digits, BYTES(9)), zero);
	const __m256i missed = other_bytes | (len + negative - no_point - WORDS(2)) | (WORDS(8) - len);
	return (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_permute4x64_epi64(missed, 0xd8)));
}

WITH_AVX2 static uint64_t read_fours(const struct span *cells, size_t count, struct number *numbers)
{
	size_t done = count - count % 4;
	uint64_t missed = (1U << count % 4) - 1;
	for (; done > 0; done -= 4)
		missed = missed << 4 | read_four(cells + done - 4, numbers + done - 4);
	return missed;
}
#endif

uint64_t read_short_decimals(const struct span *cells, size_t count, struct number *numbers)
{
#ifdef WITH_AVX2
	if (has_avx2())
		return read_fours(cells, count, numbers);
#endif
	(void)cells;
	(void)numbers;
	return UINT64_MAX >> (64 - count);
}

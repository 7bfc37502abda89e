#include "input/scan.h"

#include "base/mask.h"
#include "input/format.h"

#include <stdlib.h>

#ifdef WITH_AVX2
#include <immintrin.h>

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

enum {
	CHUNK = 64,
	STRETCH = 16 << 10, /* keeps the text and its marks in the first cache */
	MARKS_MAX = COLUMNS_MAX + STRETCH + CHUNK,
};

/* What one chunk hands to the next. */
struct quoting {
	uint64_t inside;                  /* all ones within quotes */
	uint64_t may_open, after_closing; /* 1 or 0, for the first byte */
};

ALWAYS_INLINE uint64_t prefix_xor(uint64_t bits)
{
#pragma GCC unroll 6
	for (int shift = 1; shift < CHUNK; shift *= 2)
		bits ^= bits << shift;
	return bits;
}

/* Returns the bytes within quotes, and adds those that make a cell odd to *odd. */
ALWAYS_INLINE uint64_t pass_quotes(struct quoting *state, uint64_t quotes, uint64_t breaks, uint64_t *odd)
{
	uint64_t inside, closing;
	for (;;) {
		inside = prefix_xor(quotes) ^ state->inside;
		closing = quotes & ~inside;
		/* A quote in the middle of an unquoted cell is text. Taking it out changes what the later ones do. */
		const uint64_t stray = quotes & inside & ~((breaks | closing) << 1 | state->may_open);
		if (LIKELY(stray == 0))
			break;
		quotes ^= stray & -stray;
	}
	*odd |= (closing << 1 | state->after_closing) & ~breaks;
	*state = (struct quoting){ -(inside >> 63), (breaks | closing) >> 63, closing >> 63 };
	return inside;
}

/* Where the marks and ends of one chunk go. More entries may be written than there are, which spares branches. */
struct chunk_entries {
	uint32_t *marks, *ends;
	uint32_t first_offset, last_mark;
	bool dense; /* lines or cells are short, so there will be many */
};

/* What differs between processors. */
struct kernel {
	mask_function *mask;
	void (*write)(struct chunk_entries to, uint64_t breaks, uint64_t ends);
};

/* For an empty mask it gives anything: that is written and never used. */
ALWAYS_INLINE uint64_t lowest_bit(uint64_t bits)
{
	return (uint64_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
}

ALWAYS_INLINE void write_bit_by_bit(uint64_t (*lowest)(uint64_t), struct chunk_entries to, uint64_t breaks,
                                    uint64_t ends)
{
	uint64_t left = breaks;
#pragma GCC unroll 8
	for (int i = 0; i < 8; i++, left &= left - 1)
		*to.marks++ = to.first_offset + (uint32_t)lowest(left);
	for (bool more = to.dense; more || UNLIKELY(left); more = false) {
#pragma GCC unroll 4
		for (int i = 0; i < 4; i++, left &= left - 1)
			*to.marks++ = to.first_offset + (uint32_t)lowest(left);
	}
	do {
#pragma GCC unroll 3
		for (int i = 0; i < 2 + to.dense; i++, ends &= ends - 1)
			*to.ends++ = to.last_mark + (uint32_t)__builtin_popcountll(breaks & (ends ^ (ends - 1)));
	} while (UNLIKELY(ends));
}

ALWAYS_INLINE void write_entries(struct chunk_entries to, uint64_t breaks, uint64_t ends)
{
	write_bit_by_bit(lowest_bit, to, breaks, ends);
}

static NEVER_INLINE void add_odd(struct scan *scan, uint64_t odd, uint64_t breaks, size_t offset)
{
	/* One for each cell is enough, which bounds the list for a long cell of them. */
	for (odd = breaks ? odd : odd & -odd; odd; odd &= odd - 1)
		LIST_ADD(scan->odd, (uint32_t)(offset + lowest_bit(odd)));
}

struct scanning {
	uint32_t *marks, *next_end;
	size_t last_mark;
	struct quoting quoting;
	struct dialect dialect;
	bool dense;
};

/* `present` has a bit for each byte of the chunk that is part of the text. */
ALWAYS_INLINE void scan_chunk(struct kernel kernel, struct scan *scan, struct scanning *state, const char *text,
                              size_t at, uint64_t present)
{
	const char *const bytes = text + at;
	uint64_t ends = kernel.mask(bytes, '\n') | kernel.mask(bytes, '\r');
	uint64_t breaks = (kernel.mask(bytes, state->dialect.separator) | ends) & present;
	uint64_t odd = state->dialect.has_escapes ? 0 : (kernel.mask(bytes, '\t') | kernel.mask(bytes, '\\')) & ~breaks;
	if (state->dialect.quoted) {
		const uint64_t inside = pass_quotes(&state->quoting, kernel.mask(bytes, '"') & present, breaks, &odd);
		odd |= inside & (state->dialect.separator == '\t' ? breaks : ends);
		breaks &= ~inside;
		ends &= ~inside;
	}
	ends &= present;
	if (UNLIKELY(odd))
		add_odd(scan, odd, breaks, at);
	kernel.write((struct chunk_entries){ state->marks + state->last_mark + 1, state->next_end, (uint32_t)at + 1,
	                                     (uint32_t)state->last_mark, state->dense },
	             breaks, ends);
	state->last_mark += (size_t)__builtin_popcountll(breaks);
	state->next_end += __builtin_popcountll(ends);
}

ALWAYS_INLINE void scan_with(struct kernel kernel, struct scan *scan, struct span text, struct dialect dialect,
                             bool dense)
{
	struct scanning state = { scan->marks, scan->ends, 0, { .may_open = 1 }, dialect, dense };
	size_t at = 0;
	for (const size_t whole_chunks = MIN(text.len - text.len % CHUNK, STRETCH); at < whole_chunks; at += CHUNK)
		scan_chunk(kernel, scan, &state, text.ptr, at, UINT64_MAX);
	/* The end of the text, or the rest of a long line. */
	for (; at < text.len && (at < STRETCH || state.next_end == scan->ends); at += CHUNK) {
		scan_chunk(kernel, scan, &state, text.ptr, at, UINT64_MAX >> (CHUNK - MIN(text.len - at, CHUNK)));
		state.last_mark = MIN(state.last_mark, MARKS_MAX);
	}
	scan->end_count = (size_t)(state.next_end - scan->ends);
	scan->dense = scan->end_count * CHUNK > at * 2 || state.last_mark * CHUNK > at * 15 / 2;
}

/* Plain TSV gets a loop of its own, with no work for quotes. */
ALWAYS_INLINE void scan_by_dialect(struct kernel kernel, struct scan *scan, struct span text, struct dialect dialect)
{
	const struct dialect tsv = { '\t', .has_escapes = true };
	if (dialect.has_escapes && scan->dense)
		scan_with(kernel, scan, text, tsv, true);
	else if (dialect.has_escapes)
		scan_with(kernel, scan, text, tsv, false);
	else
		scan_with(kernel, scan, text, (struct dialect){ dialect.separator, dialect.quoted, false }, false);
}

#ifdef WITH_AVX2
WITH_AVX2 ALWAYS_INLINE uint64_t lowest_bit_bmi(uint64_t bits)
{
	return _tzcnt_u64(bits);
}

WITH_AVX2 ALWAYS_INLINE void write_entries_bmi(struct chunk_entries to, uint64_t breaks, uint64_t ends)
{
	write_bit_by_bit(lowest_bit_bmi, to, breaks, ends);
}

WITH_AVX2 static void scan_avx2(struct scan *scan, struct span text, struct dialect dialect)
{
	scan_by_dialect((struct kernel){ mask64_avx2, write_entries_bmi }, scan, text, dialect);
}

/* Two cells at a time: from each pair of marks to a pointer and a length. */
WITH_AVX2 static size_t scan_cell_pairs(struct span *to, const char *text, const uint32_t *mark, size_t stride,
                                        size_t rows)
{
	const __m256i base = _mm256_broadcastsi128_si256(_mm_set_epi64x(-1, (long long)(uintptr_t)text));
	size_t row = 0;
#pragma GCC unroll 2
	for (; row + 2 <= rows; row += 2, mark += 2 * stride) {
		const __m256i marks = _mm256_cvtepu32_epi64(_mm_set_epi64x(
		        (long long)load_word((const char *)(mark + stride)), (long long)load_word((const char *)mark)));
		_mm256_storeu_si256((__m256i *)(void *)(to + row), marks - _mm256_slli_si256(marks, 8) + base);
	}
	return row;
}
#endif

#ifdef WITH_AVX512
WITH_AVX512 ALWAYS_INLINE uint64_t mask64_avx512(const char *bytes, char wanted)
{
	return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(wanted));
}

/* Writes `first` plus the place of each bit, sixteen at a time. */
WITH_AVX512 ALWAYS_INLINE void write_places(uint32_t *to, uint64_t bits, uint32_t first)
{
	const __m512i counting =
	        _mm512_set1_epi64(0x0706050403020100) + _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0) * 0x0808080808080808;
	/* The form that zeroes the rest waits for its own last result on AMD processors. */
	__m512i places = _mm512_mask_compress_epi8(counting, bits, counting);
	for (int left = __builtin_popcountll(bits);; to += 16, places = _mm512_alignr_epi32(places, places, 4)) {
		_mm512_storeu_si512(to, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(places)),
		                                         _mm512_set1_epi32((int)first)));
		if (LIKELY((left -= 16) <= 0))
			break;
	}
}

WITH_AVX512 ALWAYS_INLINE void write_entries_avx512(struct chunk_entries to, uint64_t breaks, uint64_t ends)
{
	write_places(to.marks, breaks, to.first_offset);
	write_places(to.ends, _pext_u64(ends, breaks), to.last_mark + 1);
}

WITH_AVX512 static void scan_avx512(struct scan *scan, struct span text, struct dialect dialect)
{
	scan_by_dialect((struct kernel){ mask64_avx512, write_entries_avx512 }, scan, text, dialect);
}
#endif

void scan_cells(struct span *to, const char *text, const uint32_t *mark, size_t stride, size_t rows)
{
	size_t row = 0;
#ifdef WITH_AVX2
	row = has_avx2() ? scan_cell_pairs(to, text, mark, stride, rows) : 0;
#endif
	for (mark += row * stride; row < rows; row++, mark += stride)
		to[row] = (struct span){ text + mark[0], (size_t)mark[1] - mark[0] - 1 };
}

void scan_lines(struct scan *scan, struct span text, struct dialect dialect)
{
	if (!scan->marks) {
		scan->marks = reallocate(NULL, MARKS_MAX + 2 * CHUNK, sizeof *scan->marks);
		scan->ends = reallocate(NULL, STRETCH + 2 * CHUNK, sizeof *scan->ends);
	}
	scan->marks[0] = 0;
	scan->odd.count = 0;
#ifdef WITH_AVX512
	if (has_avx512()) {
		scan_avx512(scan, text, dialect);
		return;
	}
#endif
#ifdef WITH_AVX2
	if (has_avx2()) {
		scan_avx2(scan, text, dialect);
		return;
	}
#endif
	scan_by_dialect((struct kernel){ mask64, write_entries }, scan, text, dialect);
}

void scan_free(struct scan *scan)
{
	free(scan->marks);
	free(scan->ends);
	free(scan->odd.at);
	*scan = (struct scan){ 0 };
}

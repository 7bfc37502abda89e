#include "table/scan.h"

#include "table/mask.h"

#include <stdlib.h>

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

/* What differs between processors. For an empty mask lowest_bit gives anything: that is written and never used. */
struct kernel {
	mask_function *mask;
	uint64_t (*lowest_bit)(uint64_t bits);
	bool dense; /* lines or cells are short, so more entries are written at once */
};

ALWAYS_INLINE uint64_t lowest_bit(uint64_t bits)
{
	return (uint64_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
}

/* Both of these write a few entries too many rather than branch on how many there are. */
ALWAYS_INLINE void write_marks(struct kernel kernel, uint32_t *to, uint64_t breaks, uint32_t first_offset, bool dense)
{
#pragma GCC unroll 8
	for (int i = 0; i < 8; i++, breaks &= breaks - 1)
		*to++ = first_offset + (uint32_t)kernel.lowest_bit(breaks);
	for (; dense || UNLIKELY(breaks); dense = false) {
#pragma GCC unroll 4
		for (int i = 0; i < 4; i++, breaks &= breaks - 1)
			*to++ = first_offset + (uint32_t)kernel.lowest_bit(breaks);
	}
}

ALWAYS_INLINE void write_ends(uint32_t *to, uint64_t ends, uint64_t breaks, uint32_t last_mark, bool dense)
{
	do {
#pragma GCC unroll 3
		for (int i = 0; i < 2 + dense; i++, ends &= ends - 1)
			*to++ = last_mark + (uint32_t)__builtin_popcountll(breaks & (ends ^ (ends - 1)));
	} while (UNLIKELY(ends));
}

static NEVER_INLINE void note_odd(struct scan *scan, uint64_t odd, uint64_t breaks, size_t offset)
{
	/* One for each cell is enough, which bounds the list for a long cell of them. */
	for (odd = breaks ? odd : odd & -odd; odd; odd &= odd - 1)
		LIST_ADD(scan->odd, (uint32_t)(offset + lowest_bit(odd)));
}

struct scanning {
	uint32_t *marks, *next_end;
	size_t last_mark;
	struct quoting quoting;
	char separator;
	bool quoted, tabs_are_odd;
};

/* `present` has a bit for each byte of the chunk that is part of the text. */
ALWAYS_INLINE void scan_chunk(struct kernel kernel, struct scan *scan, struct scanning *state, const char *text,
                              size_t at, uint64_t present)
{
	const char *const bytes = text + at;
	uint64_t ends = kernel.mask(bytes, '\n') | kernel.mask(bytes, '\r');
	uint64_t breaks = (kernel.mask(bytes, state->separator) | ends) & present;
	uint64_t odd = state->tabs_are_odd ? kernel.mask(bytes, '\t') : 0;
	if (state->quoted) {
		const uint64_t inside = pass_quotes(&state->quoting, kernel.mask(bytes, '"') & present, breaks, &odd);
		odd |= inside & (state->tabs_are_odd ? ends : breaks);
		breaks &= ~inside;
		ends &= ~inside;
	}
	ends &= present;
	if (UNLIKELY(odd))
		note_odd(scan, odd, breaks, at);
	write_marks(kernel, state->marks + state->last_mark + 1, breaks, (uint32_t)at + 1, kernel.dense);
	write_ends(state->next_end, ends, breaks, (uint32_t)state->last_mark, kernel.dense);
	state->last_mark += (size_t)__builtin_popcountll(breaks);
	state->next_end += __builtin_popcountll(ends);
}

ALWAYS_INLINE void scan_with(struct kernel kernel, struct scan *scan, struct span text, char separator, bool quoted,
                             bool tabs_are_odd)
{
	struct scanning state = { scan->marks, scan->ends, 0, { .may_open = 1 }, separator, quoted, tabs_are_odd };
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
ALWAYS_INLINE void scan_by_dialect(struct kernel kernel, struct scan *scan, struct span text, char separator,
                                   bool quoted)
{
	if (separator == '\t' && !quoted && scan->dense)
		scan_with((struct kernel){ kernel.mask, kernel.lowest_bit, true }, scan, text, '\t', false, false);
	else if (separator == '\t' && !quoted)
		scan_with(kernel, scan, text, '\t', false, false);
	else
		scan_with(kernel, scan, text, separator, quoted, separator != '\t');
}

#ifdef WITH_AVX2
WITH_AVX2 ALWAYS_INLINE uint64_t lowest_bit_bmi(uint64_t bits)
{
	return _tzcnt_u64(bits);
}

WITH_AVX2 static void scan_avx2(struct scan *scan, struct span text, char separator, bool quoted)
{
	scan_by_dialect((struct kernel){ mask64_avx2, lowest_bit_bmi, false }, scan, text, separator, quoted);
}
#endif

void scan_lines(struct scan *scan, struct span text, char separator, bool quoted)
{
	if (!scan->marks) {
		scan->marks = reallocate(NULL, MARKS_MAX + 2 * CHUNK, sizeof *scan->marks);
		scan->ends = reallocate(NULL, STRETCH + 2 * CHUNK, sizeof *scan->ends);
	}
	scan->marks[0] = 0;
	scan->odd.count = 0;
#ifdef WITH_AVX2
	if (has_avx2()) {
		scan_avx2(scan, text, separator, quoted);
		return;
	}
#endif
	scan_by_dialect((struct kernel){ mask64, lowest_bit, false }, scan, text, separator, quoted);
}

void scan_free(struct scan *scan)
{
	free(scan->marks);
	free(scan->ends);
	free(scan->odd.at);
	*scan = (struct scan){ 0 };
}

size_t through_last_line_end(struct span text)
{
	size_t len = text.len;
	while (len >= CHUNK && !(mask64(text.ptr + len - CHUNK, '\n') | mask64(text.ptr + len - CHUNK, '\r')))
		len -= CHUNK;
	while (len > 0 && !is_line_end(text.ptr[len - 1]))
		len--;
	return len;
}

size_t count_line_ends(struct span text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.len; i++)
		count += text.ptr[i] == '\r' || (text.ptr[i] == '\n' && (i == 0 || text.ptr[i - 1] != '\r'));
	return count;
}

bool take_line(struct span *text, struct span *line)
{
	size_t len = 0;
	while (len < text->len && !is_line_end(text->ptr[len]))
		len++;
	if (len == text->len)
		return false;
	*line = (struct span){ text->ptr, len };
	*text = span_after(*text, len + (span_starts(span_after(*text, len), SPAN("\r\n")) ? 2 : 1));
	return true;
}

struct span without_debris(struct span line)
{
	for (;;) {
		if (line.len > 0 && line.ptr[0] == '\0')
			line = span_after(line, 1);
		else if (span_starts(line, SPAN("\xef\xbb\xbf")))
			line = span_after(line, 3);
		else
			return line;
	}
}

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

/* The top bit stands in for an empty mask, whose result is written and never used. */
ALWAYS_INLINE uint32_t lowest_bit(uint64_t bits)
{
	return (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
}

/* Both of these write a few entries too many rather than branch on how many there are. */
ALWAYS_INLINE void write_marks(uint32_t *to, uint64_t breaks, uint32_t first_offset)
{
	do {
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++, breaks &= breaks - 1)
			*to++ = first_offset + lowest_bit(breaks);
	} while (breaks);
}

ALWAYS_INLINE void write_ends(uint32_t *to, uint64_t ends, uint64_t breaks, uint32_t last_mark)
{
	do {
#pragma GCC unroll 2
		for (int i = 0; i < 2; i++, ends &= ends - 1)
			*to++ = last_mark + (uint32_t)__builtin_popcountll(breaks & (ends ^ (ends - 1)));
	} while (ends);
}

static NEVER_INLINE void note_odd(struct scan *scan, uint64_t odd, uint64_t ends, size_t offset)
{
	/* One for each line of the chunk is enough, which bounds the list for a long line of them. */
	const bool same_line = scan->odd.count > 0 && offset > STRETCH && scan->odd.at[scan->odd.count - 1] > STRETCH;
	if (same_line && ends == 0)
		return;
	for (; odd; odd &= odd - 1)
		LIST_ADD(scan->odd, (uint32_t)offset + lowest_bit(odd));
}

ALWAYS_INLINE void scan_with(mask_function *mask, struct scan *scan, struct span text, char separator, bool quoted,
                             bool tabs_are_odd)
{
	uint32_t *const marks = scan->marks, *const line_ends = scan->ends;
	size_t last_mark = 0, end_count = 0;
	struct quoting quoting = { .may_open = 1 };
	for (size_t at = 0; at < text.len && (at < STRETCH || end_count == 0); at += CHUNK) {
		const char *const bytes = text.ptr + at;
		uint64_t ends = mask(bytes, '\n') | mask(bytes, '\r');
		uint64_t breaks = mask(bytes, separator) | ends;
		uint64_t odd = tabs_are_odd ? mask(bytes, '\t') : 0;
		if (quoted) {
			const uint64_t inside = pass_quotes(&quoting, mask(bytes, '"'), breaks, &odd);
			odd |= inside & (tabs_are_odd ? ends : breaks);
			breaks &= ~inside;
		}
		if (UNLIKELY(text.len - at < CHUNK))
			breaks &= ((uint64_t)1 << (text.len - at)) - 1;
		ends &= breaks;
		if (UNLIKELY(odd))
			note_odd(scan, odd, ends, at);
		write_marks(marks + last_mark + 1, breaks, (uint32_t)at + 1);
		write_ends(line_ends + end_count, ends, breaks, (uint32_t)last_mark);
		last_mark = MIN(last_mark + (size_t)__builtin_popcountll(breaks), MARKS_MAX);
		end_count += (size_t)__builtin_popcountll(ends);
	}
	scan->end_count = end_count;
}

/* Plain TSV gets a loop of its own, with no work for quotes. */
ALWAYS_INLINE void scan_by_dialect(mask_function *mask, struct scan *scan, struct span text, char separator,
                                   bool quoted)
{
	if (separator == '\t' && !quoted)
		scan_with(mask, scan, text, '\t', false, false);
	else
		scan_with(mask, scan, text, separator, quoted, separator != '\t');
}

#ifdef WITH_AVX2
WITH_AVX2 static void scan_avx2(struct scan *scan, struct span text, char separator, bool quoted)
{
	scan_by_dialect(mask64_avx2, scan, text, separator, quoted);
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
	scan_by_dialect(mask64, scan, text, separator, quoted);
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

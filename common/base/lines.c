#include "base/lines.h"

#include "base/mask.h"

size_t through_last_line_end(struct span text)
{
	size_t len = text.len;
	while (len >= 64 && !(mask64(text.ptr + len - 64, '\n') | mask64(text.ptr + len - 64, '\r')))
		len -= 64;
	while (len > 0 && !is_line_end(text.ptr[len - 1]))
		len--;
	return len;
}

size_t through_new_line_end(struct span text, size_t examined)
{
	const size_t whole = through_last_line_end(span_after(text, examined));
	return whole > 0 ? examined + whole : 0;
}

size_t count_line_ends(struct span text)
{
	size_t count = 0, i = 0;
	for (uint64_t after_cr = 0; i + 64 <= text.len; i += 64) {
		const uint64_t crs = mask64(text.ptr + i, '\r'), lfs = mask64(text.ptr + i, '\n');
		for (uint64_t ends = crs | (lfs & ~(crs << 1 | after_cr)); ends; ends &= ends - 1)
			count++;
		after_cr = crs >> 63;
	}
	for (; i < text.len; i++)
		count += text.ptr[i] == '\r' || (text.ptr[i] == '\n' && (i == 0 || text.ptr[i - 1] != '\r'));
	return count;
}

bool next_line(struct span *text, struct span *line)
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

struct span without_bom_or_nul(struct span line)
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

#include "base/escape.h"

#include <stdio.h>

/* Of the UTF-8 sequence that a byte starts; 0 for ASCII, and for a byte that starts none. */
static size_t sequence_length(unsigned char lead)
{
	if (lead < 0xc0 || lead >= 0xf8)
		return 0;
	if (lead < 0xe0)
		return 2;
	return lead < 0xf0 ? 3 : 4;
}

size_t utf8_decode(struct span text, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char lead = (unsigned char)text.ptr[0];
	const size_t len = sequence_length(lead);
	if (len == 0 || len > text.len)
		return 0;
	*code = lead & (0x7fU >> len);
	for (size_t i = 1; i < len; i++) {
		if ((text.ptr[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (uint32_t)(text.ptr[i] & 0x3f);
	}
	const bool is_overlong = *code < least[len], is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return is_overlong || is_surrogate || *code > 0x10ffff ? 0 : len;
}

/* C1, the line and paragraph separators, and whatever changes the direction of the text that follows. */
static bool is_control(uint32_t code)
{
	return code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x206f);
}

size_t escape_next(struct span *text, char to[ESCAPE_MAX], uint32_t *code)
{
	const size_t len = utf8_decode(*text, code);
	if (len > 0 && !is_control(*code)) {
		memcpy(to, text->ptr, len);
		*text = span_after(*text, len);
		return len;
	}
	/* The other bytes of a control character are invalid on their own, and so are escaped in their turn. */
	const unsigned char byte = (unsigned char)text->ptr[0];
	*text = span_after(*text, 1);
	*code = 0;
	const size_t as_in_cell = (size_t)(put_cell_byte(to, (char)byte) - to);
	return to[0] >= ' ' && byte < 0x7f ? as_in_cell : (size_t)snprintf(to, ESCAPE_MAX, "\\x%02x", byte);
}

void buf_add_escaped(struct buf *buf, struct span text)
{
	uint32_t code;
	while (text.len > 0) {
		char *const to = buf_reserve(buf, ESCAPE_MAX);
		buf->len += escape_next(&text, to, &code);
	}
}

static struct shown shortened(struct span text, size_t limit)
{
	struct shown shown = { "" };
	size_t len = 0;
	uint32_t code;
	while (text.len > 0 && len < limit)
		len += escape_next(&text, shown.text + len, &code);
	if (text.len > 0)
		memcpy(shown.text + len, "...", sizeof "...");
	return shown;
}

struct shown show(struct span text)
{
	return shortened(text, 60);
}

struct shown show_name(const char *name)
{
	return shortened(span_of(name), 400);
}

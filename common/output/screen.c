#include "output/screen.h"

#include "base/fail.h"
#include "base/platform.h"

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

/* The length of the UTF-8 sequence that starts the text, or 0 if it is invalid or ASCII. */
static size_t decode(struct span text, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char lead = (unsigned char)text.ptr[0];
	const size_t len = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
	if (len == 0 || len > text.len)
		return 0;
	*code = lead & (0x7fU >> len);
	for (size_t i = 1; i < len; i++) {
		if ((text.ptr[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (uint32_t)(text.ptr[i] & 0x3f);
	}
	return *code >= least[len] && *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff) ? len : 0;
}

/* C1, the line and paragraph separators, and whatever changes the direction of the text that follows. */
static bool is_control(uint32_t code)
{
	return code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x206f);
}

/* Not setlocale: regexes must stay bytewise, and the user's locale must not change the output. */
static size_t code_width(uint32_t code)
{
	static const char *const names[] = { "C.UTF-8", "en_US.UTF-8", "UTF-8" };
	static locale_t utf8;
	static size_t tried;
	while (!utf8 && tried < COUNT_OF(names))
		utf8 = newlocale(LC_CTYPE_MASK, names[tried++], (locale_t)0);
	const locale_t before = uselocale(utf8);
	const int width = wcwidth((wchar_t)code);
	uselocale(before);
	return width < 0 ? 1 : (size_t)width;
}

/* Moves one character, or the escape of one byte, from *text to `out`, and returns its width. The other bytes of
 * a control character are invalid on their own, and so are escaped in their turn. */
static size_t add_next(struct buf *out, struct span *text)
{
	const unsigned char byte = (unsigned char)text->ptr[0];
	const size_t start = out->len;
	uint32_t code;
	const size_t len = decode(*text, &code);
	if (len > 0 && !is_control(code)) {
		buf_add(out, (struct span){ text->ptr, len });
		*text = span_after(*text, len);
		return code_width(code);
	}
	if (byte < 0x80)
		buf_add_escaped(out, (struct span){ text->ptr, 1 });
	else
		buf_printf(out, "\\x%02x", byte);
	*text = span_after(*text, 1);
	return out->len - start;
}

static bool is_plain(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.ptr[i] < ' ' || text.ptr[i] > '~')
			return false;
	return true;
}

size_t screen_add(struct buf *out, struct span text, size_t most)
{
	if (text.len <= most && is_plain(text)) {
		buf_add(out, text);
		return text.len;
	}
	size_t width = 0, cut = out->len, cut_width = 0;
	while (text.len > 0 && width <= most) {
		width += add_next(out, &text);
		if (width < most) {
			cut = out->len;
			cut_width = width;
		}
	}
	if (width <= most)
		return width;
	out->len = cut;
	screen_repeat(out, "…", most > 0);
	return cut_width + (most > 0);
}

size_t screen_width(struct span text)
{
	static struct buf scratch;
	scratch.len = 0;
	return screen_add(&scratch, text, ANY_WIDTH);
}

void screen_add_cell(struct buf *out, struct span text, size_t width, bool to_right)
{
	const size_t lead = to_right ? width - MIN(screen_width(text), width) : 0;
	screen_repeat(out, " ", lead);
	screen_repeat(out, " ", width - lead - screen_add(out, text, width - lead));
}

void screen_repeat(struct buf *out, const char *glyph, size_t count)
{
	const struct span bytes = span_of(glyph);
	while (count-- > 0)
		buf_add(out, bytes);
}

void screen_end_line(struct buf *out)
{
	while (out->len > 0 && out->ptr[out->len - 1] == ' ')
		out->len--;
	buf_add_byte(out, '\n');
}

size_t screen_columns(void)
{
	enum { USUAL = 80, MOST = 10000 };
	const char *const given = getenv("COLUMNS");
	size_t columns = given && is_digit(given[0]) ? strtoul(given, NULL, 10) : 0;
	/* Standard error is still the terminal when a pager has the output. */
	for (int fd = STDOUT_FILENO; columns == 0 && fd <= STDERR_FILENO; fd++)
		columns = platform_terminal_width(fd);
	return columns == 0 ? USUAL : MIN(columns, MOST);
}

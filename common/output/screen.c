#include "output/screen.h"

#include "base/escape.h"
#include "base/platform.h"

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

/* Not setlocale: the user's locale must not change the output. */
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

/* Moves one character, or the escape of one byte, from *text to `out`, and returns its width. */
static size_t add_next(struct buf *out, struct span *text)
{
	uint32_t code;
	const size_t len = escape_next(text, buf_reserve(out, ESCAPE_MAX), &code);
	out->len += len;
	return code ? code_width(code) : len;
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

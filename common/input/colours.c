#include "input/colours.h"

#include "base/cursor.h"
#include "base/mask.h"

static bool consume_colour(struct cursor *cursor)
{
	if (consume_prefix(cursor, SPAN("\x1b(B")))
		return true;
	struct cursor code = *cursor;
	if (!consume_prefix(&code, SPAN("\x1b[")))
		return false;
	while (is_digit(peek(&code, 0)) || peek(&code, 0) == ';' || peek(&code, 0) == ':')
		code.at++;
	if (!consume_byte(&code, 'm') && !consume_byte(&code, 'K'))
		return false;
	*cursor = code;
	return true;
}

/* Any that start at `at`. */
static const char *skip_colours(const char *at, const char *end)
{
	struct cursor cursor = { at, end };
	while (consume_colour(&cursor))
		continue;
	return cursor.at;
}

struct span without_colours(struct span line, struct arena *arena)
{
	const char *const end = span_end(line);
	if (find_byte(line.ptr, end, ESCAPE_BYTE) == end)
		return line;
	char *const start = arena_alloc(arena, line.len + 1), *to = start;
	for (const char *at = skip_colours(line.ptr, end); at < end;) {
		const char *const escape = find_byte(at + 1, end, ESCAPE_BYTE);
		to = copy_padded(to, span_between(at, escape));
		at = skip_colours(escape, end);
	}
	*to = '\n';
	return span_between(start, to);
}

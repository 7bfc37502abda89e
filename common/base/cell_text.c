#include "base/cell_text.h"

#include "base/escape.h"

static const char escaped_bytes[] = { '\t', '\n', '\r', '\\' };
static const char escape_letters[] = { 't', 'n', 'r', '\\' };

bool cell_has_escapes(struct span cell)
{
	const char *const end = span_end(cell);
	const char *at = find_byte(cell.ptr, end, '\\');
	if (at == end)
		return false;
	for (; at < end; at = find_byte(at + 2, end, '\\'))
		if (at + 1 == end || !memchr(escape_letters, at[1], sizeof escape_letters))
			return false;
	return true;
}

struct span cell_decode(struct span cell, struct arena *arena)
{
	if (!cell_has_escapes(cell))
		return cell;
	char *const start = arena_alloc(arena, cell.len), *to = start;
	for (const char *at = cell.ptr, *const end = span_end(cell);; at += 2) {
		const char *const backslash = find_byte(at, end, '\\');
		to = copy_padded(to, span_between(at, backslash));
		if (backslash == end)
			return span_between(start, to);
		at = backslash;
		*to++ = escaped_bytes[(const char *)memchr(escape_letters, at[1], sizeof escape_letters) -
		                      escape_letters];
	}
}

static bool needs_escapes(struct span text)
{
	const char *const end = span_end(text);
	return find_byte(text.ptr, end, '\n') < end || find_byte(text.ptr, end, '\t') < end ||
	       find_byte(text.ptr, end, '\r') < end || cell_has_escapes(text);
}

struct span cell_encode(struct span text, struct arena *arena)
{
	if (!needs_escapes(text))
		return text;
	char *const start = arena_alloc(arena, 2 * text.len), *to = start;
	for (const char *at = text.ptr, *const end = span_end(text); at < end;) {
		const uint64_t stops = mask16(at, '\\') | mask16_between(at, '\t', '\r') | 1 << 16;
		const size_t plain = MIN(first_bit(stops), (size_t)(end - at));
		memmove(to, at, 16);
		to += plain;
		at += plain;
		if (plain == 16 || at == end)
			continue;
		if (*at == '\\')
			*to++ = '\\';
		to = put_cell_byte(to, *at++);
	}
	return span_between(start, to);
}

#include "base/span.h"

#include "base/platform.h"

#include <stdlib.h>

const char no_bytes[PADDING] = { 0 };

int span_compare(struct span a, struct span b)
{
	const int order = memcmp(a.ptr, b.ptr, MIN(a.len, b.len));
	return order != 0 ? order : COMPARE(a.len, b.len);
}

bool span_equal_folded(struct span a, struct span b)
{
	if (a.len != b.len)
		return false;
	for (size_t i = 0; i < a.len; i++)
		if (lower_case(a.ptr[i]) != lower_case(b.ptr[i]))
			return false;
	return true;
}

size_t span_count(struct span text, char byte)
{
	size_t count = 0;
	for (size_t i = 0; i < text.len; i++)
		count += text.ptr[i] == byte;
	return count;
}

const char *span_find(struct span text, struct span needle)
{
	return platform_find(text.ptr, text.len, needle.ptr, needle.len);
}

bool span_split(struct span *rest, char separator, struct span *piece)
{
	if (!rest->ptr)
		return false;
	const char *const found = memchr(rest->ptr, separator, rest->len);
	*piece = found ? span_between(rest->ptr, found) : *rest;
	*rest = found ? span_after(*rest, piece->len + 1) : (struct span){ NULL, 0 };
	return true;
}

uint64_t span_split_number(struct span *rest, int base, bool *is_sound)
{
	struct span cell = EMPTY_SPAN;
	span_split(rest, '\t', &cell);
	char *end = NULL;
	const uint64_t number = cell.len > 0 && cell.ptr[0] > ' ' ? strtoull(cell.ptr, &end, base) : 0;
	*is_sound &= end == span_end(cell);
	return number;
}

struct span span_cut_last(struct span *text, char separator)
{
	size_t start = text->len;
	while (start > 0 && text->ptr[start - 1] != separator)
		start--;
	const struct span last = span_after(*text, start);
	text->len = start - (start > 0);
	return last;
}

struct span span_first_cells(struct span row, size_t count)
{
	struct span rest = row, cell = { row.ptr, 0 };
	for (size_t i = 0; i < count; i++)
		span_split(&rest, '\t', &cell);
	return span_between(row.ptr, span_end(cell));
}

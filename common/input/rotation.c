#include "input/rotation.h"

#include "base/keymap.h"
#include "base/memory.h"

#include <stdlib.h>

struct member {
	struct source source;
	size_t set, place; /* sets are numbered as they first appear */
	enum { DATED, NUMBERED, CURRENT } kind;
	struct span suffix; /* the date or number */
};

static struct span without_compression(struct span path)
{
	static const char *const extensions[] = { ".gz", ".zst", ".xz", ".bz2" };
	for (size_t i = 0; i < COUNT_OF(extensions); i++) {
		const size_t len = strlen(extensions[i]);
		if (path.len > len && span_ends(path, span_of(extensions[i])))
			return (struct span){ path.ptr, path.len - len };
	}
	return path;
}

static size_t trailing(struct span text, const char *bytes)
{
	size_t count = 0;
	while (count < text.len && strchr(bytes, span_end(text)[-1 - (ptrdiff_t)count]))
		count++;
	return count;
}

/* Returns the name of the set. */
static struct span classify(struct member *member)
{
	enum { NUMBER_DIGITS_MAX = 4, DATE_BYTES_MIN = sizeof "-202606" - 1 };
	const struct span path = without_compression(span_of(member->source.path));
	const size_t digits = trailing(path, "0123456789");
	struct span date = span_after(path, path.len - trailing(path, "0123456789-_"));
	/* The set's own name may end in digits too. */
	if (date.len < path.len && date.ptr[-1] == '.')
		date = span_between(date.ptr - 1, span_end(date));
	while (date.len > 0 && is_digit(date.ptr[0]))
		date = span_after(date, 1);
	member->kind = CURRENT;
	member->suffix = span_after(path, path.len);
	if (digits > 0 && digits <= NUMBER_DIGITS_MAX && date.len == digits + 1 && date.ptr[0] == '.') {
		member->kind = NUMBERED;
		member->suffix = date;
	} else if (digits > 0 && date.len >= DATE_BYTES_MIN) {
		member->kind = DATED;
		member->suffix = date;
	}
	return span_between(path.ptr, member->suffix.ptr);
}

static int by_age(const void *first, const void *second)
{
	const struct member *const a = first, *const b = second;
	if (a->set != b->set)
		return COMPARE(a->set, b->set);
	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	if (a->kind == NUMBERED && a->suffix.len != b->suffix.len)
		return COMPARE(b->suffix.len, a->suffix.len);
	const int order = a->kind == NUMBERED ? span_compare(b->suffix, a->suffix) : span_compare(a->suffix, b->suffix);
	return order != 0 ? order : COMPARE(a->place, b->place);
}

void rotation_sort(struct source *sources, size_t count)
{
	struct member *const members = NEW(struct member, count);
	struct keymap sets = { 0 };
	struct buf padded = { 0 };
	for (size_t i = 0; i < count; i++) {
		members[i] = (struct member){ .source = sources[i], .place = i };
		padded.len = 0;
		buf_add(&padded, classify(&members[i]));
		members[i].set = keymap_add(&sets, buf_span(&padded));
	}
	qsort(members, count, sizeof *members, by_age);
	for (size_t i = 0; i < count; i++)
		sources[i] = members[i].source;
	buf_free(&padded);
	keymap_free(&sets);
	free(members);
}

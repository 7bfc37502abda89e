#include "expr/field.h"

#include "base/lines.h"
#include "value/json.h"
#include "value/key_value.h"

/* A search in JSON. It stops at the member, so that is found even in an object that was cut short. */
struct json_search {
	struct arena *arena;
	struct span value;
	bool is_found;
};

static struct span string_bytes(struct span inside, struct arena *arena)
{
	return find_byte(inside.ptr, span_end(inside), '\\') < span_end(inside) ? json_decode_copy(inside, arena)
	                                                                        : inside;
}

/* json_skip_name, with the name's real bytes. Most names have no escape, and their colon right after them. */
ALWAYS_INLINE const char *read_name(const char *at, struct span *name, struct arena *arena)
{
	const char *const end = *at == '"' ? json_plain_end(at + 1) : at;
	if (LIKELY(end[0] == '"' && end[1] == ':')) {
		*name = span_between(at + 1, end);
		return json_skip_space(end + 2);
	}
	const char *const value = json_skip_name(at, name);
	if (value)
		*name = string_bytes(*name, arena);
	return value;
}

static void read_member(struct json_search *search, const char *at, size_t depth)
{
	const char *const end = json_skip_value(at, depth);
	search->is_found = end && !(*end == '\n' && is_digit(end[-1])); /* a number at the very end may be cut */
	if (!search->is_found || *at == 'n')
		return;
	search->value = *at == '"' ? string_bytes(span_between(at + 1, end - 1), search->arena) : span_between(at, end);
}

/* Returns the end of the object, or NULL if the member is found or the object is broken. */
static const char *search_object(struct json_search *search, const char *at, struct span wanted, size_t depth)
{
	at = json_skip_space(at + 1);
	while (*at != '}') {
		struct span name;
		const char *const value = read_name(at, &name, search->arena);
		if (!value)
			return NULL;
		const bool is_prefix = *name.ptr == *wanted.ptr && span_starts(wanted, name);
		if (is_prefix && name.len == wanted.len) {
			read_member(search, value, depth);
			return NULL;
		}
		if (is_prefix && wanted.ptr[name.len] == '.' && *value == '{' && depth < JSON_DEPTH_MAX)
			at = search_object(search, value, span_after(wanted, name.len + 1), depth + 1);
		else if (*value == '"')
			at = json_skip_string(value);
		else
			at = json_skip_value(value, depth);
		if (!at)
			return NULL;
		at = json_skip_space(at);
		if (*at == ',')
			at = json_skip_space(at + 1);
		else if (*at != '}')
			return NULL;
	}
	return at + 1;
}

/* The grammar reads one line, with its end. A line's last cell is that already. */
static struct span as_one_line(struct span text, struct arena *arena)
{
	const bool has_line_break = find_byte(text.ptr, span_end(text), '\n') < span_end(text);
	if (!has_line_break && *span_end(text) == '\n')
		return text;
	char *const line = arena_alloc(arena, text.len + 1), *const end = copy_padded(line, text);
	*end = '\n';
	for (char *at = line; has_line_break && at < end; at++)
		if (is_line_end(*at))
			*at = ' ';
	return span_between(line, end);
}

/* Tries each object in the text in turn. A broken one ends the search, as those within it would pass their members
 * off as its own. */
static void search_objects(struct json_search *search, struct span text, struct span name)
{
	const struct span line = as_one_line(text, search->arena);
	const char *at = line.ptr, *const end = span_end(line);
	while (at < end) {
		at = *json_skip_space(at + 1) == '"' ? search_object(search, at, name, 1) : at + 1;
		if (!at)
			return;
		at = find_byte(at, end, '{');
	}
}

/* Where the next pair starts in a=1,b=2, or else the end. A value such as cn=x,ou=y is whole. */
static const char *next_pair_within(struct span value)
{
	const char *const end = span_end(value), *at = find_byte(value.ptr, end, '=');
	if (LIKELY(at == end))
		return end;
	while (at > value.ptr && at[-1] != ',' && at[-1] != ';')
		at--;
	return at > value.ptr ? at : end;
}

/* Without the punctuation of the sentence around it, as in: (uid=0), or a=1, b=2. */
static struct span trim_bare_value(struct span value)
{
	static const char opening[] = "([{", closing[] = ")]}";
	value = span_between(value.ptr, next_pair_within(value));
	if (value.len > 0 && (span_end(value)[-1] == ',' || span_end(value)[-1] == ';'))
		value.len--;
	size_t depth = 0;
	const bool may_close = value.len > 0 && !is_letter_or_digit(span_end(value)[-1]);
	for (size_t i = 0; may_close && i < value.len; i++) {
		depth += byte_is_among(value.ptr[i], opening);
		if (byte_is_among(value.ptr[i], closing) && depth-- == 0)
			value.len = i;
	}
	return value;
}

static struct span value_at(const char *at, const char *end, struct arena *arena)
{
	struct pair_value value;
	if (at < end && (*at == '"' || *at == '\'') && pair_read_quoted(at, end, &value))
		return pair_value_decode(value, arena);
	return trim_bare_value(span_between(at, pair_word_end(at, end, ' ')));
}

static bool key_may_follow(char c)
{
	return (unsigned char)c <= ' ' || byte_is_among(c, "([{,;|");
}

static struct span find_pair(struct span text, struct span name, struct arena *arena)
{
	const char *const end = span_end(text);
	bool quotes_close = true;
	for (const char *at = text.ptr; at + name.len < end;) {
		const uint64_t keys = mask16(at, *name.ptr) & mask16(at + name.len, '=');
		const uint64_t stops = keys | mask16(at, '"') | mask16(at, '\'');
		const char *const stop = at + first_bit(stops | 1 << 15);
		at = stop + 1;
		if (!stops || stop + name.len >= end)
			continue;
		const bool opens_quote = *stop == '"' || (*stop == '\'' && stop > text.ptr && stop[-1] == '=');
		if (opens_quote && quotes_close) {
			const char *const after = pair_read_quoted(stop, end, &(struct pair_value){ 0 });
			quotes_close = after != NULL;
			at = after ? after : at;
		} else if (stop[name.len] == '=' && memcmp(stop, name.ptr, name.len) == 0 &&
		           (stop == text.ptr || key_may_follow(stop[-1]))) {
			return value_at(stop + name.len + 1, end, arena);
		}
	}
	return EMPTY_SPAN;
}

struct span field_find(struct span message, struct span name, struct arena *arena)
{
	if (name.len == 0)
		return EMPTY_SPAN;
	const char *const end = span_end(message), *const brace = find_byte(message.ptr, end, '{');
	if (brace < end) {
		struct json_search search = { arena, EMPTY_SPAN, false };
		search_objects(&search, span_between(brace, end), name);
		if (search.is_found)
			return search.value;
	}
	return find_pair(message, name, arena);
}

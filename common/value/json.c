#include "value/json.h"

#include "base/lines.h"

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10, REPLACEMENT = 0xfffd };

/* For the letter after a backslash, the byte that it stands for. */
static const char unescaped[256] = {
	['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'
};

/* The value of the \uXXXX at `at`, or -1. */
static int32_t code_unit(const char *at)
{
	if (at[0] != '\\' || at[1] != 'u')
		return -1;
	int32_t unit = 0;
	for (size_t i = 2; i < 6; i++) {
		const char c = lower_case(at[i]);
		if (!is_digit(c) && (c < 'a' || c > 'f'))
			return -1;
		unit = unit * 16 + (is_digit(c) ? c - '0' : c - 'a' + 10);
	}
	return unit;
}

const char *json_skip_string_rest(const char *at)
{
	while (*at == '\\') {
		if (unescaped[(unsigned char)at[1]])
			at += 2;
		else if (code_unit(at) >= 0)
			at += 6;
		else
			return NULL;
		at = json_plain_end(at);
	}
	return *at == '"' ? at + 1 : NULL;
}

const char *json_skip_name(const char *at, struct span *name)
{
	const char *const end = *at == '"' ? json_skip_string(at) : NULL;
	if (!end)
		return NULL;
	*name = span_between(at + 1, end - 1);
	at = json_skip_space(end);
	return *at == ':' ? json_skip_space(at + 1) : NULL;
}

static const struct line_fault cut_short = { "ends within its JSON object",
	                                     "jq -c . puts pretty-printed JSON on one line for each object" };
static const struct line_fault too_deep = { "goes past the limit of 64 levels for JSON", NULL };
static const struct line_fault bad_name = { "is not valid JSON: a \"name\" and a colon are missing or broken", NULL };
static const struct line_fault bad_string = {
	"is not valid JSON: a string is not closed, or has a control character or an unknown escape", NULL
};
static const struct line_fault bad_value = { "is not valid JSON: a value is missing or broken", NULL };
static const struct line_fault no_comma = { "is not valid JSON: a comma or a closing bracket is missing", NULL };
static const struct line_fault text_after = { "has more text after its JSON object", NULL };
static const struct line_fault not_object = { "is not a JSON object", NULL };
static const struct line_fault is_array = { "is a JSON array, not an object",
	                                    "jq -c '.[]' puts each of its items on a line" };

static const char *refuse(const char *at, const struct line_fault *found, const struct line_fault **fault)
{
	*fault = is_line_end(*at) ? &cut_short : found;
	return NULL;
}

static const char *skip_nested(const char *at, size_t depth, const struct line_fault **fault);

ALWAYS_INLINE const char *skip_value(const char *at, size_t depth, const struct line_fault **fault)
{
	if (*at == '{' || *at == '[')
		return skip_nested(at, depth + 1, fault);
	const char *const end = *at == '"' ? json_skip_string(at) : json_skip_bare(at);
	return end ? end : refuse(at, *at == '"' ? &bad_string : &bad_value, fault);
}

static const char *skip_nested(const char *at, size_t depth, const struct line_fault **fault)
{
	if (depth > JSON_DEPTH_MAX)
		return refuse(at, &too_deep, fault);
	const char closing = *at == '{' ? '}' : ']';
	at = json_skip_space(at + 1);
	if (*at == closing)
		return at + 1;
	for (;; at = json_skip_space(at + 1)) {
		struct span name;
		const char *const value = closing == '}' ? json_skip_name(at, &name) : at;
		if (!value)
			return refuse(at, &bad_name, fault);
		if (!(at = skip_value(value, depth, fault)))
			return NULL;
		at = json_skip_space(at);
		if (*at != ',')
			return *at == closing ? at + 1 : refuse(at, &no_comma, fault);
	}
}

const char *json_skip_value(const char *at, size_t depth)
{
	const struct line_fault *fault;
	return skip_value(at, depth, &fault);
}

const struct line_fault *json_check_line(struct span line)
{
	const struct line_fault *fault = NULL;
	const char *const start = json_skip_space(line.ptr), *const end = skip_value(start, 0, &fault);
	if (*start != '{')
		return *start == '[' && (end || fault == &cut_short) ? &is_array : &not_object;
	return end && json_skip_space(end) != span_end(line) ? &text_after : fault;
}

static char *write_utf8(char *to, int32_t code)
{
	static const unsigned char first_bits[] = { 0, 0xc0, 0xe0, 0xf0 };
	int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	*to++ = (char)(first_bits[following] | code >> 6 * following);
	while (following-- > 0)
		*to++ = (char)(0x80 | (code >> 6 * following & 0x3f));
	return to;
}

static bool is_surrogate(int32_t unit, int32_t kind)
{
	return unit >= kind && unit < kind + (1 << SURROGATE_BITS);
}

/* The character of the valid escape at *at, which it moves past. */
static int32_t consume_escape(const char **at)
{
	const int32_t unit = code_unit(*at);
	*at += unit < 0 ? 2 : 6;
	if (unit < 0)
		return unescaped[(unsigned char)(*at)[-1]];
	if (!is_surrogate(unit, HIGH_SURROGATE))
		return is_surrogate(unit, LOW_SURROGATE) ? REPLACEMENT : unit;
	const int32_t low = code_unit(*at);
	if (!is_surrogate(low, LOW_SURROGATE))
		return REPLACEMENT;
	*at += 6;
	return 0x10000 + ((unit - HIGH_SURROGATE) << SURROGATE_BITS) + (low - LOW_SURROGATE);
}

char *json_decode(char *to, struct span inside)
{
	const char *const end = span_end(inside);
	for (const char *at = inside.ptr;;) {
		const char *const escape = find_byte(at, end, '\\');
		to = copy_padded(to, span_between(at, escape));
		at = escape;
		if (at == end)
			return to;
		if (at + 1 < end && (unescaped[(unsigned char)at[1]] || code_unit(at) >= 0))
			to = write_utf8(to, consume_escape(&at));
		else
			*to++ = *at++;
	}
}

struct span json_decode_copy(struct span inside, struct arena *arena)
{
	char *const start = arena_alloc(arena, inside.len);
	return span_between(start, json_decode(start, inside));
}

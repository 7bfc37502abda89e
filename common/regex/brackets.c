#include "regex/brackets.h"

/* The classes of the C locale, each as pairs of a first and a last byte. */
static const struct byte_class {
	const char *name;
	char letter;
	const char ranges[9];
} classes[] = {
	{ "alnum", 0, "09AZaz" },   { "alpha", 0, "AZaz" },
	{ "blank", 0, "\t\t  " },   { "cntrl", 0, "\0\37\177\177" },
	{ "digit", 'd', "09" },     { "graph", 0, "!~" },
	{ "lower", 0, "az" },       { "print", 0, " ~" },
	{ "punct", 0, "!/:@[`{~" }, { "space", 's', "\t\r  " },
	{ "upper", 0, "AZ" },       { "word", 'w', "09AZ__az" },
	{ "xdigit", 0, "09AFaf" },
};

static void add_range(struct byte_set *set, unsigned char first, unsigned char last)
{
	for (unsigned byte = first; byte <= last; byte++)
		byte_set_add(set, byte);
}

static void add_class(struct byte_set *set, const struct byte_class *class)
{
	for (const char *range = class->ranges; range[1] != '\0'; range += 2)
		add_range(set, (unsigned char)range[0], (unsigned char)range[1]);
}

static void invert(struct byte_set *set)
{
	for (size_t i = 0; i < COUNT_OF(set->bits); i++)
		set->bits[i] = ~set->bits[i];
}

void byte_set_add_other_case(struct byte_set *set)
{
	for (unsigned lower = 'a', upper = 'A'; lower <= 'z'; lower++, upper++) {
		if (byte_set_has(set, lower) || byte_set_has(set, upper)) {
			byte_set_add(set, lower);
			byte_set_add(set, upper);
		}
	}
}

/* The byte of \t, \n, \r or \\, or else 0. */
static unsigned char escaped_byte(char letter)
{
	static const unsigned char bytes[256] = { ['t'] = '\t', ['n'] = '\n', ['r'] = '\r', ['\\'] = '\\' };
	return bytes[(unsigned char)letter];
}

bool escape_add_bytes(char letter, struct byte_set *set)
{
	if (escaped_byte(letter)) {
		byte_set_add(set, escaped_byte(letter));
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		if (!is_letter(letter) || classes[i].letter != lower_case(letter))
			continue;
		struct byte_set members = { 0 };
		add_class(&members, &classes[i]);
		if (letter != classes[i].letter)
			invert(&members);
		byte_set_join(set, &members);
		return true;
	}
	return false;
}

enum { NOT_ONE_BYTE = -1 };

/* [:name:], [.c.] or [=c=]. */
static const char *parse_named(struct span *rest, struct byte_set *set, int *byte)
{
	const char closing[] = { rest->ptr[1], ']' };
	const char *const end = span_find(span_after(*rest, 2), (struct span){ closing, sizeof closing });
	if (!end)
		return "a [: or [. or [= is never closed";
	const struct span name = span_between(rest->ptr + 2, end);
	*rest = span_between(end + sizeof closing, span_end(*rest));
	if (closing[0] != ':') {
		*byte = (unsigned char)name.ptr[0];
		return name.len == 1 ? NULL : "[. .] and [= =] take one byte";
	}
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		if (span_equal(name, span_of(classes[i].name))) {
			add_class(set, &classes[i]);
			return NULL;
		}
	}
	return "unknown class (there are alnum, alpha, blank, cntrl, digit, graph, lower, print, punct, space, upper, "
	       "word and xdigit)";
}

/* Gives one byte in *byte, since it may start a range, or adds a class to the set. */
static const char *parse_member(struct span *rest, struct byte_set *set, int *byte)
{
	const char first = rest->ptr[0], second = (char)(rest->len > 1 ? rest->ptr[1] : '\0');
	*byte = NOT_ONE_BYTE;
	if (first == '[' && (second == ':' || second == '.' || second == '='))
		return parse_named(rest, set, byte);
	if (first == '\\' && escaped_byte(second)) {
		*byte = escaped_byte(second);
		*rest = span_after(*rest, 2);
	} else if (first == '\\' && escape_add_bytes(second, set)) {
		*rest = span_after(*rest, 2);
	} else {
		*byte = (unsigned char)first;
		*rest = span_after(*rest, 1);
	}
	return NULL;
}

static const char *parse_range(struct span *rest, struct byte_set *set)
{
	int first, last;
	const char *problem = parse_member(rest, set, &first);
	if (problem || first == NOT_ONE_BYTE)
		return problem;
	last = first;
	if (rest->len > 1 && rest->ptr[0] == '-' && rest->ptr[1] != ']') {
		*rest = span_after(*rest, 1);
		problem = parse_member(rest, set, &last);
	}
	if (!problem && last < first)
		problem = "a range in brackets must go from a lower byte to a higher one (put a plain - last)";
	if (!problem)
		add_range(set, (unsigned char)first, (unsigned char)last);
	return problem;
}

const char *brackets_parse(struct span *rest, bool ignores_case, struct byte_set *set)
{
	const bool is_negated = span_starts(*rest, SPAN("^"));
	*rest = span_after(*rest, is_negated);
	do {
		const char *const problem =
		        rest->len > 0 ? parse_range(rest, set) : "a [ is never closed (\\[ is a plain one)";
		if (problem)
			return problem;
	} while (!span_starts(*rest, SPAN("]")));
	*rest = span_after(*rest, 1);
	if (ignores_case)
		byte_set_add_other_case(set);
	if (is_negated)
		invert(set);
	return NULL;
}

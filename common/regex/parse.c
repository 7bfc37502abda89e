/* From the text of a regex to its tree, with a function for each rule of the grammar. */
#include "base/fail.h"
#include "base/memory.h"
#include "regex/brackets.h"

#include <stdlib.h>

/* The work for a byte of text can grow with the nodes, and the stack grows with the nesting. */
enum { COPIED_NODES_MAX = 10000, NESTING_MAX = 100, HEIGHT_MAX = 4 * NESTING_MAX + 4 };

struct regex_parser {
	struct span source, rest;
	struct arena *arena;
	bool ignores_case;
	size_t group_count, nesting, copied_nodes;
};

typedef LIST(struct node *) node_list;

static _Noreturn void refuse(const struct regex_parser *parser, const char *problem)
{
	fail(EXIT_USAGE, "regex \"%s\": %s", show(parser->source).text, problem);
}

static bool next_is_one_of(const struct regex_parser *parser, const char *bytes)
{
	return parser->rest.len > 0 && byte_is_among(parser->rest.ptr[0], bytes);
}

static bool accept(struct regex_parser *parser, const char *token)
{
	const bool found = span_starts(parser->rest, span_of(token));
	if (found)
		parser->rest = span_after(parser->rest, strlen(token));
	return found;
}

static char next_byte(struct regex_parser *parser)
{
	parser->rest = span_after(parser->rest, 1);
	return parser->rest.ptr[-1];
}

static size_t add_lengths(size_t a, size_t b)
{
	return a == UNBOUNDED || b == UNBOUNDED ? UNBOUNDED : a + b;
}

/* Its lengths are those of the parts in sequence. */
static struct node *new_node(struct regex_parser *parser, enum node_kind kind, struct node *const *parts, size_t count)
{
	struct node *const node = arena_alloc(parser->arena, sizeof *node);
	*node = (struct node){ .kind = kind, .part_count = count, .size = 1 };
	node->parts = arena_alloc(parser->arena, count * sizeof *parts);
	for (size_t i = 0; i < count; i++) {
		const struct node *const part = node->parts[i] = parts[i];
		byte_set_join(&node->bytes, &part->bytes);
		node->shortest += part->shortest;
		node->longest = add_lengths(node->longest, part->longest);
		node->size += part->size;
		node->height = MAX(node->height, part->height + 1);
		node->group_count += part->group_count;
	}
	node->first_group = parser->group_count + 1 - node->group_count;
	if (node->height > HEIGHT_MAX)
		refuse(parser, "nested past the limit of 100");
	return node;
}

/* Frees the list. */
static struct node *join_parts(struct regex_parser *parser, enum node_kind kind, node_list parts)
{
	struct node *const node = parts.count == 1 ? parts.at[0] : new_node(parser, kind, parts.at, parts.count);
	free(parts.at);
	return node;
}

static struct node *new_byte(struct regex_parser *parser, struct byte_set set)
{
	struct node *const node = new_node(parser, NODE_BYTE, NULL, 0);
	node->bytes = set;
	node->shortest = node->longest = 1;
	return node;
}

static struct node *new_literal(struct regex_parser *parser, char byte)
{
	struct byte_set set = { 0 };
	byte_set_add(&set, (unsigned char)byte);
	if (parser->ignores_case)
		byte_set_add_other_case(&set);
	return new_byte(parser, set);
}

static struct node *new_assertion(struct regex_parser *parser, unsigned assertion)
{
	struct node *const node = new_node(parser, NODE_ASSERTION, NULL, 0);
	node->assertion = assertion;
	return node;
}

static struct node *parse_escape(struct regex_parser *parser)
{
	if (accept(parser, "b"))
		return new_assertion(parser, AT_WORD_START | AT_WORD_END);
	if (accept(parser, "<"))
		return new_assertion(parser, AT_WORD_START);
	if (accept(parser, ">"))
		return new_assertion(parser, AT_WORD_END);
	if (parser->rest.len == 0)
		refuse(parser, "\"\\\" has no meaning at the end (\\\\ is a plain one)");
	const char letter = next_byte(parser);
	struct byte_set set = { 0 };
	if (escape_add_bytes(letter, &set))
		return new_byte(parser, set);
	if (is_letter_or_digit(letter))
		fail(EXIT_USAGE, "regex \"%s\": \"\\%c\" has no meaning here (%s)", show(parser->source).text, letter,
		     is_digit(letter) ? "there are no back-references" : "\\d, \\s, \\w, \\b, \\t, \\n and \\r have");
	return new_literal(parser, letter);
}

static struct node *parse_choice(struct regex_parser *parser);

static struct node *parse_group(struct regex_parser *parser)
{
	const bool captures = !accept(parser, "?:");
	if (captures && accept(parser, "?"))
		refuse(parser, "(? may only start (?:...), or (?i) at the very beginning; there is no lookaround, and "
		               "groups have no names");
	if (++parser->nesting > NESTING_MAX)
		refuse(parser, "nested past the limit of 100");
	parser->group_count += captures;
	struct node *const inner = parse_choice(parser);
	if (!accept(parser, ")"))
		refuse(parser, "a ( is never closed (\\( is a plain one)");
	parser->nesting--;
	if (!captures)
		return inner;
	struct node *const group = new_node(parser, NODE_GROUP, &inner, 1);
	group->first_group--;
	group->group_count++;
	return group;
}

static struct node *parse_atom(struct regex_parser *parser)
{
	struct byte_set set = { 0 };
	const char byte = next_byte(parser);
	switch (byte) {
	case '(':
		return parse_group(parser);
	case '\\':
		return parse_escape(parser);
	case '^':
		return new_assertion(parser, AT_START);
	case '$':
		return new_assertion(parser, AT_END);
	case '.':
		memset(&set, 0xff, sizeof set);
		return new_byte(parser, set);
	case '[': {
		const char *const problem = brackets_parse(&parser->rest, parser->ignores_case, &set);
		if (problem)
			refuse(parser, problem);
		return new_byte(parser, set);
	}
	case '*':
	case '+':
	case '?':
	case '{':
		fail(EXIT_USAGE,
		     "regex \"%s\": %c has nothing before it to repeat (\\%c is a plain one, and .* is any text)",
		     show(parser->source).text, byte, byte);
	default:
		return new_literal(parser, byte);
	}
}

/* A count too large to use stops growing, and is refused with the repeat. */
static size_t parse_count(struct regex_parser *parser, size_t if_absent)
{
	const char *const start = parser->rest.ptr;
	size_t count = 0;
	while (next_is_one_of(parser, "0123456789")) {
		count = count * 10 + (size_t)(next_byte(parser) - '0');
		count = MIN(count, 2 * (size_t)COPIED_NODES_MAX);
	}
	return parser->rest.ptr > start ? count : if_absent;
}

static void parse_quantifier(struct regex_parser *parser, struct node *repeat)
{
	const char mark = next_byte(parser);
	repeat->least = mark == '+';
	repeat->most = mark == '?' ? 1 : UNBOUNDED;
	if (mark == '{') {
		const bool has_count = next_is_one_of(parser, "0123456789,");
		repeat->least = parse_count(parser, 0);
		repeat->most = accept(parser, ",") ? parse_count(parser, UNBOUNDED) : repeat->least;
		if (!has_count || !accept(parser, "}") || repeat->most < repeat->least)
			refuse(parser, "a { must start a count such as {2}, {2,} or {2,5} (\\{ is a plain one)");
	}
	if (accept(parser, "?"))
		refuse(parser,
		       "lazy repeats such as *? are not supported, since the longest match wins (to stop at the "
		       "first comma, write [^,]*)");
}

static struct node *parse_repeat(struct regex_parser *parser, struct node *part)
{
	struct node *const repeat = new_node(parser, NODE_REPEAT, &part, 1);
	parse_quantifier(parser, repeat);
	const size_t copied = (MAX(repeat_copies(repeat), 1) - 1) * part->size;
	repeat->size += copied;
	parser->copied_nodes += copied;
	if (parser->copied_nodes > COPIED_NODES_MAX)
		refuse(parser, "too large: its counted repeats go past the limit of 10,000 items");
	repeat->shortest *= repeat->least;
	if (repeat->most == UNBOUNDED)
		repeat->longest = UNBOUNDED;
	else if (part->longest != UNBOUNDED)
		repeat->longest *= repeat->most;
	return repeat;
}

/* As POSIX has it, a ) that closes nothing is a plain byte. */
static struct node *parse_sequence(struct regex_parser *parser)
{
	node_list parts = { 0 };
	while (parser->rest.len > 0 && !next_is_one_of(parser, parser->nesting > 0 ? "|)" : "|")) {
		const bool is_anchor = next_is_one_of(parser, "^$");
		struct node *part = parse_atom(parser);
		while (!is_anchor && next_is_one_of(parser, "*+?{"))
			part = parse_repeat(parser, part);
		LIST_ADD(parts, part);
	}
	return join_parts(parser, NODE_SEQUENCE, parts);
}

static struct node *parse_choice(struct regex_parser *parser)
{
	node_list parts = { 0 };
	size_t shortest = UNBOUNDED, longest = 0;
	do {
		struct node *const part = parse_sequence(parser);
		shortest = MIN(shortest, part->shortest);
		longest = MAX(longest, part->longest);
		LIST_ADD(parts, part);
	} while (accept(parser, "|"));
	struct node *const choice = join_parts(parser, NODE_CHOICE, parts);
	choice->shortest = shortest;
	choice->longest = longest;
	return choice;
}

struct node *tree_parse(struct span source, struct arena *arena)
{
	struct regex_parser parser = { .source = source, .rest = source, .arena = arena };
	parser.ignores_case = accept(&parser, "(?i)");
	return parse_choice(&parser);
}

#include "expr/syntax.h"

#include "expr/tokens.h"

#include <stdlib.h>
#include <strings.h>

/* A long chain such as a || b || c is not nested as people see it, but evaluating it takes stack all the same. */
enum { NESTING_MAX = 64, HEIGHT_MAX = 2000 };

static struct syntax *new_syntax(const struct syntax_cursor *cursor, enum syntax_kind kind, const char *start,
                                 struct span text, const struct syntax *const *arguments, size_t count)
{
	struct arena *const arena = cursor->source->arena;
	struct syntax *const node = arena_alloc(arena, sizeof *node);
	*node = (struct syntax){ .kind = kind,
		                 .text = arena_copy(arena, text),
		                 .source = span_trim(span_between(start, cursor->at)),
		                 .argument_count = count,
		                 .arguments = arena_alloc(arena, count * sizeof(const struct syntax *)) };
	for (size_t i = 0; i < count; i++) {
		node->arguments[i] = arguments[i];
		node->height = MAX(node->height, arguments[i]->height + 1);
	}
	if (node->height > HEIGHT_MAX)
		fail_at_token(cursor, "past the limit of 2,000 operators in a row");
	return node;
}

/* A column's exact name that runs up to one of the bytes `stops`, or to the end. The longest wins. */
static const struct syntax *exact_name(struct syntax_cursor *cursor, const char *stops)
{
	enum { STOPS_TRIED = 8 };
	const struct syntax_source *const source = cursor->source;
	const char *const start = cursor->at, *end = start, *found = NULL;
	for (int i = 0; source->is_name && i < STOPS_TRIED; i++) {
		end += strcspn(end, stops);
		if (source->is_name(source->context, span_trim(span_between(start, end))))
			found = end;
		if (*end == '\0')
			break;
		end++;
	}
	if (!found)
		return NULL;
	cursor->at = found;
	struct syntax *const name =
	        new_syntax(cursor, SYNTAX_NAME, start, span_trim(span_between(start, found)), NULL, 0);
	name->quoted = true;
	return name;
}

static const struct syntax *expression(struct syntax_cursor *cursor);

static const struct syntax *call(struct syntax_cursor *cursor, struct span name)
{
	LIST(const struct syntax *) arguments = { 0 };
	const char *const opening = cursor->at;
	if (!(token_accept(cursor, "*") && token_accept(cursor, ")"))) {
		cursor->at = opening;
		while (!token_accept(cursor, ")")) {
			const char *const start = cursor->at;
			const struct syntax *argument =
			        token_number_length(start) == 0 ? exact_name(cursor, ",)") : NULL;
			argument = argument ? argument : expression(cursor);
			LIST_ADD(arguments, argument);
			if (!token_accept(cursor, ",") && *cursor->at != ')')
				fail_at_token(cursor, "expected , or )");
		}
	}
	const struct syntax *const node =
	        new_syntax(cursor, SYNTAX_CALL, name.ptr, name, arguments.at, arguments.count);
	free(arguments.at);
	return node;
}

/* A column may be named "not", but no operand follows a column. */
static void refuse_not(struct syntax_cursor *cursor, const char *start)
{
	const char next = cursor->at[strspn(cursor->at, " ")];
	if (next != '(' && next != '`' && !is_name_byte(next))
		return;
	cursor->at = start;
	fail_at_token(cursor, "expected !(...) for NOT");
}

/* The first two are how awk writes a regex and a field. */
static _Noreturn void refuse_operand(const struct syntax_cursor *cursor)
{
	if (*cursor->at == '/')
		fail_at_token(cursor, "expected quotes around a path or a regex, as in message ~ \"timeout\",");
	if (*cursor->at == '$')
		fail_at_token(cursor, "expected a column's name with no $ (tscalc '' FILE shows the columns)");
	fail_at_token(cursor, "expected a column, a number or quoted text");
}

static const struct syntax *primary(struct syntax_cursor *cursor)
{
	const char *const start = cursor->at;
	if (token_accept(cursor, "(")) {
		struct syntax *const inner = (struct syntax *)expression(cursor);
		if (!token_accept(cursor, ")"))
			fail_at_token(cursor, "expected )");
		inner->source = span_between(start, cursor->at);
		return inner;
	}
	if (*start == '"' || *start == '\'' || *start == '`') {
		const struct span text = token_unquote(cursor);
		struct syntax *const node =
		        new_syntax(cursor, *start == '`' ? SYNTAX_NAME : SYNTAX_TEXT, start, text, NULL, 0);
		node->quoted = true;
		return node;
	}
	cursor->at += token_number_length(start);
	if (cursor->at > start)
		return new_syntax(cursor, SYNTAX_NUMBER, start, span_between(start, cursor->at), NULL, 0);
	while (is_name_byte(*cursor->at))
		cursor->at++;
	const struct span name = span_between(start, cursor->at);
	if (name.len == 0)
		refuse_operand(cursor);
	if (span_equal_folded(name, SPAN("not")))
		refuse_not(cursor, start);
	return token_accept(cursor, "(") ? call(cursor, name) : new_syntax(cursor, SYNTAX_NAME, start, name, NULL, 0);
}

static const struct syntax *unary(struct syntax_cursor *cursor)
{
	if (cursor->nesting++ > NESTING_MAX)
		fail_at_token(cursor, "nested past the limit of 64");
	token_skip_spaces(cursor);
	const char *const start = cursor->at;
	const struct syntax *node;
	if (token_accept(cursor, "-") || token_accept(cursor, "!")) {
		const struct syntax *const operand = unary(cursor);
		node = new_syntax(cursor, *start == '-' ? SYNTAX_NEGATE : SYNTAX_NOT, start, EMPTY_SPAN, &operand, 1);
	} else {
		node = primary(cursor);
	}
	cursor->nesting--;
	return node;
}

/* A token comes before any that is its beginning. */
static const struct operator_spelling {
	const char *token;
	enum syntax_kind kind;
	int precedence;
} operators[] = {
	{ "||", SYNTAX_OR, 1 },
	{ "&&", SYNTAX_AND, 2 },
	{ "==", SYNTAX_EQUAL, 3 },
	{ "!=", SYNTAX_UNEQUAL, 3 },
	{ "!~", SYNTAX_MATCHES_NOT, 3 },
	{ "~", SYNTAX_MATCHES, 3 },
	{ "<=", SYNTAX_LESS_OR_EQUAL, 4 },
	{ ">=", SYNTAX_GREATER_OR_EQUAL, 4 },
	{ "<", SYNTAX_LESS, 4 },
	{ ">", SYNTAX_GREATER, 4 },
	{ "+", SYNTAX_ADD, 5 },
	{ "-", SYNTAX_SUBTRACT, 5 },
	{ "*", SYNTAX_MULTIPLY, 6 },
	{ "/", SYNTAX_DIVIDE, 6 },
};

/* Operators of other languages. A token comes before any that is its beginning. */
static const struct slip {
	const char *token, *advice; /* no advice for one of ours */
} slips[] = {
	{ "===", "expected == for a comparison" },
	{ "!==", "expected != for unequal" },
	{ "==", NULL },
	{ "&&", NULL },
	{ "||", NULL },
	{ "=~", "expected ~ to match a regex" },
	{ "~=", "expected ~ to match a regex, or != for unequal" },
	{ "=>", "expected >= for at least" },
	{ "=<", "expected <= for at most" },
	{ "=", "expected == for a comparison" },
	{ "<>", "expected != for unequal" },
	{ "&", "expected && for and" },
	{ "|", "expected || for or" },
	{ "and", "expected && for AND" },
	{ "or", "expected || for OR" },
	{ "like", "expected ~ and a regex for LIKE (where .* stands for %)" },
	{ "ilike", "expected ~ and a regex that starts with (?i) for ILIKE" },
	{ "not", "expected != or !~ for NOT" },
	{ "in", "expected x == a || x == b, or x ~ \"^(a|b)$\", for IN" },
	{ "is", "expected == \"\" for IS NULL, or != \"\" for IS NOT NULL" },
	{ "between", "expected x >= a && x <= b for BETWEEN" },
};

static void refuse_slip(struct syntax_cursor *cursor)
{
	token_skip_spaces(cursor);
	for (const struct slip *slip = slips; slip < slips + COUNT_OF(slips); slip++) {
		const size_t len = strlen(slip->token);
		if (strncasecmp(cursor->at, slip->token, len) != 0 ||
		    (is_letter(*slip->token) && is_name_byte(cursor->at[len])))
			continue;
		if (slip->advice)
			fail_at_token(cursor, slip->advice);
		return;
	}
}

static const struct operator_spelling *accept_operator(struct syntax_cursor *cursor, int least_precedence)
{
	refuse_slip(cursor);
	for (size_t i = 0; i < COUNT_OF(operators); i++)
		if (operators[i].precedence >= least_precedence && token_accept(cursor, operators[i].token))
			return &operators[i];
	return NULL;
}

static bool is_ordering(enum syntax_kind kind)
{
	return kind >= SYNTAX_LESS && kind <= SYNTAX_GREATER_OR_EQUAL;
}

/* 0 and 1 serve as false and true. */
static bool is_number_but_no_truth(const struct syntax *node)
{
	return node->kind == SYNTAX_NUMBER && !span_equal(node->text, SPAN("0")) && !span_equal(node->text, SPAN("1"));
}

static const struct syntax *binary(struct syntax_cursor *cursor, int least_precedence)
{
	const struct syntax *left = unary(cursor);
	bool follows_ordering = false;
	for (;;) {
		const struct operator_spelling *const found = accept_operator(cursor, least_precedence);
		if (!found)
			return left;
		/* C reads 400 <= x < 500 and x == 500 || 502, and finds both true for every x. */
		if (follows_ordering && is_ordering(found->kind))
			fail_at_token(cursor, "expected && between two comparisons, as in 400 <= x && x < 500,");
		const struct syntax *const both[] = { left, binary(cursor, found->precedence + 1) };
		const bool is_logic = found->kind == SYNTAX_AND || found->kind == SYNTAX_OR;
		if (is_logic && (is_number_but_no_truth(both[0]) || is_number_but_no_truth(both[1])))
			fail_at_token(cursor, "expected a whole comparison on each side, as in x == 500 || x == 502,");
		left = new_syntax(cursor, found->kind, left->source.ptr, EMPTY_SPAN, both, 2);
		follows_ordering = is_ordering(found->kind);
	}
}

static const struct syntax *expression(struct syntax_cursor *cursor)
{
	return binary(cursor, 1);
}

static void expect_end(struct syntax_cursor *cursor, const char *problem)
{
	token_skip_spaces(cursor);
	if (*cursor->at != '\0')
		fail_at_token(cursor, problem);
}

const struct syntax *syntax_parse(const struct syntax_source *source)
{
	struct syntax_cursor cursor = { source, source->text, 0 };
	const struct syntax *const tree = expression(&cursor);
	expect_end(&cursor, "expected an operator");
	return tree;
}

/* Takes NAME= if the item starts with it. A name may hold any byte that no expression starts with before an =. */
static struct span item_name(struct syntax_cursor *cursor)
{
	const char *const start = cursor->at;
	struct span name = { start, strcspn(start, "=,()\"'`<>!~&|") };
	if (*start == '`')
		name = token_unquote(cursor);
	else
		cursor->at += name.len;
	if (span_trim(name).len == 0 || !token_accept(cursor, "=") || *cursor->at == '=') {
		cursor->at = start;
		return (struct span){ 0 };
	}
	for (size_t i = 0; i < name.len; i++)
		if ((unsigned char)name.ptr[i] < ' ')
			fail_at_token(cursor, "a name with a control character");
	return arena_copy(cursor->source->arena, span_trim(name));
}

bool syntax_is_comparison(const struct syntax *syntax)
{
	return syntax->kind >= SYNTAX_LESS && syntax->kind <= SYNTAX_MATCHES_NOT;
}

bool syntax_is_condition(const struct syntax *syntax)
{
	return syntax_is_comparison(syntax) || syntax->kind == SYNTAX_NOT || syntax->kind == SYNTAX_AND ||
	       syntax->kind == SYNTAX_OR;
}

const struct syntax *syntax_of_name(struct span name, struct arena *arena)
{
	struct syntax *const node = arena_alloc(arena, sizeof *node);
	name = arena_copy(arena, name);
	*node = (struct syntax){ .kind = SYNTAX_NAME, .text = name, .source = name, .quoted = true };
	return node;
}

syntax_list syntax_parse_list(const struct syntax_source *source)
{
	struct syntax_cursor cursor = { source, source->text, 0 };
	syntax_list list = { 0 };
	do {
		token_skip_spaces(&cursor);
		if (*cursor.at == '\0')
			break;
		struct syntax_item item = { .syntax = source->items_may_be_names ? exact_name(&cursor, ",") : NULL };
		if (!item.syntax)
			item.name = item_name(&cursor);
		if (!item.syntax && source->items_may_be_names)
			item.syntax = token_number_length(cursor.at) == 0 ? exact_name(&cursor, ",") : NULL;
		if (!item.syntax)
			item.syntax = expression(&cursor);
		LIST_ADD(list, item);
	} while (token_accept(&cursor, ","));
	expect_end(&cursor, "expected an operator or a comma");
	return list;
}

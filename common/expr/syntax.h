/* Parses expressions, and lists of them. A syntax error is a usage error, and its message shows the place. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"

enum syntax_kind {
	SYNTAX_NAME,
	SYNTAX_NUMBER,
	SYNTAX_TEXT,
	SYNTAX_CALL, /* count(*) has no arguments */
	SYNTAX_NEGATE,
	SYNTAX_NOT,
	SYNTAX_MULTIPLY,
	SYNTAX_DIVIDE,
	SYNTAX_ADD,
	SYNTAX_SUBTRACT,
	SYNTAX_LESS,
	SYNTAX_LESS_OR_EQUAL,
	SYNTAX_GREATER,
	SYNTAX_GREATER_OR_EQUAL,
	SYNTAX_EQUAL,
	SYNTAX_UNEQUAL,
	SYNTAX_MATCHES,
	SYNTAX_MATCHES_NOT,
	SYNTAX_AND,
	SYNTAX_OR,
};

struct syntax {
	enum syntax_kind kind;
	struct span text;   /* padded: the name, the function's name, or the literal without its quotes */
	struct span source; /* all of it, as it was typed */
	bool quoted;        /* or taken whole as a column, so that it is no function or keyword */
	size_t argument_count, height;
	const struct syntax **arguments;
};

struct syntax_source {
	const char *option; /* for messages: "--where" */
	const char *text;
	struct arena *arena; /* where the result lives */
	/* Whether text, however odd, is a column's name. Such a name needs no backquotes as an argument, and with
	 * `items_may_be_names` as a whole item. */
	bool (*is_name)(const void *context, struct span text);
	const void *context;
	bool items_may_be_names;
};

const struct syntax *syntax_parse(const struct syntax_source *source);

bool syntax_is_comparison(const struct syntax *syntax); /* a match too */
bool syntax_is_condition(const struct syntax *syntax);  /* its value is 1, 0 or NULL */

const struct syntax *syntax_of_name(struct span name, struct arena *arena); /* a column, whatever its name */

/* EXPR or NAME=EXPR. */
struct syntax_item {
	struct span name; /* no pointer if it has none */
	const struct syntax *syntax;
};

typedef LIST(struct syntax_item) syntax_list; /* the caller frees `at` */
syntax_list syntax_parse_list(const struct syntax_source *source);

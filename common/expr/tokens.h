/* Reads the tokens of an expression for its parser. */
#pragma once

#include "expr/syntax.h"

struct syntax_cursor {
	const struct syntax_source *source;
	const char *at;
	int nesting;
};

/* A usage error that shows where the cursor is. */
_Noreturn void fail_at_token(const struct syntax_cursor *cursor, const char *problem);

void token_skip_spaces(struct syntax_cursor *cursor);
bool token_accept(struct syntax_cursor *cursor, const char *token); /* passes over it, if it comes next */

/* Passes over the quoted text at the cursor. The result lies in the source's arena. */
struct span token_unquote(struct syntax_cursor *cursor);

size_t token_number_length(const char *text); /* of the number that it starts with, or 0 */
bool is_name_byte(char c);                    /* bytes above ASCII count as letters */

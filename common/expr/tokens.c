#include "expr/tokens.h"

#include "base/fail.h"

_Noreturn void fail_at_token(const struct syntax_cursor *cursor, const char *problem)
{
	const struct span before = span_between(cursor->source->text, cursor->at);
	enum { CONTEXT = 40 };
	const size_t skipped = before.len - MIN(before.len, CONTEXT);
	fail(EXIT_USAGE, "%s: %s at character %zu: %s%s <here> %s", cursor->source->option, problem, before.len + 1,
	     skipped > 0 ? "..." : "", show(span_after(before, skipped)).text, show(span_of(cursor->at)).text);
}

void token_skip_spaces(struct syntax_cursor *cursor)
{
	cursor->at += strspn(cursor->at, " \t\r\n");
}

bool token_accept(struct syntax_cursor *cursor, const char *token)
{
	token_skip_spaces(cursor);
	const bool found = strncmp(cursor->at, token, strlen(token)) == 0;
	cursor->at += found ? strlen(token) : 0;
	return found;
}

bool is_name_byte(char c)
{
	return is_letter_or_digit(c) || c == '_' || c == '.' || (unsigned char)c >= 0x80;
}

struct span token_unquote(struct syntax_cursor *cursor)
{
	const char *const start = cursor->at, quote = *start;
	const char *end = strchr(start + 1, quote);
	while (end && end[-1] == '\\')
		end = strchr(end + 1, quote);
	char *const text = arena_alloc(cursor->source->arena, end ? (size_t)(end - start) : strlen(start)), *to = text;
	cursor->at++;
	while (*cursor->at != quote) {
		if (*cursor->at == '\0') {
			cursor->at = start;
			fail_at_token(cursor, "a quote that is never closed");
		}
		const char escaped = (char)(cursor->at[0] == '\\' ? cursor->at[1] : '\0');
		if (escaped == quote)
			cursor->at++;
		else if (escaped == '\\' && quote != '`') /* a pair, so that text may end in a backslash */
			*to++ = *cursor->at++;
		*to++ = *cursor->at++;
	}
	cursor->at++;
	return span_between(text, to);
}

size_t token_number_length(const char *text)
{
	size_t len = strspn(text, "0123456789");
	const bool has_whole = len > 0;
	if (text[len] == '.' && (has_whole || is_digit(text[len + 1])))
		len += 1 + strspn(text + len + 1, "0123456789");
	if (len > 0 && lower_case(text[len]) == 'e') {
		const size_t digits_at = len + 1 + (text[len + 1] == '+' || text[len + 1] == '-');
		if (is_digit(text[digits_at]))
			len = digits_at + strspn(text + digits_at, "0123456789");
	}
	return is_name_byte(text[len]) ? 0 : len;
}

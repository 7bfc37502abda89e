#include "expr/template/names.h"

#include "expr/template/tokens.h"

/* Keys whose values are names, as are those of keys that end in _id or Id. */
static const listed_word name_keys[] = { "user",     "ruser", "username", "logname", "host", "rhost",
	                                 "hostname", "id",    "uuid",     "session", "token" };

/* The value in user=ann, user="ann" or "user":"ann". */
static const char *value_of_name_key(struct span key, struct span after)
{
	static const char *const marks[] = { "=\"", "='", "=", "\":\"", "\": \"" };
	if (!span_ends(key, SPAN("_id")) && !span_ends(key, SPAN("Id")) && !WORD_IS_AMONG(key, name_keys))
		return NULL;
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (span_starts(after, span_of(marks[i])))
			return after.ptr + strlen(marks[i]);
	return NULL;
}

/* Passes over a space and a word. */
static struct span skip_word(struct span text)
{
	return span_between(find_byte(text.ptr + 1, span_end(text), ' '), span_end(text));
}

/* As in: password for ann from 192.0.2.1 port 22. */
static bool name_follows_for(struct span after)
{
	const struct span after_name = skip_word(after);
	return span_starts(after_name, SPAN(" from ")) && span_starts(skip_word(skip_word(after_name)), SPAN(" port "));
}

/* Only in the phrases of sshd, PAM and logind, since "user" starts many others, such as "user not found". */
static bool name_follows_user(struct span before, struct span after)
{
	const struct span after_name = skip_word(after);
	if (span_starts(after_name, SPAN(" from ")) || span_ends(before, SPAN("ed for user")) ||
	    span_ends(before, SPAN("* of user")))
		return true;
	if (after_name.len < 2 || (!is_digit(after_name.ptr[1]) && after_name.ptr[1] != '['))
		return false;
	return span_ends(before, SPAN("from user")) || span_ends(before, SPAN("invalid user")) ||
	       span_ends(before, SPAN("authenticating user"));
}

const char *name_after(struct span word, struct span before, struct span after)
{
	if (span_starts(after, SPAN("=")) || span_starts(after, SPAN("\"")))
		return value_of_name_key(word, after);
	if (!span_starts(after, SPAN(" ")))
		return NULL;
	if (span_equal(word, SPAN("for")) && name_follows_for(after))
		return after.ptr + 1;
	if ((span_equal(word, SPAN("user")) || span_equal(word, SPAN("User"))) && name_follows_user(before, after))
		return after.ptr + 1;
	return NULL;
}

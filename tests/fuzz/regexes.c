/* Input: a regex, a line break, and a text. The ways of matching must agree with each other, and with libc. */
#include "regex/regex.h"
#include "tool.h"

#include <regex.h>
#include <stdlib.h>

static struct span source, text;

/* glibc takes exponential time over repeats of repeats, and misplaces anchors within them. Escapes and (? are ours. */
static bool libc_can_judge(void)
{
	if (strlen(source.ptr) < source.len || strlen(text.ptr) < text.len || strchr(text.ptr, '\n'))
		return false;
	if (strpbrk(source.ptr, "\\{") || strstr(source.ptr, "(?") ||
	    (strchr(source.ptr, '(') && strpbrk(source.ptr, "^$")))
		return false;
	size_t weight = 0;
	for (size_t i = 0; i < source.len; i++)
		weight += strchr("*+?^$", source.ptr[i]) != NULL;
	return weight < 8 && text.len < 100;
}

static void check_by_libc(struct regex *regex)
{
	regex_t libc;
	if (!libc_can_judge() || regcomp(&libc, source.ptr, REG_EXTENDED) != 0)
		return;
	regmatch_t match;
	const bool found = regexec(&libc, text.ptr, 1, &match, 0) == 0;
	regfree(&libc);
	CHECK(regex_find_first(regex, text) == found);
	if (found) {
		const struct span ours = regex_group(regex, 0);
		CHECK(ours.ptr == text.ptr + match.rm_so && span_end(ours) == text.ptr + match.rm_eo);
	}
}

/* Run as a tool, since a broken regex exits. */
static int check_regex(int argc, char **argv)
{
	enum { GROUPS_TRIED = 4, MATCHES_TRIED = 16 };
	(void)argc;
	(void)argv;
	struct regex *const regex = regex_new(source);
	bool found = regex_find_first(regex, text);
	uint8_t matches = 1;
	regex_test(regex, &text, 1, &matches);
	CHECK(matches == found);
	const char *last_end = text.ptr;
	for (size_t count = 0; found && count < MATCHES_TRIED; count++) {
		const struct span match = regex_group(regex, 0);
		CHECK(match.ptr >= last_end && span_end(match) <= span_end(text));
		CHECK(count == 0 || span_end(match) > last_end);
		for (size_t i = 1; i <= MIN(regex_group_count(regex), GROUPS_TRIED); i++) {
			const struct span group = regex_group(regex, i);
			CHECK(group.len == 0 || (group.ptr >= match.ptr && span_end(group) <= span_end(match)));
		}
		last_end = span_end(match);
		found = regex_find_next(regex);
	}
	check_by_libc(regex);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct outcome outcome;
	struct span rest = { (const char *)data, size }, first_line;
	if (!span_split(&rest, '\n', &first_line) || !rest.ptr)
		return 0;
	source = (struct span){ padded_copy(first_line), first_line.len };
	text = (struct span){ padded_copy(rest), rest.len };
	tool_run(&(struct tool_call){ check_regex, { NULL } }, EMPTY_SPAN, SIZE_MAX, &outcome);
	free((char *)source.ptr);
	free((char *)text.ptr);
	return 0;
}

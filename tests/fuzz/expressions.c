/* Input: a letter for where the expression goes, and the expression, or a regular expression. */
#include "regex/regex.h"
#include "tool.h"

#include <regex.h>
#include <stdlib.h>

static const char table[] = "ts\thost\tv\tcs-method\tn\n"
                            "2026-06-01T10:00:00Z\tweb-1\t1.5\tGET\t1\n"
                            "2026-06-01T10:00:30Z\tweb-1\t-20\t\t7\n"
                            "2026-06-01T10:02:00Z\tdb.a b\t\t/x?y=(12)\t9223372036854775807\n"
                            "2026-06-01T10:03:00Z\t\tinf\t007\t1e-30\n";

/* libc's regcomp takes exponential time or space over repeats of repeats, and that parser is not ours. */
static bool may_swamp_libc(const char *text)
{
	size_t weight = 0;
	for (const char *at = text; *at; at++)
		weight += *at == '{' ? 1 + strspn(at + 1, "0123456789,") : strchr("*+?^$", *at) != NULL;
	return weight > 7;
}

/* Run as a tool, since a broken pattern exits. Without escapes to translate, a pattern must match what libc's does. */
static int match_like_libc(int argc, char **argv)
{
	(void)argc;
	struct regex *const pattern = regex_new(span_of(argv[1]));
	static regex_t regex;
	const bool compares = !strchr(argv[1], '\\') && regcomp(&regex, argv[1], REG_EXTENDED) == 0;
	for (char **text = argv + 2; *text; text++) {
		const struct span cell = { padded_copy(span_of(*text)), strlen(*text) };
		const bool matches = regex_matches(pattern, cell);
		CHECK(!compares || matches == (regexec(&regex, *text, 0, NULL, 0) == 0));
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct outcome outcome;
	if (size == 0)
		return 0;
	char *const text = padded_copy((struct span){ (const char *)data + 1, size - 1 });
	const struct tool_call calls[] = {
		{ tsbucket_main, { "-j1", "--skip-bad", "--where", text, "1m" } },
		{ tsagg_main, { "-j1", "--skip-bad", "--group", text, "count" } },
		{ tsagg_main, { "-j1", "--skip-bad", "-i1m", "--series=host", "--fill=linear", "--", text } },
		{ tsagg_main, { "-j1", "-i1m", "-ghost", "--having", text, "count,avg,max" } },
		{ match_like_libc, { text, "", "a", "ab", "aab|b", "web-1 (12)", text } },
	};
	const struct tool_call *const call = &calls[(uint8_t)(data[0] - 'a') % COUNT_OF(calls)];
	const bool has_regex = call->main == match_like_libc || strpbrk(text, "\"'");
	if (!has_regex || !may_swamp_libc(text))
		tool_run(call, span_of(table), SIZE_MAX, &outcome);
	free(text);
	return 0;
}

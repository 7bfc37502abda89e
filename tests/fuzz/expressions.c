/* Input: a letter for where the expression goes, and the expression. */
#include "tool.h"

#include <stdlib.h>

static const char table[] = "ts\thost\tv\tcs-method\tn\n"
                            "2026-06-01T10:00:00Z\tweb-1\t1.5\tGET\t1\n"
                            "2026-06-01T10:00:30Z\tweb-1\t-20\t\t7\n"
                            "2026-06-01T10:02:00Z\tdb.a b\t\t/x?y=(12)\t9223372036854775807\n"
                            "2026-06-01T10:03:00Z\t\tinf\t007\t1e-30\n";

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
		{ tscalc_main, { "-j1", "--skip-bad", "--", text } },
	};
	const struct tool_call *const call = &calls[(uint8_t)(data[0] - 'a') % COUNT_OF(calls)];
	tool_run(call, span_of(table), SIZE_MAX, &outcome);
	free(text);
	return 0;
}

/* Input: a stored histogram on each line. Merging what a merge wrote must change nothing. */
#include "tool.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct tool_call merge = { tsagg_main,
		                                { "-j1", "--skip-bad", "-chist_x", "--merge", "hist,p0,p99.9" } };
	static const struct tool_call again = { tsagg_main, { "-j1", "--merge", "hist,p0,p99.9" } };
	static struct outcome first, second;
	tool_run(&merge, (struct span){ (const char *)data, size }, SIZE_MAX, &first);
	if (first.status != 0)
		return 0;
	tool_run(&again, output_of(&first), SIZE_MAX, &second);
	CHECK(second.status == 0 && span_equal(output_of(&first), output_of(&second)));
	return 0;
}

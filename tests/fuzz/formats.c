/* Input: a letter for the format, one for the job, a byte for the size of a read, and the file.
 * Where the reads end must change neither the status nor the output. */
#include "tool.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const formats[][2] = {
		{ "-ftsv", "-j1" },
		{ "-fcsv", "-j1" },
		{ "-fjsonl", "-j1" },
		{ "-faccess", "-j1" },
		{ "-fsyslog", "-j1" },
		{ "-flog", "-j1" },
		{ "-d ", "-N" },
		{ "-fcsv", "-cts,v" },
		{ "-fjsonl", "-cts,a.b" },
		{ "-flog", "-F%d/%m/%Y %T" },
		{ "-j1", "-j1" },
		{ "-fwords", "-j1" },
		{ "-N", "-j1" },
		{ "-flogfmt", "-j1" },
		{ "-flog", "-Fs" },
		{ "--pattern=$a - $_ [$time_local] \"$m $p\" $upstream_n \"$q\"", "-j1" },
		{ "--pattern=$level$time [$t] - $message", "-j1" },
	};
	static const struct tool_call jobs[] = {
		{ tsbucket_main, { "--skip-bad", "--keep", "1m" } },
		{ tstop_main, { "--skip-bad", "--by=2", "99" } },
		{ tsagg_main, { "-g1", "count,max,distinct" } },
		{ tssuppress_main, { "--reject=/dev/null", "-g2", "1h" } },
		{ tscalc_main, { "--skip-bad", "-ojsonl", "x=`2`+1, y=lower(`1`)" } },
		{ tscalc_main, { "--skip-bad", "-ocsv", "x=prev(`2`), y=share(`2`)" } },
	};
	static struct outcome whole, pieces;
	if (size < 3)
		return 0;
	const char *const *const format = formats[(uint8_t)(data[0] - 'a') % COUNT_OF(formats)];
	struct tool_call call = jobs[(uint8_t)(data[1] - 'a') % COUNT_OF(jobs)];
	const char *const rest[] = { format[0], format[1], "-j1", "--now=2026-06-01" };
	memcpy(call.words + (call.words[2] ? 3 : 2), rest, sizeof rest);

	const struct span file = { (const char *)data + 3, size - 3 };
	tool_run(&call, file, SIZE_MAX, &whole);
	tool_run(&call, file, 1 + size / 64 + data[2] % 32, &pieces);
	if (whole.status == TOO_MUCH_OUTPUT || pieces.status == TOO_MUCH_OUTPUT)
		return 0;
	CHECK((whole.status == 0) == (pieces.status == 0));
	CHECK(whole.status != 0 || span_equal(output_of(&whole), output_of(&pieces)));
	return 0;
}

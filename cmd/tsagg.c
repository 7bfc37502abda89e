/* tsagg: one row for each window and key. */
#include "agg/engine.h"
#include "cli/cli.h"

static struct agg_spec agg = { .precision = NO_PRECISION };
static struct interval interval;

static const char *option_fill(void *target, const char *argument)
{
	static const char *const names[] = {
		[FILL_NULL] = "null", [FILL_ZERO] = "0", [FILL_PREVIOUS] = "prev", [FILL_LINEAR] = "linear"
	};
	const size_t kind = parse_choice(span_of(argument), names, COUNT_OF(names));
	*(enum fill_kind *)target = (enum fill_kind)kind;
	return kind < COUNT_OF(names) ? NULL : "is none of null, 0, prev and linear";
}

static const char *option_precision(void *target, const char *argument)
{
	uint64_t decimals;
	if (!parse_count(argument, 0, 9999, &decimals))
		return "is not a number of decimals from 0 to 9999";
	*(int32_t *)target = (int32_t)decimals;
	return NULL;
}

static const char *option_silence(void *target, const char *argument)
{
	const char *const problem = option_duration(target, argument);
	return problem || *(const duration *)target > 0 ? problem : "is not positive";
}

static const struct option_spec own_options[] = {
	{ 'i', "interval", "INTERVAL", option_interval, &interval, "make the windows here, as tsbucket would" },
	{ 'p', "precision", "N", option_precision, &agg.precision, "round to N decimals at most" },
	{ 0, "empty", "TEXT", option_cell_text, &agg.empty, "write this for NULL" },
	{ 0, "having", "EXPR", option_condition, &agg.having, "keep only the results for which this is true" },
	{ 0, "fill", "HOW", option_fill, &agg.fill, "write empty windows too: null, 0, prev or linear" },
	{ 0, "snapshot", "END", option_text, &agg.snapshot, "rows last until END: a column or an interval" },
	{ 0, "series", "COLS", option_list, &agg.series, "the columns that tell a counter's sources apart" },
	{ 0, "stale-after", "D", option_silence, &agg.stale_after, "a series starts over after this silence" },
	{ 'm', "merge", NULL, option_flag, &agg.merge, "the input is earlier output, such as a rollup" },
	{ 0, "resolution", "D", option_interval, &agg.resolution, "the width of its bins" },
	{ 0 },
};

static const struct command command = {
	.name = "tsagg",
	.operands = "AGGREGATES [FILE...]",
	.summary = "One row for each window and key, of: count sum avg stddev min max first last",
	.details = "distinct median p99 increase rate total hist rollup, f(COL), or NAME=EXPR.\n",
	.example = "tsagg -i 5m -g host 'count, avg(cpu), p99(ms)' metrics.tsv",
	.tables = { key_options, own_options, window_output_options, grid_options, live_options, time_options,
	            zone_options, range_options, now_options, input_option_specs, output_options, thread_options },
};

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&command, argc, argv);
	agg.aggregates = cli_operand("AGGREGATES");
	agg.keys = call.keys;
	agg.where = call.where;
	agg.delay = call.delay;
	struct grid grid;
	if (interval_is_set(interval)) {
		grid = cli_grid(interval);
		agg.grid = &grid;
	} else if (interval_is_set(call.hop) || call.origin) {
		fail(EXIT_USAGE, "%s needs -i here, or belongs to tsbucket", call.origin ? "--origin" : "--hop");
	}
	agg_prepare(&agg, &call.settings);
	struct output *const output = cli_output(true);
	cli_use_files();

	struct run *const run = run_open(&call.settings);
	agg_run(run, &agg, output);
	return run_exit(run, output);
}

/* tssuppress: the earliest row of each window and key. */
#include "cli/cli.h"
#include "survivors.h"

static struct suppress_spec suppress;

static const struct option_spec own_options[] = {
	{ 0, "id", "COL", option_text, &suppress.id, "the lowest in it wins a tie; event.id if not given" },
	{ 0, "count", NULL, option_flag, &suppress.counts, "add how many rows each survivor stands for" },
	{ 0 },
};

static const struct command command = {
	.name = "tssuppress",
	.operands = "INTERVAL [FILE...]",
	.summary = "Keep only the earliest row of each window and key.",
	.example = "tssuppress -g host --count 10m alerts.tsv",
	.tables = { key_options, own_options, grid_options, live_options, time_options, zone_options, range_options,
	            now_options, input_option_specs, output_options, thread_options },
};

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&command, argc, argv);
	const struct interval interval = cli_interval_operand();
	if (interval.length % SECOND != 0)
		fail(EXIT_USAGE, "INTERVAL \"%s\" is not whole seconds", show_name(call.operands.at[0]).text);
	const struct grid grid = cli_grid(interval);
	suppress.grid = &grid;
	suppress.keys = call.keys;
	suppress.where = call.where;
	suppress.delay = MAX(call.delay, 0);
	suppress_prepare(&suppress, &call.settings);
	struct output *const output = cli_output(false);
	cli_use_files();

	struct run *const run = run_open(&call.settings);
	suppress_run(run, &suppress, output);
	return run_exit(run, output);
}

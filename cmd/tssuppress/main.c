/* tssuppress: the earliest row of each window and key. */
#include "cli/cli.h"
#include "survivors.h"

static struct options options;
static struct suppress_spec suppress;

static const struct option_spec own_options[] = {
	{ 0, "id", "COL", option_text, OWN(&suppress.id), "the lowest in it wins a tie; event.id if not given" },
	{ 0, "count", NULL, option_flag, OWN(&suppress.counts), "add how many rows each survivor stands for" },
	{ 0 },
};

static const struct command command = {
	.name = "tssuppress",
	.operands = "INTERVAL [FILE...]",
	.summary = "Keep only the earliest row of each window and key.",
	.example = "tssuppress -g host --count 10m alerts.tsv",
	.tables = { key_options, own_options, grid_options, live_options, time_options, zone_options, range_options,
	            order_options, now_options, READING_OPTIONS, output_options, thread_options },
};

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&options, &command, argc, argv);
	const struct interval interval = cli_interval_operand(&options);
	if (interval.length % SECOND != 0)
		fail(EXIT_USAGE, "INTERVAL \"%s\" is not whole seconds", show_name(options.operands.at[0]).text);
	static struct grid grid;
	grid = cli_grid(&options, interval);
	suppress.grid = &grid;
	suppress.keys = options.keys;

	options.settings.first_due = survivor_due;
	options.settings.first_due_context = &suppress;
	output_check(&options.output, false);
	cli_use_files(&options);

	struct run *const run = run_open(&options.settings);
	struct schema output = { 0 };
	struct stage *chain = suppress_stage_bind(run, &suppress, &output);
	stage_append(&chain, cli_writer(&options, run, &output));
	run_rows(run, chain);

	stage_free(chain);
	schema_free(&output);
	return run_exit(run);
}

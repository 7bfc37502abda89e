/* tssuppress: the earliest row of each window and key. */
#include "cli/cli.h"
#include "rows.h"

static struct options options;
static struct suppress_spec suppress;
static bool cools_down;

static const struct option_spec own_options[] = {
	{ 0, "cooldown", NULL, option_flag, OWN(&cools_down), "stay quiet for INTERVAL after each row that is kept" },
	{ 0, "id", "COL", option_text, OWN(&suppress.id), "the lowest in it wins a tie; event.id if not given" },
	{ 0, "count", NULL, option_flag, OWN(&suppress.rule.counts), "add how many rows each kept row stands for" },
	{ 0 },
};

static const struct command command = {
	.name = "tssuppress",
	.operands = "INTERVAL [FILE...]",
	.summary = "Thin out repeats: keep only the earliest row of each window and key.",
	.examples = { "tssuppress -g host --count 10m alerts.tsv",
	              "tail -F app.log | tssuppress -l --cooldown -g 'kind=template(message)' 1h" },
	.common = { "-g", "--cooldown", "--count", "-l", "--state", "-w", "--since", "--until", "-z", "-t", "-f",
	            "-o" },
	.groups = { OPTION_GROUP("What counts as a repeat", key_options, own_options, grid_options, live_options),
	            &selection_group, &time_group, &input_group, &output_group, &state_group, &resource_group },
};

static void set_rule(struct interval interval)
{
	static struct grid grid;
	suppress.rule.zone = options.settings.zone;
	if (cools_down) {
		if (options.origin)
			fail(EXIT_USAGE, "--cooldown has no grid, and does not go with --origin");
		suppress.rule.cooldown = interval;
		return;
	}
	if (interval.length % SECOND != 0)
		fail(EXIT_USAGE, "INTERVAL \"%s\" is not whole seconds", show_name(options.operands.at[0]).text);
	grid = cli_grid(&options, interval);
	suppress.rule.grid = &grid;
}

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&options, &command, argc, argv);
	set_rule(cli_interval_operand(&options));
	suppress.keys = options.keys;

	options.settings.first_due = survivor_due;
	options.settings.first_due_context = &suppress.rule;
	output_check(&options.output, false);
	cli_use_files(&options);

	struct run *const run = run_open(&options.settings);
	struct suppress_plan plan;
	suppress_plan_bind(&plan, &suppress, run);
	struct stage *chain = run_has_watermark(run) ? live_stage_new(&plan, run) : sorting_stage_new(&plan, run);
	stage_append(&chain, cli_writer(&options, run, &plan.output));
	run_rows(run, chain);

	stage_free(chain);
	suppress_plan_release(&plan);
	return run_exit(run);
}

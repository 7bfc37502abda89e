/* tscalc: add computed columns to each row. */
#include "cli/cli.h"
#include "pipeline.h"

static struct options options;
static struct calc_spec spec = { .precision = NO_PRECISION };

static const struct option_spec own_options[] = {
	{ 0, "having", "EXPR", option_condition, OWN_LIST(&spec.having),
	  "the same as --where, after the columns are made" },
	{ 0, "only", "COLS", option_list, OWN_LIST(&spec.only), "write only these columns, in this order" },
	{ 'p', "precision", "N", option_precision, OWN(&spec.precision),
	  "round what is computed to N decimals at most" },
	{ 0, "empty", "TEXT", option_cell_text, SHARED(output.empty), "write this for a computed NULL" },
	{ 0 },
};

static const struct command command = {
	.name = "tscalc",
	.operands = "COLUMNS [FILE...]",
	.summary = "Add or replace a column for each NAME=EXPR in COLUMNS. Rows keep their order.",
	.details = "Within each key: prev(x) prev(x, \"1w\") cumsum(x) share(x) moving_avg(x, \"1h\"),\n"
	           "and moving_sum, moving_min and moving_max likewise.\n",
	.examples = { "tscalc -w 'status >= 500' --only time,path 'kb=bytes/1024' access.log",
	              "tscalc -g host 'idle=100-cpu, change=cpu-prev(cpu)' cpu.tsv" },
	.common = { "-g", "--only", "-p", "-w", "--having", "--since", "--until", "-t", "-f", "-o" },
	.groups = { OPTION_GROUP("Columns", key_options, own_options), &selection_group, &time_group, &input_group,
	            &output_group, &state_group, &resource_group },
};

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&options, &command, argc, argv);
	spec.columns = cli_operand(&options, "COLUMNS");
	spec.keys = options.keys;
	output_check(&options.output, false);
	cli_use_files(&options);
	options.settings.streams = true;

	struct run *const run = run_open(&options.settings);
	struct schema output = { 0 };
	struct calc *const calc = calc_new(run);
	struct stage *chain = calc_stages_bind(calc, &spec, &options.output, &output);
	stage_append(&chain, cli_writer(&options, run, &output));
	run_rows(run, chain);

	stage_free(chain);
	calc_free(calc);
	schema_free(&output);
	return run_exit(run);
}

/* tstop: the newest windows, or the highest rows. */
#include "cli/cli.h"
#include "top_k.h"

static struct options options;
static struct top_spec top;

static const struct option_spec own_options[] = {
	{ 'b', "by", "COL", option_text, OWN(&top.by), "rank rows by this column, and not by bucket" },
	{ 'r', "reverse", NULL, option_flag, OWN(&top.reverse), "the oldest, or the lowest" },
	{ 0, "ties", NULL, option_flag, OWN(&top.ties), "add the rows equal to the last" },
	{ 0 },
};

static const struct command command = {
	.name = "tstop",
	.operands = "N [FILE...]",
	.summary = "Keep the N rows highest in a column, or the rows of the N newest buckets.",
	.examples = { "tstop -b bytes 10 access.log",
	              "tsagg -i 1h -g path count access.log | tstop -g bucket -b count 3" },
	.common = { "-b", "-r", "--ties", "-g", "-w", "--since", "--until", "-t", "-f", "-o" },
	.groups = { OPTION_GROUP("Ranking", own_options, key_options), &selection_group, &time_group, &input_group,
	            &output_group, &resource_group },
};

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&options, &command, argc, argv);
	const char *const limit = cli_operand(&options, "N");
	if (!parse_count(limit, 1, UINT64_MAX, &top.limit))
		fail(EXIT_USAGE, "N \"%s\" is not a whole number from 1 up", show_name(limit).text);
	top.limit = MIN(top.limit, UINT64_MAX / 4); /* more than there can be, and safe to double */
	top.keys = options.keys;

	output_check(&options.output, false);
	cli_use_files(&options);

	struct run *const run = run_open(&options.settings);
	struct stage *chain = top_stage_bind(run, &top);
	stage_append(&chain, cli_writer(&options, run, run_schema(run)));
	run_rows(run, chain);
	stage_free(chain);
	return run_exit(run);
}

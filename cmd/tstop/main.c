/* tstop: the newest windows, or the highest rows. */
#include "cli/cli.h"
#include "top_k.h"

static struct options options;
static struct top_spec top;

static const struct option_spec own_options[] = {
	{ 'b', "by", "COL", option_text, OWN(&top.by), "the N rows highest in this column instead" },
	{ 'r', "reverse", NULL, option_flag, OWN(&top.reverse), "the oldest, or the lowest" },
	{ 0, "ties", NULL, option_flag, OWN(&top.ties), "add the rows equal to the last" },
	{ 0 },
};

static const struct command command = {
	.name = "tstop",
	.operands = "N [FILE...]",
	.summary = "Keep the rows of the N newest buckets, newest first.",
	.example = "tsagg -i 1h -g path count hits.tsv | tstop -g bucket -b count 10",
	.tables = { own_options, key_options, time_options, zone_options, range_options, order_options, now_options,
	            READING_OPTIONS, output_options, thread_options },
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

/* The options that say how the output is written. */
#include "cli/cli.h"
#include "run/late_members.h"

static const char *option_style(void *target, const char *argument)
{
	static struct buf problem;
	const struct output_format **const format = target;
	*format = output_format_named(span_of(argument));
	if (*format)
		return NULL;
	buf_printf(&problem, "is none of ");
	output_format_list_names(&problem);
	return buf_string(&problem);
}

const char *option_precision(void *target, const char *argument)
{
	uint64_t decimals;
	if (!parse_count(argument, 0, 9999, &decimals))
		return "is not a number of decimals from 0 to 9999";
	*(int32_t *)target = (int32_t)decimals;
	return NULL;
}

const struct option_spec output_options[] = {
	{ 'o', "output", "STYLE", option_style, SHARED(output.format),
	  "tsv, csv, jsonl, table, or in tsagg chart or prom" },
	{ 0, "omit-header", NULL, option_flag, SHARED(output.omit_header), "write no header" },
	{ 0, "exit-status", NULL, option_flag, SHARED(output.exit_status), "with no rows, write nothing and exit 3" },
	{ 0 },
};

struct stage *cli_writer(const struct options *options, struct run *run, const struct schema *schema)
{
	if (output_needs_types(&options->output))
		run_await_all_votes(run);
	const bool holds_whole_rows = run_projection(run)->whole_rows && !options->settings.streams;
	struct stage *chain = holds_whole_rows ? late_members_stage_new(run, &schema) : NULL;
	struct output_options output = options->output;
	output.spool = run_spool(run);
	stage_append(&chain, writer_new(&output, schema, run_threads(run)));
	return chain;
}

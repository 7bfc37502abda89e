/* tsagg: one row for each window and key. */
#include "agg/engine.h"
#include "bin_bounds.h"
#include "cli/cli.h"
#include "pipeline.h"
#include "post/wide.h"

static struct options options;
static struct agg_spec spec;
static struct agg_text text;
static struct post_options post = { .precision = NO_PRECISION };
static struct interval interval;
static bool is_wide;

static const char *option_windows(void *target, const char *argument)
{
	*(struct interval *)target = (struct interval){ 0 };
	spec.ignores_bucket = span_equal_folded(span_of(argument), SPAN("all"));
	return spec.ignores_bucket ? NULL : option_interval(target, argument);
}

static const char *option_fill(void *target, const char *argument)
{
	static const char *const names[] = {
		[FILL_NULL] = "null", [FILL_ZERO] = "0", [FILL_PREVIOUS] = "prev", [FILL_LINEAR] = "linear"
	};
	const size_t kind = parse_choice(span_of(argument), names, COUNT_OF(names));
	*(enum fill_kind *)target = (enum fill_kind)kind;
	return kind < COUNT_OF(names) ? NULL : "is none of null, 0, prev and linear";
}

static const char *option_silence(void *target, const char *argument)
{
	const char *const problem = option_duration(target, argument);
	return problem || *(const duration *)target > 0 ? problem : "is not positive";
}

static const char *option_wrap(void *target, const char *argument)
{
	static const char *const names[] = { "32", "64" };
	const size_t choice = parse_choice(span_of(argument), names, COUNT_OF(names));
	*(int *)target = 32 << choice;
	return choice < COUNT_OF(names) ? NULL : "is neither 32 nor 64";
}

static const struct option_spec interval_options[] = {
	{ 'i', "interval", "INTERVAL", option_windows, OWN(&interval),
	  "a row for each 30s, 5m, 1h, 1d, week or month" },
	{ 0, "fill", "HOW", option_fill, OWN(&post.fill), "write empty windows too: null, 0, prev or linear" },
	{ 0 },
};

static const struct option_spec row_window_options[] = {
	{ 0, "session", "GAP", option_silence, OWN(&spec.session_gap), "a key's window ends after this silence" },
	{ 0, "snapshot", "END", option_text, OWN(&spec.snapshot), "rows last until END: a column or an interval" },
	{ 0 },
};

static const struct option_spec result_options[] = {
	{ 0, "having", "EXPR", option_condition, OWN_LIST(&post.having),
	  "keep only the results for which this is true" },
	{ 'p', "precision", "N", option_precision, OWN(&post.precision), "round to N decimals at most" },
	{ 0, "empty", "TEXT", option_cell_text, SHARED(output.empty), "write this for NULL" },
	{ 0, "wide", NULL, option_flag, OWN(&is_wide), "one row for each window, with columns for each key" },
	{ 0 },
};

static const struct option_spec series_options[] = {
	{ 0, "series", "COLS", option_list, OWN_LIST(&text.series), "the columns that tell a counter's sources apart" },
	{ 0, "stale-after", "D", option_silence, OWN(&spec.stale_after), "a series starts over after this silence" },
	{ 0, "wrap", "BITS", option_wrap, OWN(&spec.wrap_bits), "counters wrap at 32 or 64 bits" },
	{ 0 },
};

static const struct option_spec merge_options[] = {
	{ 'm', "merge", NULL, option_flag, OWN(&spec.merge), "the input is earlier output, such as a rollup" },
	{ 0, "resolution", "D", option_interval, OWN(&spec.resolution), "the width of its bins" },
	{ 0 },
};

static const struct command command = {
	.name = "tsagg",
	.operands = "AGGREGATES [FILE...]",
	.summary = "Sum up the rows of a log or table by time window and key. AGGREGATES lists",
	.details = "count, or f(COL) for f of: sum avg min max median p99 stddev distinct first last\n"
	           "argmin argmax increase rate total integral twavg hist rollup.\n"
	           "An expression needs a name: errors=sum(status>=500), s=avg(seconds(took)).\n"
	           "tscalc '' FILE | head shows a log's columns, and man tslogs has examples.\n",
	.examples = { "tsagg -i 1h -g status count /var/log/nginx/access.log*",
	              "tsagg -i 5m -g host --since 1d 'avg(cpu), p99(ms)' metrics.tsv" },
	.common = { "-i", "-g", "-w", "--having", "--since", "--until", "-z", "--fill", "-t", "-f", "-o", "-l" },
	.groups = { OPTION_GROUP("Groups and windows", key_options, interval_options, window_output_options,
	                         grid_options, row_window_options),
	            OPTION_GROUP("Results", result_options, live_options),
	            OPTION_GROUP("Counters and gauges", series_options),
	            OPTION_GROUP("Merging earlier results", merge_options), &selection_group, &time_group, &input_group,
	            &output_group, &state_group, &resource_group },
};

static void refuse_rival_windows(void)
{
	const char *rival = options.settings.ending ? "--ending" : NULL;
	if (spec.grid || spec.ignores_bucket || spec.merge)
		rival = spec.merge ? "--merge" : "-i";
	if (spec.snapshot && spec.session_gap > 0)
		rival = "--session";
	if (rival && (spec.snapshot || spec.session_gap > 0))
		fail(EXIT_USAGE, "%s makes its own windows, and does not go with %s",
		     spec.snapshot ? "--snapshot" : "--session", rival);
}

static void refuse_misfits(void)
{
	const bool live = options.settings.live;
	if (!spec.grid && (interval_is_set(options.hop) || options.origin))
		fail(EXIT_USAGE, "%s needs -i here, or belongs to tsbucket", options.origin ? "--origin" : "--hop");
	if (!spec.grid && post.fill != FILL_NONE)
		fail(EXIT_USAGE, "--fill needs -i, which tells where each window ends");
	if (!spec.grid && spec.session_gap == 0 && live)
		fail(EXIT_USAGE, "--live needs -i or --session, which tell where each window ends");
	refuse_rival_windows();
	if (interval_is_set(spec.resolution) && !spec.grid)
		fail(EXIT_USAGE, "--resolution needs -i");
	if (!live && !options.settings.state_path)
		return;
	const char *const partial = live ? "--live" : "--state";
	if (is_wide)
		fail(EXIT_USAGE, "--wide needs every key for its header, and does not go with %s", partial);
	if (post.fill == FILL_LINEAR)
		fail(EXIT_USAGE, "--fill linear needs later values, and does not go with %s", partial);
	if (spec.snapshot)
		fail(EXIT_USAGE, "--snapshot needs all rows at once, and does not go with %s", partial);
}

static instant first_window_end(const void *grid, instant time)
{
	return grid ? grid_first(grid, time).end : time + spec.session_gap;
}

static void set_live_defaults(struct run_settings *settings)
{
	const duration window = interval_longest(interval) + spec.session_gap;
	const duration least = settings->delay + window;
	if (spec.stale_after > 0 && spec.stale_after < least) {
		char raised[INTERVAL_TEXT_MAX];
		const size_t len = interval_write((struct interval){ .length = least }, raised);
		note("--stale-after is raised to %.*s, the delay plus the interval", (int)len, raised);
	}
	spec.stale_after = MAX(spec.stale_after > 0 ? spec.stale_after : 5 * window, least);
	spec.is_live = true;
	settings->first_due = first_window_end;
	settings->first_due_context = spec.grid;
}

/* tsbucket and tssuppress take their interval in this place. */
static const char *aggregates_operand(void)
{
	const char *const operand = cli_operand(&options, "AGGREGATES");
	struct interval slip;
	if (!option_interval(&slip, operand))
		fail(EXIT_USAGE, "\"%s\" is an interval, and no aggregate (put -i before it)", show_name(operand).text);
	return operand;
}

int main(int argc, char **argv)
{
	static struct grid grid;
	tool_name = command.name;
	cli_parse(&options, &command, argc, argv);
	text.aggregates = aggregates_operand();
	text.keys = options.keys;
	if (interval_is_set(interval)) {
		grid = cli_grid(&options, interval);
		spec.grid = &grid;
	}
	refuse_misfits();
	spec.is_incremental = options.settings.live || options.settings.state_path;
	if (spec.is_incremental && (spec.grid || spec.session_gap > 0) && options.delay < 0)
		options.settings.delay = 20 * SECOND;
	if (options.settings.live)
		set_live_defaults(&options.settings);
	output_check(&options.output, true);
	cli_use_files(&options);

	struct run *const run = run_open(&options.settings);
	agg_spec_parse(&spec, text, run_schema(run));
	const struct plan *const plan = plan_bind(&spec, run);
	if (options.settings.state_path && plan->bucket_column != NO_COLUMN)
		fail(EXIT_USAGE, "--state needs -i, which tells where each window ends (-i all makes no windows)");
	struct stage *chain = bin_bounds_stage_bind(plan, run);
	stage_append(&chain, engine_new(plan, run, NULL));
	stage_append(&chain, post_stages_bind(plan, &post, run));
	struct schema wide = { 0 };
	if (is_wide)
		stage_append(&chain, wide_stage_new(plan->output, &wide, run));
	stage_append(&chain, cli_writer(&options, run, is_wide ? &wide : plan->output));
	run_rows(run, chain);

	stage_free(chain);
	schema_free(&wide);
	plan_free(plan);
	agg_spec_release(&spec);
	return run_exit(run);
}

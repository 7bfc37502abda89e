#include "cli/cli.h"

#include "base/platform.h"
#include "base/resources.h"
#include "value/arithmetic.h"
#include "value/quantity.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *option_condition(void *target, const char *argument)
{
	condition_list *const conditions = target;
	LIST_ADD(*conditions, argument);
	return NULL;
}

const char *option_cell_text(void *target, const char *argument)
{
	return strpbrk(argument, "\t\r\n") ? "holds a tab or a line end" : option_text(target, argument);
}

static const char *option_threads(void *target, const char *argument)
{
	uint64_t count;
	if (!parse_count(argument, 1, THREADS_MAX, &count))
		return "is not a number from 1 to 256";
	*(size_t *)target = count;
	return NULL;
}

static const char *option_memory(void *target, const char *argument)
{
	enum { LEAST = 64000 };
	struct arena arena = { 0 };
	const struct quantity size = quantity_parse(span_trim(span_of(argument)), DECIMAL_POINT, &arena);
	int128 bytes = 0;
	const bool is_size = size.kind == QUANTITY_SIZE && number_to_fixed(size.value, 0, &bytes);
	arena_free(&arena);
	*(size_t *)target = (size_t)MIN(bytes, INT64_MAX);
	return is_size && bytes >= LEAST ? NULL : "is not a size of 64KB or more, such as 500MB or 2G";
}

const struct option_spec condition_options[] = {
	{ 'w', "where", "EXPR", option_condition, SHARED_LIST(settings.where),
	  "keep only the rows for which this is true" },
	{ 0 },
};

const struct option_spec bad_row_options[] = {
	{ 0, "skip-bad", NULL, option_flag, SETTING(skip_bad), "leave bad rows out, and count them" },
	{ 0, "reject", "FILE", option_text, SETTING(reject_path), "the same, and append them to FILE" },
	{ 0 },
};

const struct option_spec key_options[] = {
	{ 'g', "group", "KEYS", option_list, SHARED_LIST(keys), "for each value of these: host, or name=EXPR" },
	{ 0 },
};

const struct option_spec live_options[] = {
	{ 'l', "live", NULL, option_flag, SETTING(live), "write each result as soon as it is final" },
	{ 0 },
};

const struct option_spec order_options[] = {
	{ 0, "sorted", NULL, option_flag, SETTING(sorted), "files are in time order, so seek to --since" },
	{ 0, "delay", "D", option_duration, SHARED(delay), "how late a row may come" },
	{ 0 },
};

const struct option_spec resource_options[] = {
	{ 'j', "threads", "N", option_threads, SETTING(threads), "default: one for each CPU, up to 8" },
	{ 0, "memory", "SIZE", option_memory, SETTING(memory), "keep the rows beyond this in TMPDIR" },
	{ 0 },
};

const struct option_group selection_group = { "Which rows",
	                                      { condition_options, range_options, order_options, now_options } };
const struct option_group time_group = { "Times", { time_options, time_form_options, zone_options } };
const struct option_group input_group = { "Input", { input_option_specs, type_options, bad_row_options } };
const struct option_group state_group = { "From cron", { state_options } };
const struct option_group output_group = { "Output", { output_options } };
const struct option_group resource_group = { "Resources", { resource_options } };

/* Otherwise the next file to be opened would take the place of a closed stream, and be read or written as it. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
			fail(EXIT_DATA, "a standard stream is closed");
}

void cli_parse(struct options *options, const struct command *command, int argc, char **argv)
{
	enum { DEFAULT_THREADS_MAX = 8 };
	occupy_closed_streams();
	platform_tune_heap();
	options->delay = -1;
	options->operands = options_parse(command, options, &options->given, argc, argv);
	struct run_settings *const settings = &options->settings;
	if (settings->threads == 0) {
		const size_t cpus = resources_cpu_count();
		settings->threads = MIN(cpus, DEFAULT_THREADS_MAX);
	}
	settings->bucket = arena_copy(&options->copies, span_of(options->bucket ? options->bucket : "bucket"));
	if (span_trim(settings->bucket).len == 0)
		fail(EXIT_USAGE, "--bucket needs a name");
	if (options->delay >= 0 && !settings->live && !settings->sorted && !settings->state_path)
		fail(EXIT_USAGE, "--delay needs --live, --sorted or --state");
	settings->sorted_within = options->delay >= 0 ? options->delay : 5 * 60 * SECOND;
	settings->skip_bad |= settings->reject_path != NULL;
	settings->delay = MAX(options->delay, 0);
	options->output.is_live = settings->live;
	options->output.is_partial = settings->live || settings->state_path;
	resolve_time_options(options);
	resolve_input_options(options);
	resolve_state_options(options);
}

const char *cli_operand(struct options *options, const char *name)
{
	if (options->operands_taken == options->operands.count)
		fail(EXIT_USAGE, "%s is missing (-h shows the usage)", name);
	return options->operands.at[options->operands_taken++];
}

struct interval cli_interval_operand(struct options *options)
{
	const char *const text = cli_operand(options, "INTERVAL");
	struct interval interval;
	const char *const problem = option_interval(&interval, text);
	if (problem)
		fail(EXIT_USAGE, "INTERVAL \"%s\" %s", show_name(text).text, problem);
	return interval;
}

struct grid cli_grid(const struct options *options, struct interval length)
{
	struct grid grid;
	const char *const problem = grid_init(&grid, length, options->hop, options->origin, options->settings.zone,
	                                      options->settings.input.form.now);
	if (problem)
		fail(EXIT_USAGE, "%s", problem);
	return grid;
}

/* In "tscalc -w EXPR app.log" the file is taken for COLUMNS, and the tool would wait for the keyboard. */
static void refuse_file_as_first_operand(const struct options *options)
{
	const char *const operand = options->operands.at[0];
	struct stat status;
	if (options->operands.count == 1 && isatty(STDIN_FILENO) && stat(operand, &status) == 0 &&
	    S_ISREG(status.st_mode))
		fail(EXIT_USAGE, "\"%s\" is a file, and the operand before it is missing (-h shows the usage)",
		     show_name(operand).text);
}

void cli_use_files(struct options *options)
{
	refuse_file_as_first_operand(options);
	if (options->settings.state_path)
		describe_command(options);
	while (options->operands_taken < options->operands.count)
		LIST_ADD(options->sources, (struct source){ .path = cli_operand(options, "FILE") });
	if (options->sources.count == 0)
		LIST_ADD(options->sources, (struct source){ .path = "-" });
	options->settings.input.sources = options->sources.at;
	options->settings.input.source_count = options->sources.count;
}

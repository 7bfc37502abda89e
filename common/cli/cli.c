#include "cli/cli.h"

#include "base/platform.h"
#include "output/display.h"
#include "time/bound.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct call call = { .delay = -1 };

/* Arguments that can be read only once all options are known. */
static const char *zone_name, *input_zone_name, *now_text, *since_text, *until_text, *bucket_name;
static LIST(struct span) null_spellings;
static LIST(struct source) sources;
static struct arena copies;

static const char *option_format(void *target, const char *argument)
{
	static struct buf problem;
	if ((*(const struct format **)target = format_named(argument)))
		return NULL;
	buf_printf(&problem, "is none of ");
	format_list_names(&problem);
	return buf_string(&problem);
}

static const char *option_delimiter(void *target, const char *argument)
{
	const char *const byte =
	        strcmp(argument, "\\t") == 0 || span_equal_folded(span_of(argument), SPAN("tab")) ? "\t" : argument;
	*(char *)target = byte[0];
	return strlen(byte) != 1                        ? "is not one byte"
	       : is_line_end(byte[0]) || byte[0] == '"' ? "cannot separate cells"
	                                                : NULL;
}

static const char *option_null(void *target, const char *argument)
{
	(void)target;
	LIST_ADD(null_spellings, arena_copy(&copies, span_trim(span_of(argument))));
	return NULL;
}

static const char *option_type(void *target, const char *argument)
{
	static const char *const names[] = { [TYPE_NUMBER] = "number", [TYPE_TIME] = "time", [TYPE_TEXT] = "text" };
	struct run_settings *const settings = target;
	for (struct span rest = span_of(argument); rest.len > 0;) {
		const char *const equals = memchr(rest.ptr, '=', rest.len);
		struct declared_type declared = { span_between(rest.ptr, equals ? equals : rest.ptr), TYPE_UNKNOWN };
		struct span name;
		rest = span_after(rest, declared.column.len + (equals != NULL));
		span_split(&rest, ',', &name);
		declared.type = (enum type)parse_choice(span_trim(name), names, COUNT_OF(names));
		if (!equals || declared.type == COUNT_OF(names))
			return "is not COL=number, COL=time or COL=text";
		LIST_ADD(settings->types, declared);
	}
	return NULL;
}

const char *option_condition(void *target, const char *argument)
{
	const char **const where = target;
	struct buf both = { 0 };
	buf_printf(&both, "(%s) && (%s)", *where ? *where : "", argument);
	*where = *where ? arena_copy(&copies, (struct span){ buf_string(&both), both.len + 1 }).ptr : argument;
	buf_free(&both);
	return NULL;
}

static const char *option_time_format(void *target, const char *argument)
{
	const char *const problem = time_format_problem(argument);
	return problem ? problem : option_text(target, argument);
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

static const char *option_style(void *target, const char *argument)
{
	static const char *const names[] = { [STYLE_TSV] = "tsv", [STYLE_TABLE] = "table", [STYLE_CHART] = "chart" };
	const size_t style = parse_choice(span_of(argument), names, COUNT_OF(names));
	*(enum output_style *)target = (enum output_style)style;
	return style < COUNT_OF(names) ? NULL : "is none of tsv, table and chart";
}

#define SETTING(field) &call.settings.field

const struct option_spec input_option_specs[] = {
	{ 'f', "format", "FORMAT", option_format, SETTING(input.settings.format),
	  "tsv, csv, jsonl, access, syslog or log" },
	{ 'd', "delimiter", "CHAR", option_delimiter, SETTING(input.settings.delimiter),
	  "what is between cells, if not a tab" },
	{ 'c', "columns", "NAMES", option_list, SETTING(input.settings.columns),
	  "name the columns of input with no header" },
	{ 'N', "no-header", NULL, option_flag, SETTING(input.settings.no_header), "call them c1, c2, ..." },
	{ 0, "null", "TEXT", option_null, NULL, "another spelling of NULL" },
	{ 0, "type", "COL=TYPE", option_type, &call.settings, "make a column a number, time or text" },
	{ 'w', "where", "EXPR", option_condition, &call.where, "keep only the rows for which this is true" },
	{ 0, "skip-bad", NULL, option_flag, SETTING(skip_bad), "leave bad rows out, and count them" },
	{ 0, "reject", "FILE", option_text, SETTING(reject_path), "the same, and append them to FILE" },
	{ 'F', "time-format", "FORM", option_time_format, SETTING(input.form.format),
	  "s, ms, us, ns or a strptime format" },
	{ 0, "input-zone", "ZONE", option_text, &input_zone_name, "the zone of times that carry none" },
	{ 0 },
};

const struct option_spec time_options[] = {
	{ 't', "time", "COL", option_text, SETTING(time_names), "the time column; date,time joins two" },
	{ 0, "bucket", "NAME", option_cell_text, &bucket_name, "the window column, if not bucket" },
	{ 0, "ending", NULL, option_flag, SETTING(ending), "each time closes the period that it measures" },
	{ 0 },
};

const struct option_spec range_options[] = {
	{ 0, "since", "T", option_text, &since_text, "from this time on, or this long ago: 90m, 1d@1d" },
	{ 0, "until", "T", option_text, &until_text, "up to this time, and without it" },
	{ 0 },
};

const struct option_spec now_options[] = {
	{ 0, "now", "TIME", option_text, &now_text, "take this for the present" },
	{ 0 },
};

const struct option_spec zone_options[] = {
	{ 'z', "zone", "ZONE", option_text, &zone_name, "Europe/Berlin, +05:30 or local; UTC if not given" },
	{ 0 },
};

const struct option_spec grid_options[] = {
	{ 0, "origin", "TIME", option_text, &call.origin, "a window starts at this time" },
	{ 0 },
};

const struct option_spec window_output_options[] = {
	{ 0, "hop", "H", option_interval, &call.hop, "start a window every H" },
	{ 0, "time-out", "FORM", option_time_format, SETTING(time_out), "write window starts in a form of -F" },
	{ 0 },
};

const struct option_spec key_options[] = {
	{ 'g', "group", "KEYS", option_list, &call.keys, "apart for each key: host, or name=EXPR" },
	{ 0 },
};

const struct option_spec live_options[] = {
	{ 'l', "live", NULL, option_flag, SETTING(live), "write each result as soon as it is final" },
	{ 0, "delay", "D", option_duration, &call.delay, "how long --live waits for late rows" },
	{ 0 },
};

const struct option_spec output_options[] = {
	{ 'o', "output", "STYLE", option_style, &call.style, "tsv, table, or in tsagg chart" },
	{ 0, "omit-header", NULL, option_flag, &call.omit_header, "write no header" },
	{ 0 },
};

const struct option_spec thread_options[] = {
	{ 'j', "threads", "N", option_threads, SETTING(threads), "one for each CPU, up to 8, if not given" },
	{ 0 },
};

/* Otherwise the next file to be opened would take the place of a closed stream, and be read or written as it. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
			fail(EXIT_DATA, "a standard stream is closed");
}

static const struct zone *open_zone(const char *option, const char *name)
{
	const struct zone *const zone = zone_open(name);
	if (!zone)
		fail(EXIT_USAGE, "%s \"%s\" is no known zone (give one like Europe/Berlin, +05:30 or local)", option,
		     show_name(name).text);
	return zone;
}

static instant read_bound(const char *option, const char *text, instant now, instant otherwise)
{
	instant bound = otherwise;
	const char *const problem =
	        text ? bound_parse(text, call.settings.input.form.format, call.settings.zone, now, &bound) : NULL;
	if (problem)
		fail(EXIT_USAGE, "%s \"%s\" %s", option, show_name(text).text, problem);
	return bound;
}

static void settle_times(struct run_settings *settings)
{
	settings->zone_is_given = zone_name != NULL;
	settings->zone = zone_name ? open_zone("--zone", zone_name) : zone_utc();
	settings->input.zone_is_given = input_zone_name != NULL;
	settings->input.form.zone = input_zone_name ? open_zone("--input-zone", input_zone_name) : settings->zone;
	const instant true_now = instant_now(), now = read_bound("--now", now_text, true_now, true_now);
	settings->now_is_given = now_text != NULL;
	settings->input.form.now = now;
	settings->since = read_bound("--since", since_text, now, NO_TIME);
	settings->until = read_bound("--until", until_text, now, END_OF_TIME);
	if (settings->since > settings->until)
		fail(EXIT_USAGE, "--since \"%s\" is after --until \"%s\"", show_name(since_text).text,
		     show_name(until_text).text);
}

static void settle_input(struct input_options *input)
{
	struct input_settings *const settings = &input->settings;
	settings->format = settings->format ? settings->format : format_named("tsv");
	input->nulls = (struct nulls){ null_spellings.at, null_spellings.count };
	const bool is_delimited = !settings->format->columns && !settings->format->names_in_rows;
	const char *const misfit = settings->delimiter && !is_delimited             ? "-d"
	                           : settings->no_header && !is_delimited           ? "-N"
	                           : settings->columns && settings->format->columns ? "-c"
	                                                                            : NULL;
	if (misfit)
		fail(EXIT_USAGE, "%s does not go with -f %s", misfit, settings->format->name);
	if (settings->columns && (!settings->columns[0] || strpbrk(settings->columns, "\t\r\n")))
		fail(EXIT_USAGE, "--columns needs names, with commas between them");
	settings->no_header &= !settings->columns;
}

void cli_parse(const struct command *command, int argc, char **argv)
{
	enum { DEFAULT_THREADS_MAX = 8 };
	occupy_closed_streams();
	platform_tune_heap();
	call.operands = options_parse(command, argc, argv);
	struct run_settings *const settings = &call.settings;
	if (settings->threads == 0)
		settings->threads = MIN(platform_cpu_count(), DEFAULT_THREADS_MAX);
	settings->bucket = arena_copy(&copies, span_of(bucket_name ? bucket_name : "bucket"));
	if (span_trim(settings->bucket).len == 0)
		fail(EXIT_USAGE, "--bucket needs a name");
	if (call.delay >= 0 && !settings->live)
		fail(EXIT_USAGE, "--delay needs --live");
	settings->skip_bad |= settings->reject_path != NULL;
	settle_times(settings);
	settle_input(&settings->input);
}

const char *cli_operand(const char *name)
{
	if (call.operands_taken == call.operands.count)
		fail(EXIT_USAGE, "%s is missing (--help shows the usage)", name);
	return call.operands.at[call.operands_taken++];
}

struct interval cli_interval_operand(void)
{
	const char *const text = cli_operand("INTERVAL");
	struct interval interval;
	const char *const problem = option_interval(&interval, text);
	if (problem)
		fail(EXIT_USAGE, "INTERVAL \"%s\" %s", show_name(text).text, problem);
	return interval;
}

struct grid cli_grid(struct interval length)
{
	struct grid grid;
	const char *const problem =
	        grid_init(&grid, length, call.hop, call.origin, call.settings.zone, call.settings.input.form.now);
	if (problem)
		fail(EXIT_USAGE, "%s", problem);
	return grid;
}

void cli_use_files(void)
{
	while (call.operands_taken < call.operands.count)
		LIST_ADD(sources, (struct source){ .path = cli_operand("FILE") });
	if (sources.count == 0)
		LIST_ADD(sources, (struct source){ .path = "-" });
	call.settings.input.sources = sources.at;
	call.settings.input.source_count = sources.count;
}

struct output *cli_output(bool may_chart)
{
	if (call.style == STYLE_CHART && (!may_chart || call.settings.live))
		fail(EXIT_USAGE, "-o chart is for tsagg without --live");
	struct run_settings *const settings = &call.settings;
	if (call.style != STYLE_CHART)
		return call.style == STYLE_TABLE ? output_table(call.omit_header, settings->live)
		                                 : output_tsv(call.omit_header);
	const char *const labels = settings->time_out;
	settings->time_out = NULL;
	return output_chart(call.omit_header, settings->input.form, settings->zone, labels);
}

/* The options that say how the input is laid out. */
#include "cli/cli.h"
#include "input/formats/pattern.h"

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
	const bool names_tab = strcmp(argument, "\\t") == 0 || span_equal_folded(span_of(argument), SPAN("tab"));
	const char *const byte = names_tab ? "\t" : argument;
	*(char *)target = byte[0];
	if (strlen(byte) != 1)
		return "is not one byte";
	return is_line_end(byte[0]) || byte[0] == '"' ? "cannot separate cells" : NULL;
}

const struct option_spec input_option_specs[] = {
	{ 'f', "format", "FORMAT", option_format, SETTING(input.settings.format),
	  "tsv, csv, words, jsonl, logfmt, access, syslog, log" },
	{ 0, "pattern", "TEMPLATE", option_text, SETTING(input.settings.pattern),
	  "cut lines into columns, as in '$ip [$time] $message'" },
	{ 'd', "delimiter", "CHAR", option_delimiter, SETTING(input.settings.delimiter),
	  "what is between cells, if not a tab" },
	{ 'c', "columns", "NAMES", option_list, SHARED_LIST(settings.input.settings.columns),
	  "name the columns of input with no header" },
	{ 'N', "no-header", NULL, option_flag, SETTING(input.settings.no_header), "call them c1, c2, ..." },
	{ 0 },
};

/* The option that the format has no use for, or NULL. */
static const char *misfit_option(const struct input_settings *settings)
{
	const bool is_delimited = !settings->format->columns && !settings->format->names_in_rows;
	if (settings->delimiter && (!is_delimited || settings->format == format_named("words")))
		return "-d";
	if (settings->no_header && !is_delimited)
		return "-N";
	return settings->columns && settings->format->columns ? "-c" : NULL;
}

static void use_pattern(struct run_settings *run)
{
	struct input_settings *const settings = &run->input.settings;
	if (settings->format)
		fail(EXIT_USAGE, "-f does not go with --pattern");
	const struct pattern *const pattern = pattern_compile(settings->pattern);
	settings->format = &pattern->format;
	if (misfit_option(settings))
		fail(EXIT_USAGE, "%s does not go with --pattern", misfit_option(settings));
	if (!run->time_names)
		run->time_names = pattern->time_name;
}

void resolve_input_options(struct options *options)
{
	struct input_settings *const settings = &options->settings.input.settings;
	if (settings->pattern)
		use_pattern(&options->settings);
	if (!settings->format && settings->delimiter)
		settings->format = format_named("tsv");
	const char *const misfit = settings->format ? misfit_option(settings) : NULL;
	if (misfit)
		fail(EXIT_USAGE, "%s does not go with -f %s", misfit, settings->format->name);
	if (settings->columns && (!settings->columns[0] || strpbrk(settings->columns, "\t\r\n")))
		fail(EXIT_USAGE, "--columns needs names, with commas between them");
	settings->no_header &= !settings->columns;
}

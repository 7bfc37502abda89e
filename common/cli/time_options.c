/* The options about times, zones, ranges and windows. */
#include "cli/cli.h"
#include "time/bound.h"

static const char *option_time_format(void *target, const char *argument)
{
	const char *const problem = time_format_problem(argument);
	return problem ? problem : option_text(target, argument);
}

const struct option_spec time_form_options[] = {
	{ 'F', "time-format", "FORM", option_time_format, SETTING(input.form.format),
	  "s, ms, us, ns, serial or a strptime format" },
	{ 0, "input-zone", "ZONE", option_text, SHARED(input_zone), "the zone of times that carry none" },
	{ 0 },
};

const struct option_spec time_options[] = {
	{ 't', "time", "COL", option_text, SETTING(time_names), "the time column; date,time joins two" },
	{ 0, "bucket", "NAME", option_cell_text, SHARED(bucket), "the window column, if not bucket" },
	{ 0, "ending", NULL, option_flag, SETTING(ending), "each time closes the period that it measures" },
	{ 0 },
};

const struct option_spec range_options[] = {
	{ 0, "since", "T", option_text, SHARED(since), "from this time on, or this long ago: 90m, yesterday" },
	{ 0, "until", "T", option_text, SHARED(until), "up to this time, and without it" },
	{ 0 },
};

const struct option_spec now_options[] = {
	{ 0, "now", "TIME", option_text, SHARED(now), "take this for the present" },
	{ 0 },
};

const struct option_spec zone_options[] = {
	{ 'z', "zone", "ZONE", option_text, SHARED(zone), "Europe/Berlin, +05:30 or local; UTC if not given" },
	{ 0 },
};

const struct option_spec grid_options[] = {
	{ 0, "origin", "TIME", option_text, SHARED(origin), "a window starts at this time" },
	{ 0 },
};

const struct option_spec window_output_options[] = {
	{ 0, "hop", "H", option_interval, SHARED(hop), "start a window every H" },
	{ 0, "time-out", "FORM", option_time_format, SETTING(time_out), "write window starts in a form of -F" },
	{ 0 },
};

static const struct zone *open_zone(const char *option, const char *name)
{
	const struct zone *const zone = zone_open(name);
	if (!zone)
		fail(EXIT_USAGE, "%s \"%s\" is no known zone (give one like Europe/Berlin, +05:30 or local)", option,
		     show_name(name).text);
	return zone;
}

static instant read_bound(const struct options *options, const char *option, const char *text, instant now,
                          instant otherwise)
{
	instant bound = otherwise;
	const char *const problem =
	        text ? bound_parse(text, options->settings.input.form.format, options->settings.zone, now, &bound)
	             : NULL;
	if (problem)
		fail(EXIT_USAGE, "%s \"%s\" %s", option, show_name(text).text, problem);
	return bound;
}

void resolve_time_options(struct options *options)
{
	struct run_settings *const settings = &options->settings;
	zones_init();
	settings->zone_is_given = options->zone != NULL;
	settings->zone = options->zone ? open_zone("--zone", options->zone) : zone_utc();
	settings->input.zone_is_given = options->input_zone != NULL;
	settings->input.form.zone =
	        options->input_zone ? open_zone("--input-zone", options->input_zone) : settings->zone;
	settings->input.form.zone_is_known = options->zone || options->input_zone;
	const instant true_now = instant_now(), now = read_bound(options, "--now", options->now, true_now, true_now);
	settings->now_is_given = options->now != NULL;
	settings->input.form.now = now;
	settings->since = read_bound(options, "--since", options->since, now, NO_TIME);
	settings->until = read_bound(options, "--until", options->until, now, END_OF_TIME);
	settings->uses_real_clock |= (options->since && bound_is_relative(options->since, settings->zone, now)) ||
	                             (options->until && bound_is_relative(options->until, settings->zone, now));
	if (settings->since > settings->until)
		fail(EXIT_USAGE, "--since \"%s\" is after --until \"%s\"", show_name(options->since).text,
		     show_name(options->until).text);
}

/* Which of tsagg's options go together. */
#include "agg/engine.h"

static instant first_window_due(const void *context, instant time)
{
	const struct agg_spec *const spec = context;
	return grid_first(spec->grid, time).end + spec->delay;
}

static void prepare_live(struct agg_spec *spec, struct run_settings *settings)
{
	if (spec->fill == FILL_LINEAR)
		fail(EXIT_USAGE, "--fill linear needs later values, and does not go with --live");
	const duration interval = spec->grid->length.length + spec->grid->length.months * 31 * DAY;
	if (spec->delay < 0)
		spec->delay = 20 * SECOND;
	const duration least = spec->delay + interval;
	if (spec->stale_after > 0 && spec->stale_after < least) {
		char text[INTERVAL_TEXT_MAX];
		const size_t len = interval_write((struct interval){ .length = least }, text);
		note("--stale-after is raised to %.*s, the delay plus the interval", (int)len, text);
	}
	spec->stale_after = MAX(spec->stale_after > 0 ? spec->stale_after : 5 * interval, least);
	settings->input.record_pause = spec->delay;
	settings->first_due = first_window_due;
	settings->first_due_context = spec;
}

void agg_prepare(struct agg_spec *spec, struct run_settings *settings)
{
	if (!spec->grid && (settings->live || spec->fill != FILL_NONE))
		fail(EXIT_USAGE, "%s needs -i, which tells where each window ends",
		     settings->live ? "--live" : "--fill");
	if (spec->snapshot && (spec->grid || spec->merge || settings->ending))
		fail(EXIT_USAGE, "--snapshot makes its own windows, and does not go with %s",
		     spec->grid    ? "-i"
		     : spec->merge ? "--merge"
		                   : "--ending");
	if (interval_is_set(spec->resolution) && !spec->grid)
		fail(EXIT_USAGE, "--resolution needs -i");
	if (settings->live)
		prepare_live(spec, settings);
}

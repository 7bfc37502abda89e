/* Which of tsagg's options go together. */
#include "agg/engine.h"

static instant first_window_due(const void *context, instant time)
{
	const struct agg_call *const call = context;
	return grid_first(call->grid, time).end + call->delay;
}

static void prepare_live(struct agg_call *call, struct run_settings *settings)
{
	if (call->fill == FILL_LINEAR)
		fail(EXIT_CALL, "--fill linear needs later values, and does not go with --live");
	const duration interval = call->grid->length.length + call->grid->length.months * 31 * DAY;
	if (call->delay < 0)
		call->delay = 20 * SECOND;
	const duration least = call->delay + interval;
	if (call->stale_after > 0 && call->stale_after < least) {
		char text[INTERVAL_TEXT_MAX];
		const size_t len = interval_write((struct interval){ .length = least }, text);
		note("--stale-after is raised to %.*s, the delay plus the interval", (int)len, text);
	}
	call->stale_after = MAX(call->stale_after > 0 ? call->stale_after : 5 * interval, least);
	settings->input.record_pause = call->delay;
	settings->first_due = first_window_due;
	settings->first_due_context = call;
}

void agg_prepare(struct agg_call *call, struct run_settings *settings)
{
	if (!call->grid && (settings->live || call->fill != FILL_NONE))
		fail(EXIT_CALL, "%s needs -i, which tells where each window ends",
		     settings->live ? "--live" : "--fill");
	if (call->snapshot && (call->grid || call->merge || settings->ending))
		fail(EXIT_CALL, "--snapshot makes its own windows, and does not go with %s",
		     call->grid    ? "-i"
		     : call->merge ? "--merge"
		                   : "--ending");
	if (interval_is_set(call->resolution) && !call->grid)
		fail(EXIT_CALL, "--resolution needs -i");
	if (settings->live)
		prepare_live(call, settings);
}

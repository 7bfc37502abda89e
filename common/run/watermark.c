/* The watermark of a run: a live stream's clock less the delay, or under --state where the last run left it. */
#include "run/internal.h"

bool run_has_watermark(const struct run *run)
{
	return run->settings->live;
}

instant run_watermark(const struct run *run)
{
	if (!run->settings->live)
		return run->is_resumed ? run->earlier_watermark : NO_TIME;
	return run->clock.reading == NO_TIME ? NO_TIME : run->clock.reading - run->settings->delay;
}

static void note_future_row(struct run *run, const struct batch *batch, size_t row)
{
	if (run->noted_future)
		return;
	run->noted_future = true;
	const struct bad_row about = run_about_time(run, batch, row, "is in the future, so it does not move the clock",
	                                            "-z gives the zone of local times");
	run_note(run, batch->worker, &about);
}

bool run_admit_row(struct run *run, struct batch *batch, size_t row, instant closing)
{
	if (run->settings->live)
		run_await_turn(run, batch->worker);
	const instant as_written = batch->times[row] + (run->settings->ending ? 1 : 0);
	if (closing <= run_watermark(run))
		batch_reject(batch, row,
		             run_about_time(run, batch, row, "is in a window that is closed", "--delay waits longer"));
	else if (run->settings->live && !clock_see(&run->clock, as_written))
		note_future_row(run, batch, row);
	return !batch->dropped[row];
}

/* The stages that read each row's time, and keep the rows within --since and --until. */
#include "run/internal.h"

#include <stdlib.h>

/* What one worker keeps. */
struct time_local {
	struct time_cursor cursor;
	struct bad_row repeated; /* the first time in its block that occurs twice; no problem if there is none */
	struct buf repeated_text;
};

struct time_stage {
	struct stage stage;
	struct run *run;
	struct time_local *locals;
	atomic_bool noted_repeated;
};

struct bad_row run_about_time(const struct run *run, const struct batch *batch, size_t row, const char *problem,
                              const char *hint)
{
	return (struct bad_row){ .line = batch->lines[row],
		                 .column = run->time_typing->name,
		                 .text = batch->cells[run->time.columns[run->time.count - 1]][row],
		                 .problem = problem,
		                 .hint = hint };
}

bool run_has_range(const struct run *run)
{
	return run->settings->since != NO_TIME || run->settings->until != END_OF_TIME;
}

/* A time with no year is placed by now, which a run that lasts for days must keep up with. */
static void follow_now(const struct run *run, struct time_cursor *cursor)
{
	const struct run_settings *const settings = run->settings;
	if (settings->now_is_given && !settings->live)
		return;
	const instant now = settings->live ? run->clock.now : instant_now();
	const instant assumed = cursor->now ? cursor->now : settings->input.form.now;
	if (now - assumed < DAY / 24)
		return;
	cursor->now = now;
	time_reader_free(cursor->reader);
	cursor->reader = NULL;
}

static void read_times(struct time_stage *stage, struct batch *batch)
{
	const struct run *const run = stage->run;
	struct time_local *const local = &stage->locals[batch->worker->index];
	follow_now(run, &local->cursor);
	const struct span *const cells = time_column_cells(&run->time, batch);
	instant *const times = typing_times(run->time_typing, &local->cursor, cells, batch, NULL);
	const struct time_findings findings = local->cursor.findings;
	for (size_t row = 0; findings.unread > 0 && row < batch->count; row++)
		if (times[row] == NO_TIME)
			batch_reject(batch, row,
			             run_about_time(run, batch, row, "is no time, and every row needs one", NULL));
	if (findings.repeated_at < batch->count && !local->repeated.problem && !stage->noted_repeated) {
		local->repeated = run_about_time(
		        run, batch, findings.repeated_at,
		        "occurs twice on the local clock; this and any like it are read as the earlier", NULL);
		local->repeated_text.len = 0;
		buf_add(&local->repeated_text, cells[findings.repeated_at]);
		local->repeated.text = buf_span(&local->repeated_text);
	}
	if (findings.off_utc_at < batch->count && run->offsets_need_zone) {
		struct bad_row bad = run_about_time(run, batch, findings.off_utc_at,
		                                    "is a window of another zone than UTC", "-z names that zone");
		bad.severity = BAD_USAGE;
		batch_reject(batch, findings.off_utc_at, bad);
	}
	batch->times = times;
	if (run->settings->ending)
		for (size_t row = 0; row < batch->count; row++)
			times[row]--;
}

static bool is_kept(const struct run *run, instant time)
{
	return time < run->settings->until && (time >= run->settings->since || run->keeps_early_rows);
}

static void push_with_times(struct stage *stage, struct batch *batch)
{
	struct time_stage *const own = (struct time_stage *)stage;
	const struct run *const run = own->run;
	read_times(own, batch);
	if (run_has_range(run))
		for (size_t row = 0; row < batch->count; row++)
			if (!is_kept(run, batch->times[row]))
				batch_drop(batch, row);
	batch_remove_dropped(batch);
	if (run->keeps_early_rows && run->settings->since != NO_TIME)
		for (size_t row = 0; row < batch->count; row++)
			if (batch->times[row] < run->settings->since)
				batch_drop(batch, row);
	stage_push(stage->next, batch);
}

static void flush(struct stage *stage, struct worker *worker)
{
	struct time_stage *const own = (struct time_stage *)stage;
	struct time_local *const local = &own->locals[worker->index];
	stage_flush(stage->next, worker);
	if (local->repeated.problem && !own->noted_repeated && !worker->stopped) {
		own->noted_repeated = true;
		run_note(own->run, worker, &local->repeated);
	}
	local->repeated.problem = NULL;
}

/* A row whose time cannot be read stays, so that a filter may drop it before it counts as bad. */
static void push_within_range(struct stage *stage, struct batch *batch)
{
	const struct time_stage *const own = (struct time_stage *)stage;
	const struct run *const run = own->run;
	struct time_cursor *const cursor = &own->locals[batch->worker->index].cursor;
	follow_now(run, cursor);
	const bool *const none_needed = memset(BATCH_VECTOR(batch, bool), 0, batch->count * sizeof(bool));
	instant *const times =
	        typing_times(run->time_typing, cursor, time_column_cells(&run->time, batch), batch, none_needed);
	for (size_t row = 0; row < batch->count; row++) {
		if (times[row] == NO_TIME) {
			times[row] = END_OF_TIME; /* so that nothing excuses it */
			continue;
		}
		times[row] -= run->settings->ending;
		if (!is_kept(run, times[row]))
			batch_drop(batch, row);
	}
	batch->times = times;
	batch_remove_dropped(batch);
	stage_push(stage->next, batch);
}

static void release(struct stage *stage)
{
	struct time_stage *const own = (struct time_stage *)stage;
	for (size_t thread = 0; thread < run_threads(own->run); thread++) {
		time_reader_free(own->locals[thread].cursor.reader);
		buf_free(&own->locals[thread].repeated_text);
	}
	free(own->locals);
}

static struct stage *new_stage(struct run *run, const struct stage_ops *ops)
{
	struct time_stage *const stage = STAGE_NEW(struct time_stage, ops);
	stage->run = run;
	stage->locals = NEW(struct time_local, run_threads(run));
	return &stage->stage;
}

struct stage *time_stage_new(struct run *run)
{
	static const struct stage_ops ops = { .push = push_with_times, .flush = flush, .release = release };
	return new_stage(run, &ops);
}

struct stage *range_stage_new(struct run *run)
{
	static const struct stage_ops ops = { .push = push_within_range, .release = release };
	return new_stage(run, &ops);
}

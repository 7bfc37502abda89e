/* The stages that read each row's time, and keep the rows within --since and --until. */
#include "run/internal.h"
#include "run/sorted.h"
#include "run/time_order.h"

#include <stdlib.h>

struct time_stage {
	struct stage stage;
	struct run *run;
	struct time_cursor *cursors; /* one for each worker */
	struct time_order *order;    /* in the first of these stages, which sees every row; else NULL */
	struct sorted *sorted;       /* likewise, under --sorted */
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

bool run_dates_by_file(const struct run *run, const struct block *block)
{
	return block->file_modified != 0 && !run->settings->now_is_given;
}

void run_anchor_years(const struct run *run, struct run_thread *thread)
{
	const struct run_settings *const settings = run->settings;
	/* A run may last for days. Each new anchor empties the readers' caches, so it follows now by the hour. */
	if (settings->live || !settings->now_is_given) {
		const instant now = settings->live ? run->clock.now : instant_now();
		if (now - (thread->now != 0 ? thread->now : settings->input.form.now) >= DAY / 24)
			thread->now = now;
	}
	thread->worker.year_anchor = run_dates_by_file(run, &thread->block) ? thread->block.file_modified : thread->now;
}

/* `active` is as for typing_times. */
static instant *read_in_order(const struct time_stage *stage, struct batch *batch, const bool *active)
{
	struct time_cursor *const cursor = &stage->cursors[batch->worker->index];
	const struct span *const cells = time_column_cells(&stage->run->time, batch);
	instant *const times = typing_times(stage->run->time_typing, cursor, cells, batch, active);
	if (stage->order)
		time_order_apply(stage->order, batch, cells, times, cursor->findings);
	if (stage->sorted)
		sorted_check(stage->sorted, batch, times);
	return times;
}

static void read_times(struct time_stage *stage, struct batch *batch)
{
	const struct run *const run = stage->run;
	instant *const times = read_in_order(stage, batch, NULL);
	const struct time_findings findings = stage->cursors[batch->worker->index].findings;
	for (size_t row = 0; findings.unread > 0 && row < batch->count; row++)
		if (times[row] == NO_TIME)
			batch_reject(batch, row,
			             run_about_time(run, batch, row, "is no time, and every row needs one", NULL));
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
	const struct time_stage *const own = (struct time_stage *)stage;
	if (own->order && !time_order_end_block(own->order, worker))
		return;
	if (own->sorted && !sorted_end_block(own->sorted, worker))
		return;
	stage_flush(stage->next, worker);
}

static void finish(struct stage *stage)
{
	const struct time_stage *const own = (struct time_stage *)stage;
	if (own->order)
		time_order_finish(own->order);
	stage_finish(stage->next);
}

/* A row outside the range is not checked further. One whose time cannot be read stays, so that a filter may drop it
 * before it counts as bad. */
static void push_before_filters(struct stage *stage, struct batch *batch)
{
	const struct time_stage *const own = (struct time_stage *)stage;
	const struct run *const run = own->run;
	instant *const times = read_in_order(own, batch, batch_no_rows(batch));
	if (run_has_range(run)) {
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
	}
	batch_remove_dropped(batch);
	stage_push(stage->next, batch);
}

static void release(struct stage *stage)
{
	struct time_stage *const own = (struct time_stage *)stage;
	for (size_t thread = 0; thread < run_threads(own->run); thread++)
		time_reader_free(own->cursors[thread].reader);
	free(own->cursors);
	if (own->order)
		time_order_free(own->order);
	sorted_free(own->sorted);
}

static struct stage *new_stage(struct run *run, const struct stage_ops *ops, bool is_first)
{
	struct time_stage *const stage = STAGE_NEW(struct time_stage, ops);
	stage->run = run;
	stage->cursors = NEW(struct time_cursor, run_threads(run));
	stage->order = is_first ? time_order_new(run) : NULL;
	stage->sorted = is_first && run->settings->sorted ? sorted_new(run) : NULL;
	return &stage->stage;
}

struct stage *time_stages_new(struct run *run, struct stage *filters)
{
	static const struct stage_ops before = {
		.push = push_before_filters, .flush = flush, .finish = finish, .release = release
	};
	static const struct stage_ops after = {
		.push = push_with_times, .flush = flush, .finish = finish, .release = release
	};
	const bool one_sees_all = run->reads_time && !filters;
	const bool reads_first = !one_sees_all && (run_has_range(run) || run_times_depend_on_order(run));
	struct stage *chain = reads_first ? new_stage(run, &before, true) : NULL;
	stage_append(&chain, filters);
	if (run->reads_time)
		stage_append(&chain, new_stage(run, &after, !reads_first));
	return chain;
}

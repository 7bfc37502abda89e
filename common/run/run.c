#include "run/run.h"

#include "input/parser.h"
#include "run/report.h"
#include "run/state.h"

#include <stdlib.h>

/* Smaller input starts no thread. */
#ifndef BYTES_WORTH_THREADS
#define BYTES_WORTH_THREADS (256 << 10)
#endif

/* Of a row's position, for its place in its block, which has far fewer rows than these can count. */
enum { POSITION_BITS = 26 };

struct thread {
	struct worker worker;
	struct parser *parser;
	struct batch *batch;
	struct block block;
	bool in_turn;
	uint64_t good_rows;
	instant now;
	struct bad_row repeated_time; /* the first in this block; no problem if there is none */
	struct buf repeated_text;
};

static struct thread *thread_of(struct worker *worker)
{
	return (struct thread *)worker; /* its first member */
}

static void enter_turn(struct thread *thread)
{
	struct run *const run = thread->worker.run;
	if (thread->in_turn)
		return;
	turnstile_enter(&run->order, thread->block.number);
	thread->in_turn = true;
	report_start_block(&run->report, &thread->block);
}

static void flush(struct thread *thread)
{
	struct worker *const worker = &thread->worker;
	enter_turn(thread);
	if (worker->out.len > 0)
		worker->run->output->write(worker->run->output, buf_span(&worker->out));
	worker->out.len = 0;
}

void worker_flush_if_full(struct worker *worker)
{
	enum { FULL = 512 << 10 };
	if (worker->out.len >= FULL)
		flush(thread_of(worker));
}

static struct bad_row about_time(const struct run *run, const struct batch *batch, size_t row, const char *problem,
                                 const char *hint)
{
	return (struct bad_row){ .line = batch->lines[row],
		                 .column = run->time_typing->name,
		                 .text = batch->cells[run->time.columns[run->time.count - 1]][row],
		                 .problem = problem,
		                 .hint = hint };
}

static void note_future_row(struct worker *worker, const struct batch *batch, size_t row)
{
	struct run *const run = worker->run;
	if (run->noted_future)
		return;
	run->noted_future = true;
	enter_turn(thread_of(worker));
	const struct bad_row about = about_time(run, batch, row, "is in the future, so it does not move the clock",
	                                        "-z gives the zone of local times");
	report_note(&run->report, &thread_of(worker)->block, &about);
}

bool run_admit_live_row(struct worker *worker, struct batch *batch, size_t row, instant closing)
{
	struct run *const run = worker->run;
	const instant as_written = batch->times[row] + (run->settings->ending ? 1 : 0);
	if (closing <= run->clock.reading)
		batch_reject(batch, row,
		             about_time(run, batch, row, "is in a window that is closed", "--delay waits longer"));
	else if (!clock_see(&run->clock, as_written))
		note_future_row(worker, batch, row);
	return !batch->dropped[row];
}

static void read_times(struct thread *thread, struct batch *batch)
{
	struct run *const run = thread->worker.run;
	const struct span *const cells = time_column_cells(&run->time, batch);
	instant *const times = typing_times(run->time_typing, &thread->worker.time, cells, batch, NULL);
	const struct time_findings findings = thread->worker.time.findings;
	for (size_t row = 0; findings.unread > 0 && row < batch->count; row++)
		if (times[row] == NO_TIME)
			batch_reject(batch, row,
			             about_time(run, batch, row, "is no time, and every row needs one", NULL));
	if (findings.repeated_at < batch->count && !thread->repeated_time.problem && !run->noted_repeated) {
		thread->repeated_time = about_time(
		        run, batch, findings.repeated_at,
		        "occurs twice on the local clock; this and any like it are read as the earlier", NULL);
		thread->repeated_text.len = 0;
		buf_add(&thread->repeated_text, cells[findings.repeated_at]);
		thread->repeated_time.text = buf_span(&thread->repeated_text);
	}
	if (findings.off_utc_at < batch->count && run->offsets_need_zone) {
		struct bad_row bad = about_time(run, batch, findings.off_utc_at, "is a window of another zone than UTC",
		                                "-z names that zone");
		bad.severity = BAD_USAGE;
		batch_reject(batch, findings.off_utc_at, bad);
	}
	batch->times = times;
	if (run->settings->ending)
		for (size_t row = 0; row < batch->count; row++)
			times[row]--;
}

static bool has_range(const struct run_settings *settings)
{
	return settings->since != NO_TIME || settings->until != END_OF_TIME;
}

static instant earliest_kept(const struct run *run)
{
	return run->keeps_early_rows ? NO_TIME : run->settings->since;
}

static bool is_within(instant time, instant from, instant until)
{
	return time >= from && time < until;
}

static void apply_range(const struct run *run, struct batch *batch)
{
	const instant since = run->settings->since, until = run->settings->until;
	const instant from = earliest_kept(run);
	for (size_t row = 0; (from != NO_TIME || until != END_OF_TIME) && row < batch->count; row++) {
		if (!is_within(batch->times[row], from, until))
			batch_drop(batch, row);
	}
	batch_remove_dropped(batch);
	for (size_t row = 0; from != since && row < batch->count; row++)
		if (batch->times[row] < since)
			batch_drop(batch, row);
}

/* A row outside the range is not checked further, not by a filter either. Its own bad time is judged after those. */
static void apply_range_first(struct thread *thread, struct batch *batch)
{
	struct run *const run = thread->worker.run;
	const instant from = earliest_kept(run);
	const bool *const none = memset(BATCH_VECTOR(batch, bool), 0, batch->count * sizeof(bool));
	batch->times =
	        typing_times(run->time_typing, &thread->worker.time, time_column_cells(&run->time, batch), batch, none);
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->times[row] == NO_TIME)
			batch->times[row] = END_OF_TIME; /* so that nothing excuses it */
		else if (!is_within(batch->times[row] -= run->settings->ending, from, run->settings->until))
			batch_drop(batch, row);
	}
	batch_remove_dropped(batch);
}

static void take_batch(struct thread *thread, struct batch *batch)
{
	struct run *const run = thread->worker.run;
	const size_t rows = batch->count, bad_lines = batch->bad.count;
	for (size_t i = 0; i < run->late_columns.count; i++) {
		const size_t column = run->late_columns.at[i];
		typing_await_type(run_table(run)->columns.at[column].typing, batch->cells[column], batch);
	}
	if (run->filters.count > 0 && has_range(run->settings))
		apply_range_first(thread, batch);
	for (size_t i = 0; i < run->filters.count && batch->count > 0; i++) {
		run->filters.at[i].take(run->filters.at[i].context, &thread->worker, batch);
		batch_remove_dropped(batch);
	}
	if (run->reads_time && batch->count > 0) {
		read_times(thread, batch);
		apply_range(run, batch);
	}
	if (batch->count > 0)
		run->step.take(run->step.context, &thread->worker, batch);
	batch->position += rows;
	thread->good_rows += rows - (batch->bad.count - bad_lines);
	worker_flush_if_full(&thread->worker);
}

static void end_block(struct thread *thread)
{
	struct run *const run = thread->worker.run;
	flush(thread);
	if (thread->repeated_time.problem && !run->noted_repeated && !thread->batch->stopped) {
		run->noted_repeated = true;
		report_note(&run->report, &thread->block, &thread->repeated_time);
	}
	report_bad_rows(&run->report, &thread->block, thread->batch);
	if (run_table(run)->whole_rows || run_table(run)->takes_any)
		report_late_names(&run->report, &thread->block, &thread->parser->late_names);
	report_end_block(&run->report, &thread->block, thread->parser->lines, thread->good_rows);
}

static void take_block(struct thread *thread)
{
	struct batch *const batch = thread->batch;
	thread->in_turn = false;
	thread->good_rows = 0;
	thread->repeated_time.problem = NULL;
	batch->block = thread->block.number;
	batch->position = (uint64_t)thread->block.number << POSITION_BITS;
	parser_start(thread->parser, thread->block.text, thread->block.layout);
	while (!parser_is_done(thread->parser) && !batch->stopped) {
		batch_clear(batch);
		parser_fill(thread->parser, batch);
		take_batch(thread, batch);
	}
	end_block(thread);
}

/* A time with no year is placed by now, which a run that lasts for days must keep up with. */
static void follow_now(struct thread *thread)
{
	struct run *const run = thread->worker.run;
	const instant now = run->settings->live ? run->clock.now : instant_now();
	if (!run->reads_time || (run->settings->now_is_given && !run->settings->live) || now - thread->now < DAY / 24)
		return;
	thread->now = thread->worker.time.now = now;
	time_reader_free(thread->worker.time.reader);
	thread->worker.time.reader = NULL;
}

static size_t rows_in_batch(const struct table *table)
{
	enum { CELLS_IN_BATCH = 1 << 14 };
	size_t cells = 1;
	for (size_t column = 0; column < table->columns.count; column++)
		cells += table->whole_rows || table->columns.at[column].used;
	return MAX(MIN(BATCH_ROWS, CELLS_IN_BATCH / cells), 8);
}

static void *work(void *argument)
{
	struct run *const run = argument;
	const struct run_settings *const settings = run->settings;
	struct table *const table = run_table(run);
	struct thread thread = { .worker = { .run = run, .index = run->next_worker++ },
		                 .parser = parser_new(&settings->input.settings, table),
		                 .batch = batch_new(table->columns.count, rows_in_batch(table)),
		                 .now = settings->input.form.now };
	thread.batch->stop_at_bad = !settings->skip_bad && !settings->live;
	thread.batch->order = &run->order;
	thread.batch->excused_before = run->keeps_early_rows ? settings->since : NO_TIME;
	size_t bytes = 0;
	for (duration timeout = NO_TIMEOUT; input_next(run->input, &thread.block, timeout);) {
		if (thread.worker.index == 0 && bytes < BYTES_WORTH_THREADS &&
		    (bytes += thread.block.bytes_read) >= BYTES_WORTH_THREADS)
			while (run->thread_pool.count + 1 < run_threads(run) &&
			       thread_pool_start(&run->thread_pool, work, run))
				continue;
		if (settings->live)
			clock_wait(&run->clock, thread.block.waited);
		follow_now(&thread);
		take_block(&thread);
		if (settings->live) {
			timeout = clock_time_until(
			        &run->clock, run->step.tick(run->step.context, &thread.worker, run->clock.reading));
			flush(&thread);
		} else if (settings->streams && run->output->waited) {
			run->output->waited(run->output, thread.block.waited);
			timeout = SECOND / 4;
		}
		turnstile_leave(&run->order);
	}
	parser_free(thread.parser);
	batch_free(thread.batch);
	block_free(&thread.block);
	buf_free(&thread.repeated_text);
	buf_free(&thread.worker.out);
	time_reader_free(thread.worker.time.reader);
	return NULL;
}

void run_rows(struct run *run, struct step step, struct output *output)
{
	const struct run_settings *const settings = run->settings;
	if (has_range(settings))
		run_need_time(run);
	struct table *const table = run_table(run);
	for (size_t column = 0; column < table->columns.count; column++)
		if (table->columns.at[column].used && table->columns.at[column].typing->late)
			LIST_ADD(run->late_columns, column);
	run->step = step;
	run->output = output;
	report_open(&run->report, settings, input_total_bytes(run->input));
	work(run);
	thread_pool_join(&run->thread_pool);
	if (report_close(&run->report) != EXIT_OK)
		run_mark_failed(run);
}

#include "run/run.h"

#include "input/parser.h"
#include "run/internal.h"
#include "run/state.h"

#include <stdlib.h>

/* Smaller input starts no thread. */
#ifndef BYTES_WORTH_THREADS
#define BYTES_WORTH_THREADS (256 << 10)
#endif

/* Of a row's position, for its place in its block, which has far fewer rows than these can count. */
enum { POSITION_BITS = 26 };

void run_await_turn(struct run *run, struct worker *worker)
{
	struct run_thread *const thread = (struct run_thread *)worker;
	if (thread->in_turn)
		return;
	worker_await_turn(worker);
	thread->in_turn = true;
	report_start_block(&run->report, &thread->block);
}

void run_note(struct run *run, struct worker *worker, const struct bad_row *about)
{
	run_await_turn(run, worker);
	report_note(&run->report, &((struct run_thread *)worker)->block, about);
}

static void push_batch(struct run *run, struct run_thread *thread)
{
	struct batch *const batch = thread->batch;
	const size_t rows = batch->count, bad_lines = thread->worker.bad.count;
	for (size_t i = 0; i < run->late_columns.count; i++) {
		const size_t column = run->late_columns.at[i];
		typing_await_type(run->schema->columns.at[column].typing, batch->cells[column], batch);
	}
	stage_push(run->first_stage, batch);
	batch->position += rows;
	thread->good_rows += rows - (thread->worker.bad.count - bad_lines);
}

/* Returns in the block's turn. */
static void process_block(struct run *run, struct run_thread *thread)
{
	const struct block *const block = &thread->block;
	thread->in_turn = false;
	thread->good_rows = 0;
	thread->worker.ticket = block->number;
	run_anchor_years(run, thread);
	thread->batch->position = (run->blocks_before + block->number) << POSITION_BITS;
	/* Its message is due before any of its output. */
	if (block->message.len > 0 || block->status != EXIT_OK)
		run_await_turn(run, &thread->worker);
	parser_start(thread->parser, block->text, block->layout);
	while (!parser_is_done(thread->parser) && !thread->worker.stopped) {
		batch_clear(thread->batch);
		parser_fill(thread->parser, thread->batch);
		push_batch(run, thread);
	}
	run_await_turn(run, &thread->worker);
	stage_flush(run->first_stage, &thread->worker);
	report_bad_rows(&run->report, block, &thread->worker);
	const struct projection *const projection = run_projection(run);
	if (projection->whole_rows || projection->takes_any)
		report_late_names(&run->report, block, &thread->parser->late_names);
	report_end_block(&run->report, block, thread->parser->lines, thread->good_rows);
	if (thread->good_rows > 0)
		run->blocks_with_rows = run->blocks_before + block->number + 1;
}

/* After a block, in its turn. Returns how long the input may stay silent before the stages must hear of it. */
static duration tell_stages_the_time(struct run *run, duration waited)
{
	if (!run_has_watermark(run))
		return run->settings->streams ? stage_idle(run->first_stage, waited) : NO_TIMEOUT;
	const instant due = stage_advance(run->first_stage, run_watermark(run));
	return clock_time_until(&run->clock, due == END_OF_TIME ? due : due + run->settings->delay);
}

static struct batch *new_input_batch(const struct run *run, struct worker *worker)
{
	const struct projection *const projection = run_projection(run);
	const size_t columns = run->schema->columns.count;
	size_t cells = 0;
	for (size_t column = 0; column < columns; column++)
		cells += projection->whole_rows || projection_has(projection, column);
	struct batch *const batch = batch_new(columns, batch_capacity(cells), worker);
	batch->row_width = columns;
	return batch;
}

static void *work(void *argument);

static void start_other_threads(struct run *run)
{
	for (size_t running = 1; running < run_threads(run); running++)
		if (!thread_pool_start(&run->thread_pool, work, run))
			return;
}

static void *work(void *argument)
{
	struct run *const run = argument;
	const struct run_settings *const settings = run->settings;
	struct run_thread thread = { .worker = { .index = run->next_worker++,
		                                 .order = &run->order,
		                                 .stops_at_bad = !settings->skip_bad && !outlasts_bad_rows(settings),
		                                 .excused_before = run->keeps_early_rows ? settings->since : NO_TIME },
		                     .parser = input_new_parser(run->input) };
	thread.batch = new_input_batch(run, &thread.worker);
	bool is_alone = thread.worker.index == 0;
	size_t bytes = 0;
	duration timeout = NO_TIMEOUT;
	while (input_next(run->input, &thread.block, timeout)) {
		bytes += thread.block.bytes_read;
		if (is_alone && bytes >= BYTES_WORTH_THREADS) {
			is_alone = false;
			start_other_threads(run);
		}
		if (settings->live)
			clock_wait(&run->clock, thread.block.waited);
		process_block(run, &thread);
		timeout = tell_stages_the_time(run, thread.block.waited);
		turnstile_leave(&run->order);
	}
	parser_free(thread.parser);
	batch_free(thread.batch);
	block_free(&thread.block);
	worker_release(&thread.worker);
	return NULL;
}

void run_rows(struct run *run, struct stage *chain)
{
	if (run_has_range(run))
		run_need_time(run);
	run_guard_real_clock(run);
	run->first_stage = time_stages_new(run, run->filters);
	run->filters = NULL;
	schema_freeze(run->schema);
	for (size_t column = 0; column < run->schema->columns.count; column++)
		if (projection_has(run_projection(run), column) && run->schema->columns.at[column].typing->late)
			LIST_ADD(run->late_columns, column);
	struct stage **link = &run->first_stage;
	while (*link)
		link = &(*link)->next;
	*link = chain;

	report_open(&run->report, run->settings, input_total_bytes(run->input));
	run->report.has_earlier_rows |= run->is_resumed;
	if (run->state)
		state_restore(run->state, run);
	stage_open(run->first_stage);
	work(run);
	thread_pool_join(&run->thread_pool);
	if (report_close(&run->report) != EXIT_OK)
		run_mark_failed(run);
	if (run->state)
		state_save(run->state, run);
	stage_finish(run->first_stage);

	*link = NULL;
	stage_free(run->first_stage);
}

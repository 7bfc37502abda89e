/* A run as the files of run/ see it. */
#pragma once

#include "run/clock.h"
#include "run/report.h"
#include "run/run.h"

/* One thread of a run, with the block that it has. */
struct run_thread {
	struct worker worker; /* first, so that a batch leads here */
	struct parser *parser;
	struct batch *batch;
	struct block block;
	bool in_turn;
	uint64_t good_rows;
};

struct run {
	const struct run_settings *settings;
	struct input *input;
	struct schema *schema;
	struct scope scope;
	enum exit_status status;

	struct time_column time;
	size_t not_time;
	struct typing *time_typing;
	struct buf why_no_time;
	bool looked_for_time, reads_time, keeps_early_rows;
	bool offsets_need_zone; /* windows are being windowed again, and no -z says whose they are */

	struct stage *filters, *first_stage;
	LIST(size_t) late_columns;

	struct thread_pool thread_pool;
	atomic_size_t next_worker;

	struct turnstile order; /* guards the rest */
	struct stream_clock clock;
	struct report report;
	bool noted_future;
};

bool run_has_range(const struct run *run);

/* worker_await_turn for one of the run's own workers, which also reports the start of its block. */
void run_await_turn(struct run *run, struct worker *worker);

/* Prints a warning about a row of the worker's block. Awaits the worker's turn. */
void run_note(struct run *run, struct worker *worker, const struct bad_row *about);

/* A finding about a row's time, for a message. */
struct bad_row run_about_time(const struct run *run, const struct batch *batch, size_t row, const char *problem,
                              const char *hint);

/* Sets batch->times, and drops the rows outside the range. */
struct stage *time_stage_new(struct run *run);

/* Goes before the filters, since a row outside the range is not checked further. */
struct stage *range_stage_new(struct run *run);

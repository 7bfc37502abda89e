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
	instant now; /* to within an hour */
};

struct run {
	const struct run_settings *settings;
	struct input *input;
	struct schema *schema;
	struct scope scope;
	size_t memory;
	struct spool *spool;
	enum exit_status status;

	struct time_column time;
	size_t not_time;
	struct typing *time_typing;
	struct buf why_no_time;
	bool looked_for_time, reads_time, keeps_early_rows;
	bool offsets_need_zone; /* windows are being windowed again, and no -z says whose they are */

	/* Under --state. */
	struct state *state;
	bool is_resumed; /* an earlier run has had rows */
	instant earlier_watermark;
	uint64_t blocks_before, blocks_with_rows; /* in earlier runs; and up to the last with a row, in this one too */
	struct time_column guessed_time;          /* by the first run */
	bool time_was_typed;                      /* there, before any time was needed */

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

/* Whether the times of the block that have no year are placed by its file's modification time. */
bool run_dates_by_file(const struct run *run, const struct block *block);

/* Sets the worker's year_anchor for its block. */
void run_anchor_years(const struct run *run, struct run_thread *thread);

/* The stages that read the time, around the filters, which it takes over; or NULL. The last sets batch->times, and
 * drops the rows outside the range. Call it before the schema is frozen. */
struct stage *time_stages_new(struct run *run, struct stage *filters);

/* time_checks.c; each may await the sample. */
void run_refuse_ambiguous_numbers(struct run *run); /* a time column of years, say, with no -F */
void run_guard_real_clock(struct run *run);         /* has zoneless times refused, if that is due */
bool run_times_depend_on_order(struct run *run);    /* judged by the first row; see run/time_order.h */

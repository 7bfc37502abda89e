/* The one way of a row: blocks over threads, then filters, the time, the time range and the tool's own step, with
 * output and bad rows in input order.
 *
 * Call run_open; ask for columns, types and the time; call run_rows once; then run_close. */
#pragma once

#include "output/output.h"
#include "run/clock.h"
#include "run/settings.h"
#include "table/time_column.h"

struct run;

/* One thread's side of a run. */
struct worker {
	struct run *run;
	size_t index;   /* below the number of threads */
	struct buf out; /* lines for the output, which are written in input order */
	struct time_cursor time;
};

/* A stage for batches. It keeps what each thread needs under the worker's index. */
struct step {
	void (*take)(void *context, struct worker *worker, struct batch *batch);
	/* Live, after each block or silence: writes what is final, and returns when more will be, or END_OF_TIME. */
	instant (*tick)(void *context, struct worker *worker, instant clock);
	void *context;
};

/* The settings must outlast the run. */
struct run *run_open(const struct run_settings *settings);
enum exit_status run_close(struct run *run);

const struct run_settings *run_settings(const struct run *run);
struct table *run_table(const struct run *run);
struct batch *run_sample(struct run *run, size_t rows);
size_t run_threads(const struct run *run);

/* The column that -t names, else `preferred` unless that is NO_COLUMN, else the sole candidate. It may be none. */
const struct time_column *run_find_time(struct run *run, size_t preferred);

void run_rule_out_time(struct run *run, size_t column); /* it is no candidate */

/* Has batch->times set, from run_find_time's column; without one it is a usage error. Under --ending each time is a
 * nanosecond earlier than written, which puts it in the window that it closes. */
const struct time_column *run_need_time(struct run *run);

/* Rows before --since reach the step, marked as dropped. */
void run_keep_early_rows(struct run *run);

/* Adds a stage that drops rows, before the time is read. */
void run_add_filter(struct run *run, struct step filter);

/* Gives every row to the step. The output may be NULL if the step puts nothing in worker->out. */
void run_rows(struct run *run, struct step step, struct output *output);

/* For a step that multiplies rows: call it now and then, to keep worker->out small. */
void worker_flush_if_full(struct worker *worker);

/* Live: rejects a row whose window is closed by the stream's clock, and else lets it move that. */
bool run_admit_live_row(struct worker *worker, struct batch *batch, size_t row, instant closing);
instant run_clock(const struct run *run);

void run_mark_failed(struct run *run); /* the run goes on, and its status will be 1 */

/* Ends the output, and returns the status. A live run that a signal stopped dies of it instead. */
int run_exit(struct run *run, struct output *output);

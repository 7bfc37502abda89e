/* Drives the rows of an input through a chain of stages: blocks over threads, then --where, the time, the time range
 * and the tool's own stages. Output and bad rows come in input order.
 *
 * Call run_open; bind the query, which asks for columns, types and the time; call run_rows once; then run_close.
 * Before run_rows, any function here may block until enough of the input has come. */
#pragma once

#include "base/spool.h"
#include "expr/expr.h"
#include "run/settings.h"
#include "table/stage.h"
#include "table/time_column.h"

struct run;

/* The settings must outlast the run. */
struct run *run_open(const struct run_settings *settings);
enum exit_status run_close(struct run *run);

/* run_close for a tool's last run. A live run that a signal stopped dies of it instead. */
int run_exit(struct run *run);

const struct run_settings *run_settings(const struct run *run);
struct input *run_input(const struct run *run);
struct schema *run_schema(const struct run *run);
struct projection *run_projection(const struct run *run);
struct scope *run_scope(struct run *run); /* of expressions over the input */
size_t run_threads(const struct run *run);
size_t run_memory(const struct run *run);       /* that its stages may hold rows in: --memory */
struct spool *run_spool(const struct run *run); /* for the rest; free every spill before run_close */

struct batch *run_await_sample(struct run *run, size_t rows); /* see input_await_sample */
enum type run_await_vote(struct run *run, size_t column);

/* Has the type of every column that is passed on, and of every expression so far, voted on. Call it last. */
void run_await_all_votes(struct run *run);

/* The column that -t names, else `preferred` unless that is NO_COLUMN, else the sole candidate. It may be none. */
const struct time_column *run_find_time(struct run *run, size_t preferred);

void run_rule_out_time(struct run *run, size_t column); /* it is no candidate */

/* Has batch->times set, from run_find_time's column; without one it is a usage error. Under --ending each time is a
 * nanosecond earlier than written, which puts it in the window that it closes. */
const struct time_column *run_need_time(struct run *run);

/* Rows before --since reach the tool's stages, marked as dropped. */
void run_keep_early_rows(struct run *run);

/* Adds a stage that drops rows, before the time is read. The run frees it. */
void run_add_filter(struct run *run, struct stage *filter);
void run_bind_where(struct run *run); /* a filter for each --where; call it once the time column is found */

/* Opens the chain, pushes every row, and finishes it. The caller frees it. */
void run_rows(struct run *run, struct stage *chain);

/* A run with a watermark advances its stages after each block. A row whose window has closed is then late.
 * Under --state this is false, since the watermark stays where the last run left it until the stages are saved. */
bool run_has_watermark(const struct run *run);
instant run_watermark(const struct run *run); /* in the worker's turn; NO_TIME before the first row */

/* Rejects a row if the watermark has reached `closing`, and else lets the row move it. A live run awaits the
 * worker's turn. */
bool run_admit_row(struct run *run, struct batch *batch, size_t row, instant closing);

void run_mark_failed(struct run *run); /* the run goes on, and its status will be 1 */

#include "run/time_order.h"

#include "run/internal.h"

#include <stdlib.h>

#define HALF_A_YEAR (184 * DAY)

/* A row for a message, which outlasts its batch. There is none while it has no problem. */
struct saved_row {
	struct bad_row about;
	struct buf text;
};

/* What one worker knows of its block. */
struct block_order {
	bool is_started;
	instant previous; /* the time of its latest row, or NO_TIME */

	struct hour_visit visit;
	bool knows_visit;
	bool has_own_visit;           /* it started one, so the one of the blocks before is over */
	bool resolved_earlier_visit;  /* that one reached its later hour here */
	struct saved_row unresolved;  /* the first row of the open visit, unless that reached its later hour */
	struct saved_row first_doubt; /* the same, of the first visit that ended so */

	instant first_yearless; /* the time of its first row, if that has no year; else NO_TIME */
	struct saved_row first_row;
};

struct time_order {
	struct run *run;
	struct block_order *blocks; /* one for each worker */

	/* As of the blocks that have had their turn. */
	struct file_order file;
	struct buf unresolved; /* the warning that is due unless the visit reaches its later hour */
	bool warned;
};

struct time_order *time_order_new(struct run *run)
{
	struct time_order *const order = NEW(struct time_order, 1);
	*order = (struct time_order){ run, NEW(struct block_order, run_threads(run)), .file.previous = NO_TIME };
	return order;
}

void time_order_free(struct time_order *order)
{
	for (size_t i = 0; i < run_threads(order->run); i++) {
		buf_free(&order->blocks[i].unresolved.text);
		buf_free(&order->blocks[i].first_doubt.text);
		buf_free(&order->blocks[i].first_row.text);
	}
	free(order->blocks);
	buf_free(&order->unresolved);
	free(order);
}

static const struct block *block_of(const struct worker *worker)
{
	return &((const struct run_thread *)worker)->block;
}

static struct block_order *block_order_of(struct time_order *order, const struct worker *worker)
{
	struct block_order *const own = &order->blocks[worker->index];
	if (!own->is_started)
		*own = (struct block_order){ .is_started = true,
			                     .previous = NO_TIME,
			                     .knows_visit = block_of(worker)->starts_file,
			                     .has_own_visit = block_of(worker)->starts_file,
			                     .unresolved.text = own->unresolved.text,
			                     .first_doubt.text = own->first_doubt.text,
			                     .first_yearless = NO_TIME,
			                     .first_row.text = own->first_row.text };
	return own;
}

static void save_row(struct saved_row *saved, struct bad_row about, struct span text)
{
	saved->text.len = 0;
	buf_add(&saved->text, text);
	saved->about = about;
	saved->about.text = buf_span(&saved->text);
}

/* Takes over what the blocks before have found, as far as this row needs it. */
static void await_past(struct time_order *order, struct block_order *own, struct worker *worker,
                       struct repeated_time *time)
{
	if (time->previous == NO_TIME && !block_of(worker)->starts_file) {
		run_await_turn(order->run, worker);
		time->previous = order->file.previous;
	}
	if (time->previous == NO_TIME) {
		const struct time_form form = typing_form(order->run->time_typing, worker);
		const struct file_order skipped = order_of_skipped_rows(order->run, block_of(worker)->source, &form);
		time->previous = skipped.previous;
		own->visit = skipped.visit;
	} else if (!own->knows_visit && repeated_time_may_continue(*time)) {
		run_await_turn(order->run, worker);
		own->visit = order->file.visit;
	}
	own->knows_visit = true;
}

/* Returns whether the row is in the later hour. */
static bool follow_visit(struct time_order *order, struct batch *batch, size_t row, struct span cell,
                         struct repeated_time time)
{
	struct block_order *const own = block_order_of(order, batch->worker);
	await_past(order, own, batch->worker, &time);
	const char *doubt = NULL;
	const bool was_later = own->visit.phase == VISIT_LATER;
	if (hour_visit_follow(&own->visit, time)) {
		if (was_later && own->visit.phase != VISIT_LATER) {
			doubt = "is a second step back within an hour that occurs twice on the local clock; "
			        "from here on its times are read as the earlier";
		} else if (!was_later && own->visit.phase == VISIT_LATER) {
			own->unresolved.about.problem = NULL;
			own->resolved_earlier_visit |= !own->has_own_visit;
		}
	} else {
		own->has_own_visit = true;
		if (own->unresolved.about.problem && !own->first_doubt.about.problem)
			save_row(&own->first_doubt, own->unresolved.about, own->unresolved.about.text);
		doubt = "occurs twice on the local clock; this and any like it are read as the earlier";
	}
	if (doubt)
		save_row(&own->unresolved, run_about_time(order->run, batch, row, doubt, NULL), cell);
	return own->visit.phase == VISIT_LATER;
}

static void shift_row(const struct run *run, struct batch *batch, size_t row, int seconds)
{
	if (!batch->time_shifts) {
		batch->time_shifts = memset(BATCH_VECTOR(batch, int), 0, batch->count * sizeof(int));
		batch->shifted_typing = run->time_typing;
	}
	batch->time_shifts[row] = seconds;
}

/* The last time among the first `count`, or else `otherwise`. */
static instant last_time(const instant *times, size_t count, instant otherwise)
{
	while (count > 0 && times[count - 1] == NO_TIME)
		count--;
	return count > 0 ? times[count - 1] : otherwise;
}

static NEVER_INLINE void resolve_repeated(struct time_order *order, struct batch *batch, const struct span *cells,
                                          instant *times, size_t first)
{
	const struct time_form form = typing_form(order->run->time_typing, batch->worker);
	instant previous = last_time(times, first, block_order_of(order, batch->worker)->previous);
	for (size_t row = first; row < batch->count; row++) {
		struct timestamp stamp;
		if (times[row] == NO_TIME)
			continue;
		if (!timestamp_parse(&form, cells[row], &stamp) && stamp.repeated) {
			const struct repeated_time time = { stamp.zone, stamp.time, previous };
			if (follow_visit(order, batch, row, cells[row], time)) {
				shift_row(order->run, batch, row, repeated_time_shift(time));
				times[row] += batch->time_shifts[row] * SECOND;
			}
		}
		previous = times[row];
	}
}

static struct bad_row about_jump(const struct run *run, const struct batch *batch, size_t row)
{
	struct bad_row bad = run_about_time(
	        run, batch, row, "has no year, and would be over six months before the row above it",
	        "years are counted back from when the file was last changed; --now gives the time of its last row");
	bad.severity = BAD_DATA;
	return bad;
}

static bool jumps_back(instant previous, instant time)
{
	return time != NO_TIME && time < previous - HALF_A_YEAR;
}

static bool is_yearless(const struct run *run, const struct batch *batch, struct span cell)
{
	const struct time_form form = typing_form(run->time_typing, batch->worker);
	struct timestamp stamp;
	return !timestamp_parse(&form, cell, &stamp) && stamp.yearless;
}

static void check_years(struct time_order *order, struct batch *batch, const struct span *cells, const instant *times,
                        size_t first)
{
	struct block_order *const own = block_order_of(order, batch->worker);
	instant previous = last_time(times, first, own->previous);
	if (previous == NO_TIME) {
		own->first_yearless = times[first];
		save_row(&own->first_row, about_jump(order->run, batch, first), cells[first]);
	}
	for (size_t row = first; row < batch->count; row++) {
		if (times[row] == NO_TIME)
			continue;
		if (UNLIKELY(jumps_back(previous, times[row])) && is_yearless(order->run, batch, cells[row]))
			batch_reject(batch, row, about_jump(order->run, batch, row));
		previous = times[row];
	}
}

void time_order_apply(struct time_order *order, struct batch *batch, const struct span *cells, instant *times,
                      struct time_findings findings)
{
	if (UNLIKELY(findings.repeated_at < batch->count))
		resolve_repeated(order, batch, cells, times, findings.repeated_at);
	if (findings.yearless_at < batch->count && run_dates_by_file(order->run, block_of(batch->worker)))
		check_years(order, batch, cells, times, findings.yearless_at);
	struct block_order *const own = block_order_of(order, batch->worker);
	own->previous = last_time(times, batch->count, own->previous);
}

static void warn_if_unresolved(struct time_order *order)
{
	if (order->unresolved.len > 0 && !order->warned && order->run->reads_time) {
		note("%s", buf_string(&order->unresolved));
		order->warned = true;
	}
	order->unresolved.len = 0;
}

static void merge_visits(struct time_order *order, const struct block_order *own, const struct block *block)
{
	if (own->resolved_earlier_visit)
		order->unresolved.len = 0;
	if (own->has_own_visit)
		warn_if_unresolved(order);
	if (own->first_doubt.about.problem && !order->warned) {
		report_describe(&order->run->report, block, &own->first_doubt.about, &order->unresolved);
		warn_if_unresolved(order);
	}
	if (own->unresolved.about.problem && !order->warned)
		report_describe(&order->run->report, block, &own->unresolved.about, &order->unresolved);
	if (own->knows_visit)
		order->file.visit = own->visit;
}

bool time_order_end_block(struct time_order *order, struct worker *worker)
{
	struct block_order *const own = block_order_of(order, worker);
	own->is_started = false;
	if (block_of(worker)->starts_file)
		order->file.previous = NO_TIME;
	if (jumps_back(order->file.previous, own->first_yearless)) {
		worker_reject(worker, own->first_row.about);
		return false;
	}
	if (own->previous != NO_TIME)
		order->file.previous = own->previous;
	if (!worker->stopped)
		merge_visits(order, own, block_of(worker));
	/* A live run may never finish. */
	if (order->run->settings->live && order->file.previous > order->file.visit.last + LONGEST_REPEAT)
		warn_if_unresolved(order);
	return true;
}

void time_order_finish(struct time_order *order)
{
	warn_if_unresolved(order);
}

#include "run/sorted.h"

#include "input/parser.h"
#include "run/internal.h"
#include "time/repeated_hour.h"

#include <stdlib.h>

/* A row that is earlier than all before it in its block. The first row to break the promise against an earlier block
 * is one of these. */
struct new_low {
	instant time;
	struct bad_row about;
};

/* What one worker knows of its block. */
struct block_times {
	instant earliest, latest;
	LIST(struct new_low) lows;
	struct arena texts;
};

struct sorted {
	struct run *run;
	struct time_search search;
	struct block_times *blocks; /* one for each worker */
	instant latest;             /* in the file, as of the blocks that have had their turn */

	/* For probes, which the input makes one at a time. */
	struct parser *parser;
	struct worker worker;
	struct batch *batch;
	struct time_cursor cursor;
};

static const instant *read_times(struct sorted *sorted, struct batch *batch)
{
	const struct run *const run = sorted->run;
	return typing_times(run->time_typing, &sorted->cursor, time_column_cells(&run->time, batch), batch,
	                    batch_no_rows(batch));
}

static struct time_probe probe(void *context, struct span lines, const struct layout *layout, instant modified)
{
	struct sorted *const sorted = context;
	struct batch *const batch = sorted->batch;
	sorted->worker.year_anchor = sorted->run->settings->now_is_given ? 0 : modified;
	worker_forget_bad(&sorted->worker);
	batch_clear(batch);
	parser_start(sorted->parser, lines, layout);
	while (batch->count < batch->capacity && !sorted->worker.stopped && !parser_is_done(sorted->parser))
		parser_fill(sorted->parser, batch);
	struct time_probe found = { END_OF_TIME, NO_TIME, false };
	const instant *const times = batch->count > 0 ? read_times(sorted, batch) : NULL;
	for (size_t row = 0; row < batch->count; row++) {
		if (times[row] == NO_TIME)
			continue;
		found.is_out_of_order |= times[row] + sorted->search.tolerance < found.latest;
		found.earliest = MIN(found.earliest, times[row]);
		found.latest = MAX(found.latest, times[row]);
	}
	/* Out of context, a local time that occurs twice is read as the earlier, and may be the later. */
	if (times && sorted->cursor.findings.repeated_at < batch->count) {
		found.latest += LONGEST_REPEAT;
		found.is_out_of_order = false;
	}
	return found;
}

static void prepare_search(struct sorted *sorted)
{
	enum { PROBE_ROWS = 64 };
	struct run *const run = sorted->run;
	/* The input's first time says how to read the others, and no probe may do that in its place. */
	struct batch *const sample = run_await_sample(run, 1);
	if (sample->count > 0)
		read_times(sorted, sample);
	if (!run->time_typing->form_known)
		return;
	sorted->parser = input_new_parser(run->input);
	sorted->parser->sampling = true;
	sorted->batch = batch_new(run->schema->columns.count, PROBE_ROWS, &sorted->worker);
	for (size_t i = 0; i < run->time.count; i++)
		batch_cells(sorted->batch, run->time.columns[i]);
	input_search(run->input, &sorted->search);
}

static void forget_block(struct block_times *own)
{
	own->earliest = END_OF_TIME;
	own->latest = NO_TIME;
	own->lows.count = 0;
	arena_reset(&own->texts);
}

struct sorted *sorted_new(struct run *run)
{
	const struct run_settings *const settings = run->settings;
	struct sorted *const sorted = NEW(struct sorted, 1);
	*sorted = (struct sorted){ .run = run,
		                   .search = { run->keeps_early_rows ? NO_TIME : settings->since, settings->until,
		                               settings->sorted_within, probe, sorted },
		                   .blocks = NEW(struct block_times, run_threads(run)),
		                   .latest = NO_TIME };
	for (size_t i = 0; i < run_threads(run); i++)
		forget_block(&sorted->blocks[i]);
	if (run_has_range(run))
		prepare_search(sorted);
	return sorted;
}

void sorted_free(struct sorted *sorted)
{
	if (!sorted)
		return;
	for (size_t i = 0; i < run_threads(sorted->run); i++) {
		free(sorted->blocks[i].lows.at);
		arena_free(&sorted->blocks[i].texts);
	}
	free(sorted->blocks);
	if (sorted->parser)
		parser_free(sorted->parser);
	batch_free(sorted->batch);
	worker_release(&sorted->worker);
	time_reader_free(sorted->cursor.reader);
	free(sorted);
}

static struct bad_row about_disorder(const struct run *run, const struct batch *batch, size_t row)
{
	struct bad_row bad = run_about_time(run, batch, row, "is further before an earlier row than --sorted allows",
	                                    "--delay allows more");
	bad.severity = BAD_DATA;
	return bad;
}

void sorted_check(struct sorted *sorted, struct batch *batch, const instant *times)
{
	struct block_times *const own = &sorted->blocks[batch->worker->index];
	for (size_t row = 0; row < batch->count; row++) {
		const instant time = times[row];
		if (time == NO_TIME)
			continue;
		if (UNLIKELY(time + sorted->search.tolerance < own->latest)) {
			batch_reject(batch, row, about_disorder(sorted->run, batch, row));
		} else if (UNLIKELY(time < own->earliest)) {
			struct bad_row about = about_disorder(sorted->run, batch, row);
			about.text = arena_copy(&own->texts, about.text);
			LIST_ADD(own->lows, (struct new_low){ time, about });
			own->earliest = time;
		}
		own->latest = MAX(own->latest, time);
	}
}

bool sorted_end_block(struct sorted *sorted, struct worker *worker)
{
	struct block_times *const own = &sorted->blocks[worker->index];
	if (((const struct run_thread *)worker)->block.starts_file)
		sorted->latest = NO_TIME;
	for (size_t i = 0; i < own->lows.count; i++) {
		if (own->lows.at[i].time + sorted->search.tolerance < sorted->latest) {
			worker_reject(worker, own->lows.at[i].about);
			return false;
		}
	}
	sorted->latest = MAX(sorted->latest, own->latest);
	forget_block(own);
	return true;
}

#include "ingest.h"

#include "agg/inputs.h"
#include "cells.h"
#include "columns.h"
#include "old_keys.h"
#include "pending.h"

#include <stdlib.h>

/* Keeps a file small enough that a late row need not have all of a busy day read. */
enum { RAW_FILE_BYTES = 32 << 20 };

/* With more files open than this, as for years of rows in no order, each holds back less. */
enum { FEW_WRITERS = 64, HELD_BYTES_MAX = 8 << 20 };

/* Rows that follow each other, within one grain. */
struct stretch {
	struct window range;
	size_t len; /* of their lines */
};

struct thread_state {
	struct time_writer *time_writer;
	struct buf lines; /* to be stored in its turn */
	LIST(struct stretch) stretches;
};

typedef LIST(struct file_writer) writer_list; /* one for each day, in their order */

struct ingest_stage {
	struct stage stage;
	struct store *store;
	const struct plan *plan;
	LIST(struct stored_column) columns;
	LIST(size_t) old_keys;       /* columns that may hold keys of version 1 */
	LIST(size_t) likely_numbers; /* columns whose statistics are deferred */
	bool is_tsv;
	struct thread_state *threads;
	size_t thread_count;

	struct staged *staged; /* NULL in a preview */
	writer_list raw_writers, aside_writers;
	row_visitor *visit;
	void *context;
};

struct staged staged_new(const struct store *store, const char *source)
{
	struct staged staged = { source, *store_raw(store), .aside = store->aside, .first_time = NO_TIME };
	memset(&staged.raw.files, 0, sizeof staged.raw.files);
	memset(&staged.aside.files, 0, sizeof staged.aside.files);
	return staged;
}

void staged_move(struct folder *staged, struct folder *folder)
{
	for (size_t i = 0; i < staged->files.count; i++)
		folder_insert(folder, folder_place_for(folder, &staged->files.at[i]), staged->files.at[i]);
	staged->files.count = 0;
}

void staged_free(struct staged *staged)
{
	free(staged->raw.files.at);
	free(staged->aside.files.at);
	free(staged->touched.at);
	buf_free(&staged->last_line);
}

static void write_row(const struct ingest_stage *own, const struct batch *batch, size_t row, struct buf *out)
{
	for (size_t i = 0; i < own->columns.count; i++) {
		const struct span cell = batch->cells[own->columns.at[i].column][row];
		char *const end = copy_padded(buf_reserve(out, cell.len + 1), cell);
		*end = '\t';
		buf_commit(out, end + 1);
	}
	out->ptr[out->len - 1] = '\n';
}

/* Writes the rows from this one on that share its grain, and returns the index after them. */
static size_t write_stretch(const struct ingest_stage *own, struct batch *batch, size_t row,
                            struct thread_state *thread)
{
	const struct window grain = grain_around(own->store, batch->times[row]);
	if (!windows_overlap(grain, CALENDAR)) {
		const size_t column = own->plan->time.columns[0];
		batch_reject(batch, row,
		             (struct bad_row){ .column = own->plan->input->columns.at[column].name,
		                               .text = batch->cells[column][row],
		                               .problem = "is too far from now for a store" });
		return row + 1;
	}
	const size_t start = thread->lines.len;
	struct window range = NO_RANGE;
	for (; row < batch->count; row++) {
		const instant time = batch->times[row];
		if (batch->dropped[row] || time < grain.start || time >= grain.end)
			break;
		range = window_hull(range, (struct window){ time, time + 1 });
		write_row(own, batch, row, &thread->lines);
	}
	LIST_ADD(thread->stretches, (struct stretch){ range, thread->lines.len - start });
	return row;
}

static size_t visit_row(const struct ingest_stage *own, const struct batch *batch, size_t row, struct buf *line)
{
	write_row(own, batch, row, line);
	own->visit(own->context, &(struct stored_row){ batch->times[row], { line->ptr, line->len - 1 }, EMPTY_SPAN });
	line->len = 0;
	return row + 1;
}

static void reject_what_no_roll_could_read(const struct ingest_stage *own, struct batch *batch)
{
	const struct evaluation at = { .batch = batch };
	keys_join(&own->plan->keys, at);
	keys_join(&own->plan->series, at);
	agg_inputs_read(own->plan, at);
	for (size_t i = 0; i < own->likely_numbers.count; i++) {
		const size_t column = own->likely_numbers.at[i];
		const struct typing *const typing = own->plan->input->columns.at[column].typing;
		if (typing->type == TYPE_NUMBER)
			typing_numbers(typing, batch->cells[column], LIMITS_OF_INPUT, batch, NULL);
	}
	/* Escapes, or a cell that is in several statistics, must not take a stored line past the limit. */
	for (size_t row = 0; row < batch->count; row++)
		if (batch->lines[row].len > LINE_BYTES_MAX / 8)
			batch_reject(batch, row,
			             (struct bad_row){ .problem = "goes past the limit of 8 MiB for a stored row" });
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct ingest_stage *const own = (struct ingest_stage *)stage;
	struct thread_state *const thread = &own->threads[batch->worker->index];
	for (size_t i = 0; i < own->old_keys.count; i++)
		old_keys_respell(own->store, own->is_tsv, batch->cells[own->old_keys.at[i]], batch);
	reject_what_no_roll_could_read(own, batch);
	if (!thread->time_writer)
		thread->time_writer = time_writer_new((struct time_style){ .zone = zone_utc() });
	for (size_t i = 0; i < own->columns.count; i++)
		cells_make_plain(own->plan, &own->columns.at[i], thread->time_writer, batch);
	for (size_t row = 0; row < batch->count;) {
		if (batch->dropped[row])
			row++;
		else if (own->staged)
			row = write_stretch(own, batch, row, thread);
		else
			row = visit_row(own, batch, row, &thread->lines);
	}
}

static void finish_file(struct file_writer *writer)
{
	writer->file.range = window_widened(writer->file.range, SECOND);
	file_writer_finish(writer, folder_place_for(writer->folder, &writer->file), 0);
}

static struct file_writer *writer_for(const struct ingest_stage *own, writer_list *writers, struct folder *folder,
                                      struct window range)
{
	const struct window day = window_around(range.start, DAY);
	size_t low = 0;
	for (size_t high = writers->count; low < high;) {
		const size_t middle = low + (high - low) / 2;
		if (writers->at[middle].file.range.start >= day.start)
			high = middle;
		else
			low = middle + 1;
	}
	LIST_RESERVE(*writers, 1);
	struct file_writer *const writer = &writers->at[low];
	if (low == writers->count || writer->file.range.start >= day.end)
		memmove(writer + 1, writer, (writers->count++ - low) * sizeof *writer);
	else if (file_writer_bytes(writer) >= RAW_FILE_BYTES)
		finish_file(writer);
	else
		return writer;
	*writer = file_writer_start(own->store, folder, range, own->staged->source);
	return writer;
}

/* Returns false if they are set aside. */
static bool store_lines(struct ingest_stage *own, struct window range, struct span lines)
{
	struct staged *const staged = own->staged;
	const struct window grain = grain_around(own->store, range.start);
	if (staged->first_time == NO_TIME)
		staged->first_time = range.start;
	const bool is_aside = is_past_changing(own->store, grain);
	writer_list *const writers = is_aside ? &own->aside_writers : &own->raw_writers;
	struct file_writer *const writer = writer_for(own, writers, is_aside ? &staged->aside : &staged->raw, range);
	writer->file.range = window_hull(writer->file.range, range);
	file_writer_add(writer, lines);
	if (writers->count > FEW_WRITERS && writer->unwritten.len * writers->count > HELD_BYTES_MAX)
		file_writer_flush(writer);
	if (!is_aside)
		ranges_add(&staged->touched, grain);
	return !is_aside;
}

static void flush(struct stage *stage, struct worker *worker)
{
	struct ingest_stage *const own = (struct ingest_stage *)stage;
	struct thread_state *const thread = &own->threads[worker->index];
	if (!own->staged) {
		worker_forget_bad(worker);
		return;
	}
	struct span lines = { thread->lines.ptr, 0 }, last = { 0 };
	for (size_t i = 0; i < thread->stretches.count; i++) {
		lines = (struct span){ span_end(lines), thread->stretches.at[i].len };
		if (store_lines(own, thread->stretches.at[i].range, lines))
			last = (struct span){ lines.ptr, lines.len - 1 };
	}
	if (last.ptr) {
		own->staged->last_line.len = 0;
		buf_add(&own->staged->last_line, span_after(last, through_last_line_end(last)));
	}
	thread->lines.len = thread->stretches.count = 0;
}

static void finish_files(writer_list *writers)
{
	for (size_t i = 0; i < writers->count; i++)
		finish_file(&writers->at[i]);
	free(writers->at);
}

static void finish(struct stage *stage)
{
	finish_files(&((struct ingest_stage *)stage)->raw_writers);
	finish_files(&((struct ingest_stage *)stage)->aside_writers);
}

static void release(struct ingest_stage *own)
{
	for (size_t thread = 0; thread < own->thread_count; thread++) {
		buf_free(&own->threads[thread].lines);
		free(own->threads[thread].stretches.at);
		time_writer_free(own->threads[thread].time_writer);
		for (size_t i = 0; i < own->columns.count; i++)
			time_reader_free(own->columns.at[i].cursors[thread].reader);
	}
	for (size_t i = 0; i < own->columns.count; i++)
		free(own->columns.at[i].cursors);
	free(own->columns.at);
	free(own->old_keys.at);
	free(own->likely_numbers.at);
	free(own->threads);
}

/* Call it just after the plan is bound, when the projection holds only what the query uses. */
static void bind_columns(struct ingest_stage *own, struct run *run)
{
	const struct store *const store = own->store;
	struct projection *const projection = run_projection(run);
	own->is_tsv =
	        input_format(run_input(run)) == format_named("tsv") && !run_settings(run)->input.settings.delimiter;
	for (size_t i = 0; i < store->columns.count; i++) {
		const size_t column = column_in(store, i, own->plan->input);
		if (store->has_old_keys && projection_has(projection, column))
			LIST_ADD(own->old_keys, column);
		projection_add(projection, column);
		if (store->columns.at[i].role != ROLE_JOINED)
			LIST_ADD(own->columns,
			         (struct stored_column){ column, keys_have_column(&own->plan->keys, column),
			                                 NEW(struct time_cursor, own->thread_count) });
	}
	for (size_t i = 0; i < store->deferred.count; i++) {
		const size_t column = schema_exact(own->plan->input, span_of(store->deferred.at[i].column));
		const size_t count = own->likely_numbers.count;
		if (column != NO_COLUMN && (count == 0 || own->likely_numbers.at[count - 1] != column))
			LIST_ADD(own->likely_numbers, column);
	}
}

static void read_input(struct ingest_stage *own, struct run *run, const char *input_name)
{
	static const struct stage_ops ops = { .push = push, .flush = flush, .finish = finish };
	struct store *const store = own->store;
	const bool is_first = store->columns.count == 0;
	old_keys_list(store);
	if (!is_first)
		columns_require(store, run, input_name, own->staged != NULL);
	const struct query_text *const query = is_first ? &store->given : &store->fixed;
	struct grid days;
	(void)grid_init(&days, (struct interval){ .length = DAY }, (struct interval){ 0 }, NULL, zone_utc(), 0);
	struct agg_spec spec = { .grid = &days };
	agg_spec_parse(&spec, (struct agg_text){ query->aggregates, query->keys, query->series }, run_schema(run));
	spec.has_series |= !is_first; /* the first put has settled what tells sources apart */
	own->plan = plan_bind(&spec, run);
	if (is_first)
		columns_list(store, own->plan, run);
	columns_require_time(store, own->plan, input_name);

	own->stage.ops = &ops;
	own->thread_count = run_threads(run);
	own->threads = NEW(struct thread_state, own->thread_count);
	bind_columns(own, run);
	run_rows(run, &own->stage);
	if (is_first && own->staged->raw.files.count == 0)
		store->columns.count = 0;
	else if (is_first)
		columns_fix(store, own->plan);
	else if (own->staged)
		columns_fix_open_types(store, own->plan->input);
	release(own);
	plan_free(own->plan);
	agg_spec_release(&spec);
}

void ingest_rows(struct store *store, struct run *run, const char *input_name, struct staged *staged)
{
	read_input(&(struct ingest_stage){ .store = store, .staged = staged }, run, input_name);
}

void ingest_preview(struct store *store, struct run *run, const char *input_name, row_visitor *visit, void *context)
{
	read_input(&(struct ingest_stage){ .store = store, .visit = visit, .context = context }, run, input_name);
}

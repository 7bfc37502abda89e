#include "ingest.h"

#include "agg/inputs.h"
#include "bins.h"

#include "columns.h"
#include "time/writer.h"

#include <stdlib.h>

/* Keeps a file small enough that a late row need not have all of a busy day read. */
enum { RAW_FILE_BYTES = 32 << 20 };

/* From 0001-01-01 up to 9999-12-31: the days whose start and end can both be written and read. */
static const struct window calendar = { -719162 * DAY, 2932896 * DAY };

/* Rows that follow each other and are close in time. */
struct stretch {
	struct window range;
	size_t len; /* of their lines */
};

/* What one worker keeps. */
struct local {
	struct time_writer *time_writer;
	struct buf lines; /* to be stored in its turn */
	LIST(struct stretch) stretches;
};

struct stored_column {
	size_t column;
	bool is_key;
	struct time_cursor *cursors; /* one for each thread */
};

/* The stage that takes the rows of one input. */
struct reading {
	struct stage stage;
	struct ingest *ingest;
	const struct plan *plan;
	LIST(struct stored_column) columns;
	struct local *locals;
	size_t threads;
	duration grain;
	bool has_stored;
	row_viewer *view; /* takes the rows instead of the store, or NULL */
	void *view_context;
};

static bool starts_with_date(struct span cell)
{
	return cell.len >= sizeof "2026-06-01" - 1 && cell.ptr[4] == '-' && cell.ptr[7] == '-' && is_digit(cell.ptr[0]);
}

/* Whether a cell that was read as a time is RFC 3339, and so carries its zone. */
static bool is_self_evident(struct span cell)
{
	const char *const end = span_end(cell);
	return cell.len > sizeof "2026-06-01T10:00" - 1 && starts_with_date(cell) &&
	       (end[-1] == 'Z' || (end[-3] == ':' && (end[-6] == '+' || end[-6] == '-')));
}

static void respell_times(struct span *cells, const instant *times, bool keeps_plain, bool keeps_zoned,
                          struct time_writer *writer, struct batch *batch)
{
	for (size_t row = 0; row < batch->count; row++) {
		const bool stays =
		        keeps_plain ? starts_with_date(cells[row]) : keeps_zoned && is_self_evident(cells[row]);
		if (!stays && times[row] != NO_TIME)
			cells[row] = arena_copy_padded(&batch->scratch, time_writer_text(writer, times[row]));
	}
}

static void make_plain(const struct reading *reading, const struct stored_column *stored, size_t thread,
                       struct batch *batch)
{
	const struct schema *const schema = reading->plan->input;
	const struct time_column *const time = &reading->plan->time;
	struct typing *const typing = schema->columns.at[stored->column].typing;
	struct span *const cells = batch->cells[stored->column];
	const bool has_format = schema->form.format != NULL;
	if (stored->column == time->columns[0]) {
		respell_times(cells, batch->times, false, !has_format && time->count == 1,
		              reading->locals[thread].time_writer, batch);
		return;
	}
	for (size_t row = 0; schema->nulls.count > 0 && row < batch->count; row++)
		if (is_null(&schema->nulls, cells[row], TYPE_TEXT))
			cells[row] = EMPTY_SPAN;
	if (typing->type != TYPE_TIME || stored->is_key)
		return;
	/* A cell that is no time is a bad row only where an aggregate needs it. */
	const bool *const none_needed = memset(BATCH_VECTOR(batch, bool), 0, batch->count);
	respell_times(cells, typing_times(typing, &stored->cursors[thread], cells, batch, none_needed),
	              !has_format && schema->form.zone == zone_utc(), !has_format, reading->locals[thread].time_writer,
	              batch);
}

const char *why_not_storable(const struct store *store, struct window range)
{
	const range_set *const dropped = &store->tiers.at[0].dropped;
	if (window_is_empty(window_overlap(range, calendar)))
		return "is too far from now for a store";
	if (ranges_overlap(dropped, range))
		return "is in a day whose raw rows were dropped";
	if (store_has_counters(store) && ranges_overlap(dropped, (struct window){ range.start, END_OF_TIME }))
		return "is before a day whose raw rows were dropped, and would change its counters";
	return NULL;
}

static struct window grain_around(const struct reading *reading, instant time)
{
	return window_overlap(window_around(time, reading->grain), window_around(time, DAY));
}

static void write_row(const struct reading *reading, const struct batch *batch, size_t row, struct buf *out)
{
	for (size_t i = 0; i < reading->columns.count; i++) {
		const struct span cell = batch->cells[reading->columns.at[i].column][row];
		char *const end = copy_padded(buf_reserve(out, cell.len + 1), cell);
		*end = '\t';
		buf_commit(out, end + 1);
	}
	out->ptr[out->len - 1] = '\n';
}

/* Writes the rows from this one on that share its grain, and returns the index after them. */
static size_t write_stretch(const struct reading *reading, struct batch *batch, size_t row, struct local *local)
{
	const struct window grain = grain_around(reading, batch->times[row]);
	const char *const problem = reading->view ? NULL : why_not_storable(reading->ingest->store, grain);
	if (problem) {
		const size_t column = reading->plan->time.columns[0];
		batch_reject(batch, row,
		             (struct bad_row){ .column = reading->plan->input->columns.at[column].name,
		                               .text = batch->cells[column][row],
		                               .problem = problem });
		return row + 1;
	}
	const size_t start = local->lines.len;
	struct window range = { END_OF_TIME, NO_TIME };
	for (; row < batch->count; row++) {
		const instant time = batch->times[row];
		if (batch->dropped[row] || time < grain.start || time >= grain.end)
			break;
		range = window_hull(range, (struct window){ time, time + 1 });
		write_row(reading, batch, row, &local->lines);
	}
	LIST_ADD(local->stretches, (struct stretch){ range, local->lines.len - start });
	return row;
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct reading *const reading = (struct reading *)stage;
	struct local *const local = &reading->locals[batch->worker->index];
	const struct evaluation at = { .batch = batch };
	/* Only for the bad rows that these find. */
	keys_join(&reading->plan->keys, at);
	keys_join(&reading->plan->series, at);
	agg_inputs_read(reading->plan, at);
	/* Escapes, or a cell that is in several statistics, must not take a stored line past the limit. */
	for (size_t row = 0; row < batch->count; row++)
		if (batch->lines[row].len > LINE_BYTES_MAX / 8)
			batch_reject(batch, row,
			             (struct bad_row){ .problem = "goes past the limit of 8 MiB for a stored row" });
	if (!local->time_writer)
		local->time_writer = time_writer_new((struct time_style){ .zone = zone_utc() });
	for (size_t i = 0; i < reading->columns.count; i++)
		make_plain(reading, &reading->columns.at[i], batch->worker->index, batch);
	for (size_t row = 0; row < batch->count;)
		row = batch->dropped[row] ? row + 1 : write_stretch(reading, batch, row, local);
}

static void close_segment(struct segment_writer *writer)
{
	writer->file.range = window_widened(writer->file.range, SECOND);
	segment_writer_finish(writer, segments_after_day(writer->segments, writer->file.range.start), 0);
}

static struct segment_writer *segment_writer_for(struct ingest *ingest, struct window range)
{
	struct segment_list *const raw = &ingest->store->tiers.at[0].segments;
	const struct window day = window_around(range.start, DAY);
	size_t low = 0;
	for (size_t high = ingest->open_segments.count; low < high;) {
		const size_t middle = low + (high - low) / 2;
		if (ingest->open_segments.at[middle].file.range.start >= day.start)
			high = middle;
		else
			low = middle + 1;
	}
	LIST_RESERVE(ingest->open_segments, 1);
	struct segment_writer *const writer = &ingest->open_segments.at[low];
	if (low == ingest->open_segments.count || writer->file.range.start >= day.end)
		memmove(writer + 1, writer, (ingest->open_segments.count++ - low) * sizeof *writer);
	else if (segment_writer_bytes(writer) >= RAW_FILE_BYTES)
		close_segment(writer);
	else
		return writer;
	*writer = segment_writer_start(ingest->store, raw, range);
	return writer;
}

static void store_lines(struct reading *reading, struct window range, struct span lines)
{
	struct segment_writer *const writer = segment_writer_for(reading->ingest, range);
	writer->file.range = window_hull(writer->file.range, range);
	segment_writer_add(writer, lines);
	ranges_add(&reading->ingest->touched, grain_around(reading, range.start));
	reading->has_stored = true;
}

static void flush(struct stage *stage, struct worker *worker)
{
	struct reading *const reading = (struct reading *)stage;
	struct local *const local = &reading->locals[worker->index];
	const char *at = local->lines.ptr;
	for (size_t i = 0; i < local->stretches.count; i++) {
		const struct stretch stretch = local->stretches.at[i];
		if (reading->view)
			reading->view(reading->view_context, stretch.range, (struct span){ at, stretch.len });
		else
			store_lines(reading, stretch.range, (struct span){ at, stretch.len });
		at += stretch.len;
	}
	local->lines.len = local->stretches.count = 0;
}

/* Whole bins of the finest tier, and a minute or more, so that there are few of them to keep as pending. */
static duration choose_grain(const struct store *store)
{
	const duration bin = store->tiers.count > 1 ? store->tiers.at[1].resolution.length : DAY;
	return (60 * SECOND + bin - 1) / bin * bin;
}

static void bind_columns(struct reading *reading, struct projection *projection)
{
	const struct store *const store = reading->ingest->store;
	for (size_t i = 0; i < store->columns.count; i++) {
		const size_t column = column_in(store, i, reading->plan->input);
		projection_add(projection, column);
		if (store->columns.at[i].role != ROLE_JOINED)
			LIST_ADD(reading->columns,
			         (struct stored_column){ column, keys_have_column(&reading->plan->keys, column),
			                                 NEW(struct time_cursor, reading->threads) });
	}
	projection->takes_any = true;
	reading->locals = NEW(struct local, reading->threads);
}

static void release(struct stage *stage)
{
	struct reading *const reading = (struct reading *)stage;
	for (size_t thread = 0; thread < reading->threads; thread++) {
		buf_free(&reading->locals[thread].lines);
		free(reading->locals[thread].stretches.at);
		time_writer_free(reading->locals[thread].time_writer);
		for (size_t i = 0; i < reading->columns.count; i++)
			time_reader_free(reading->columns.at[i].cursors[thread].reader);
	}
	for (size_t i = 0; i < reading->columns.count; i++)
		free(reading->columns.at[i].cursors);
	free(reading->columns.at);
	free(reading->locals);
	plan_free(reading->plan);
}

static void read_input(struct ingest *ingest, struct run *run, const char *input_name, row_viewer *view, void *context)
{
	static const struct stage_ops ops = { .push = push, .flush = flush, .release = release };
	struct store *const store = ingest->store;
	const bool is_first = store->columns.count == 0;
	if (!is_first)
		columns_require(store, run, input_name);
	const struct recipe *const recipe = is_first ? &store->given : &store->fixed;
	struct grid days;
	(void)grid_init(&days, (struct interval){ .length = DAY }, (struct interval){ 0 }, NULL, zone_utc(), 0);
	struct agg_spec spec = { .grid = &days };
	agg_spec_parse(&spec, (struct agg_text){ recipe->aggregates, recipe->keys, recipe->series }, run_schema(run));
	spec.has_series |= !is_first; /* the first put has settled what tells sources apart */

	const struct plan *const plan = plan_bind(&spec, run);
	if (is_first)
		columns_list(store, plan, run);
	columns_require_time(store, plan, input_name);
	struct reading *const reading = STAGE_NEW(struct reading, &ops);
	*reading = (struct reading){ .stage = reading->stage,
		                     .ingest = ingest,
		                     .plan = plan,
		                     .threads = run_threads(run),
		                     .grain = choose_grain(store),
		                     .view = view,
		                     .view_context = context };
	bind_columns(reading, run_projection(run));
	run_rows(run, &reading->stage);
	if (is_first && reading->has_stored)
		columns_fix(store, plan);
	else if (is_first)
		store->columns.count = 0;
	stage_free(&reading->stage);
	agg_spec_release(&spec);
}

void ingest_read(struct ingest *ingest, struct run *run, const char *input_name)
{
	read_input(ingest, run, input_name, NULL, NULL);
}

void ingest_preview(struct ingest *ingest, struct run *run, const char *input_name, row_viewer *view, void *context)
{
	read_input(ingest, run, input_name, view, context);
}

void ingest_list_files(struct ingest *ingest)
{
	for (size_t i = 0; i < ingest->open_segments.count; i++)
		close_segment(&ingest->open_segments.at[i]);
	ingest->open_segments.count = 0;
}

/* A reading changes the step of the next one of its series, however much later that is. */
static void touch_later_steps(struct ingest *ingest)
{
	struct store *const store = ingest->store;
	const struct segment_list *const raw = &store->tiers.at[0].segments;
	const struct window later = { ingest->touched.at[0].start, END_OF_TIME };
	for (size_t first = 0, end; first < raw->files.count; first = end) {
		const struct window part = window_overlap(segments_partition(raw, first, &end), later);
		if (!window_is_empty(part))
			ranges_add(&ingest->touched, part);
	}
	while (store->bases.files.count > 0 &&
	       store->bases.files.at[store->bases.files.count - 1].range.end > later.start)
		store->bases.files.count--;
}

/* Days that a tier dropped before raw did are made again in full, since the coarser tiers are made from it. */
static void revive_days(struct ingest *ingest, struct tier *tier)
{
	for (struct window touched, rest = ALL_TIME;
	     !window_is_empty(touched = ranges_first_in(&ingest->touched, rest));) {
		const struct window days = ranges_first_in(&tier->dropped, window_widened(touched, DAY));
		if (window_is_empty(days)) {
			rest.start = touched.end;
		} else {
			ranges_remove(&tier->dropped, days);
			ranges_add(&ingest->touched, days);
		}
	}
}

void ingest_finish(struct ingest *ingest)
{
	struct store *const store = ingest->store;
	ingest_list_files(ingest);
	if (ingest->touched.count > 0 && store_has_counters(store))
		touch_later_steps(ingest);
	struct tier *const end = store->tiers.at + store->tiers.count;
	for (struct tier *tier = store->tiers.at + 1; tier < end; tier++)
		revive_days(ingest, tier);
	for (struct tier *tier = store->tiers.at + 1; tier < end; tier++)
		for (size_t i = 0; i < ingest->touched.count; i++)
			ranges_add(&tier->pending, window_widened(ingest->touched.at[i], tier->resolution.length));
	free(ingest->open_segments.at);
	free(ingest->touched.at);
}

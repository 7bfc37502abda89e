#include "ingest.h"

#include "agg/binding.h"
#include "agg/inputs.h"
#include "bins.h"
#include "cli/cli.h"
#include "columns.h"
#include "time/writer.h"

#include <stdlib.h>

/* Keeps a file small enough that a late row need not have all of a busy day read. */
enum { RAW_FILE_BYTES = 32 << 20 };

/* From 0001-01-01 up to 9999-12-31: the days whose start and end can both be written and read. */
static const struct window calendar = { -719162 * DAY, 2932896 * DAY };

/* What workers write before each run of rows that are close in time. */
struct parcel {
	struct window range;
	size_t len;
};

struct stored_column {
	size_t column;
	bool is_key;
	struct time_cursor *cursors; /* one for each thread */
};

struct reading {
	struct output output;
	struct ingest *ingest;
	struct plan plan;
	LIST(struct stored_column) columns;
	struct time_writer **writers; /* one for each thread */
	duration grain;
	uint64_t parcels;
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
	const struct table *const table = reading->plan.input.table;
	const struct time_column *const time = reading->plan.time;
	struct typing *const typing = table->columns.at[stored->column].typing;
	struct span *const cells = batch->cells[stored->column];
	const bool has_format = table->form.format != NULL;
	if (stored->column == time->columns[0]) {
		respell_times(cells, batch->times, false, !has_format && time->count == 1, reading->writers[thread],
		              batch);
		return;
	}
	for (size_t row = 0; table->nulls.count > 0 && row < batch->count; row++)
		if (is_null(&table->nulls, cells[row], TYPE_TEXT))
			cells[row] = EMPTY_SPAN;
	if (typing->type != TYPE_TIME || stored->is_key)
		return;
	/* A cell that is no time is a bad row only where an aggregate needs it. */
	const bool *const none_needed = memset(BATCH_VECTOR(batch, bool), 0, batch->count);
	respell_times(cells, typing_times(typing, &stored->cursors[thread], cells, batch, none_needed),
	              !has_format && table->form.zone == zone_utc(), !has_format, reading->writers[thread], batch);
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
static size_t write_parcel(const struct reading *reading, struct batch *batch, size_t row, struct buf *out)
{
	const struct window grain = grain_around(reading, batch->times[row]);
	const char *const problem = reading->view ? NULL : why_not_storable(reading->ingest->store, grain);
	if (problem) {
		const size_t column = reading->plan.time->columns[0];
		batch_reject(batch, row,
		             (struct bad_row){ .column = reading->plan.input.table->columns.at[column].name,
		                               .text = batch->cells[column][row],
		                               .problem = problem });
		return row + 1;
	}
	struct parcel parcel = { .range = { END_OF_TIME, NO_TIME } };
	buf_reserve(out, sizeof parcel);
	const size_t start = out->len += sizeof parcel;
	for (; row < batch->count && !batch->dropped[row] && batch->times[row] >= grain.start &&
	       batch->times[row] < grain.end;
	     row++) {
		parcel.range = window_hull(parcel.range, (struct window){ batch->times[row], batch->times[row] + 1 });
		write_row(reading, batch, row, out);
	}
	parcel.len = out->len - start;
	memcpy(out->ptr + start - sizeof parcel, &parcel, sizeof parcel);
	return row;
}

static void take(void *context, struct worker *worker, struct batch *batch)
{
	const struct reading *const reading = context;
	const struct evaluation at = { batch, worker->index, NULL };
	/* Only for the bad rows that these find. */
	keys_join(&reading->plan.keys, at);
	keys_join(&reading->plan.series, at);
	agg_inputs_read(&reading->plan, at);
	/* Escapes, or a cell that is in several statistics, must not take a stored line past the limit. */
	for (size_t row = 0; row < batch->count; row++)
		if (batch->lines[row].len > LINE_BYTES_MAX / 8)
			batch_reject(batch, row,
			             (struct bad_row){ .problem = "goes past the limit of 8 MiB for a stored row" });
	if (!reading->writers[worker->index])
		reading->writers[worker->index] = time_writer_new((struct time_style){ .zone = zone_utc() });
	for (size_t i = 0; i < reading->columns.count; i++)
		make_plain(reading, &reading->columns.at[i], worker->index, batch);
	for (size_t row = 0; row < batch->count;)
		row = batch->dropped[row] ? row + 1 : write_parcel(reading, batch, row, &worker->out);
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

static void deliver(struct output *output, struct span parcels)
{
	struct reading *const reading = (struct reading *)output;
	for (struct parcel parcel; parcels.len > 0; parcels = span_after(parcels, sizeof parcel + parcel.len)) {
		memcpy(&parcel, parcels.ptr, sizeof parcel);
		const struct span lines = { parcels.ptr + sizeof parcel, parcel.len };
		if (reading->view) {
			reading->view(reading->view_context, parcel.range, lines);
			continue;
		}
		struct segment_writer *const writer = segment_writer_for(reading->ingest, parcel.range);
		writer->file.range = window_hull(writer->file.range, parcel.range);
		segment_writer_add(writer, lines);
		ranges_add(&reading->ingest->touched, grain_around(reading, parcel.range.start));
		reading->parcels++;
	}
}

/* Whole bins of the finest tier, and a minute or more, so that there are few of them to keep as pending. */
static duration choose_grain(const struct store *store)
{
	const duration bin = store->tiers.count > 1 ? store->tiers.at[1].resolution.length : DAY;
	return (60 * SECOND + bin - 1) / bin * bin;
}

static void bind_columns(struct reading *reading, size_t threads)
{
	const struct store *const store = reading->ingest->store;
	struct table *const table = reading->plan.input.table;
	for (size_t i = 0; i < store->columns.count; i++) {
		const size_t column = column_in(store, i, table);
		table->columns.at[column].used = true;
		if (store->columns.at[i].role != ROLE_JOINED)
			LIST_ADD(reading->columns,
			         (struct stored_column){ column, keys_have_column(&reading->plan.keys, column),
			                                 NEW(struct time_cursor, threads) });
	}
	table->takes_any = true;
	reading->writers = NEW(struct time_writer *, threads);
}

static void free_reading(struct reading *reading, size_t threads)
{
	for (size_t thread = 0; thread < threads; thread++) {
		time_writer_free(reading->writers[thread]);
		for (size_t i = 0; i < reading->columns.count; i++)
			time_reader_free(reading->columns.at[i].cursors[thread].reader);
	}
	for (size_t i = 0; i < reading->columns.count; i++)
		free(reading->columns.at[i].cursors);
	free(reading->columns.at);
	free(reading->writers);
	plan_free(&reading->plan);
}

static void read_input(struct ingest *ingest, struct run *run, const char *input_name, row_viewer *view, void *context)
{
	struct store *const store = ingest->store;
	const bool is_first = store->columns.count == 0;
	const struct recipe *const recipe = is_first ? &store->given : &store->fixed;
	const struct grid days = cli_grid((struct interval){ .length = DAY });
	const struct agg_spec agg = { recipe->aggregates, recipe->keys, recipe->series, .grid = &days };
	struct reading reading = { .output.write = deliver,
		                   .ingest = ingest,
		                   .grain = choose_grain(store),
		                   .view = view,
		                   .view_context = context };
	struct plan *const plan = &reading.plan;
	*plan = (struct plan){ .spec = &agg, .input = scope_of_run(run), .end_column = NO_COLUMN };
	if (!is_first)
		columns_require(store, run, input_name);
	bind_windows_and_keys(plan, &(struct windowing){ 0 });
	plan_aggregates(plan);
	if (is_first) {
		bind_row_times(plan);
		columns_list(store, plan);
	}
	columns_require_time(store, plan, input_name);
	bind_columns(&reading, run_threads(run));
	where_add(&plan->input, call.where);
	run_rows(run, (struct step){ .take = take, .context = &reading }, &reading.output);
	if (is_first && reading.parcels > 0)
		columns_fix(store, plan);
	else if (is_first)
		store->columns.count = 0;
	free_reading(&reading, run_threads(run));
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

#include "put_input.h"

#include "base/lines.h"
#include "columns.h"
#include "compare.h"
#include "pending.h"

#include <inttypes.h>
#include <stdlib.h>

struct put_file {
	struct put *put;
	struct input_file *file;
	struct seen_match match;
	uint64_t first_row; /* its checksum */
	off_t start;        /* of the text that is read */
	bool is_shorter;    /* than a known input with the same first row */
	bool is_table;      /* TSV or CSV */

	enum decimal_mark decimal; /* that its first rows show */

	/* Of its latest run. */
	struct run_settings settings;
	struct source source;
};

static bool has_columns(const struct format *format, const field_list *columns)
{
	size_t count = 0;
	for (const struct fixed_column *fixed = format->columns; fixed && fixed->name; fixed++)
		if (count == columns->count || strcmp(fixed->name, columns->at[count++].name) != 0)
			return false;
	return count > 0 && count == columns->count;
}

/* The log format that gave the store its columns, or NULL. One odd line can tip a file from syslog to log. */
static const struct format *format_of_store(const struct store *store)
{
	size_t index = 0;
	while (format_at(index) && !has_columns(format_at(index), &store->columns))
		index++;
	return format_at(index);
}

/* A run on the rows between two offsets. A trial goes past bad rows, and writes no --reject file. Close each run before
 * the next is opened. */
static struct run *open_rows(struct put_file *input, off_t start, off_t end, bool is_trial)
{
	const struct store *const store = input->put->store;
	input->source = input_file_source(input->file, end);
	input->source.resume_at = start;
	if (start > 0)
		input->source.lines_before =
		        input->match.lines_before - input_file_count_lines(input->file, start, input->match.resume_at);
	struct run_settings *const settings = &input->settings;
	*settings = *input->put->settings;
	settings->input.sources = &input->source;
	settings->input.source_count = 1;
	settings->input.decimal_shown = &input->decimal;
	settings->input.settings.preferred = format_of_store(store);
	/* The rows that a file has gained have no say in recognising it. */
	settings->input.settings.is_in_doubt =
	        !settings->input.settings.format && start > 0 && folder_rows(store_raw(store)) < RECORDS_ENOUGH;
	settings->bucket = NO_BUCKET;
	if (!settings->time_names)
		settings->time_names = store->columns.count > 0 ? store->fixed.time : store->given.time;
	if (is_trial) {
		settings->skip_bad = true;
		settings->reject_path = NULL;
		settings->threads = 1;
	}
	return run_open(settings);
}

/* The length of the first row between two offsets, or 0 if there is none; and its checksum, unless that is NULL. */
static size_t measure_first_row(struct put_file *input, off_t start, off_t end, uint64_t *checksum)
{
	struct run *const run = open_rows(input, start, end, true);
	const struct batch *const sample = run_await_sample(run, 1);
	const size_t len = sample->count > 0 ? sample->lines[0].len : 0;
	if (len > 0 && checksum)
		*checksum = first_row_checksum(sample->lines[0]);
	run_close(run);
	return len;
}

static void preview(struct put_file *input, off_t start, off_t end, row_visitor *visit, void *context)
{
	struct run *const run = open_rows(input, start, end, true);
	ingest_preview(input->put->store, run, input->file->name.text, visit, context);
	run_close(run);
}

static bool rows_may_have_several_lines(struct put_file *input)
{
	struct run *const run = open_rows(input, input->match.resume_at, input->match.end, true);
	const struct format *const format = input_format(run_input(run));
	run_close(run);
	return format && format->starts_record;
}

/* The start of the last row that was put, if it has grown since; else -1. */
static off_t find_grown_row(struct put_file *input)
{
	enum { LINES_MAX = 1000 };
	const off_t known = input->match.known;
	off_t start = known;
	for (size_t lines = 0; start > 0 && lines < LINES_MAX; lines++) {
		start = input_file_line_start(input->file, start - 1);
		if (start > 0 && span_starts(input_file_from(input->file, start - 1, 2), SPAN("\r\n")))
			continue;
		const size_t len = measure_first_row(input, start, known, NULL);
		if (len > 0)
			return measure_first_row(input, start, input->match.end, NULL) == len ? -1 : start;
	}
	return -1;
}

static struct span line_at(struct input_file *file, off_t offset)
{
	enum { ENOUGH_TO_SHOW = 256 };
	struct span text = input_file_from(file, offset, ENOUGH_TO_SHOW), line = text;
	next_line(&text, &line);
	return line;
}

struct removal {
	struct put *put;
	bool has_failed;
};

static void remove_row(void *context, const struct stored_row *row)
{
	struct removal *const removal = context;
	struct put *const put = removal->put;
	const struct window grain = grain_around(put->store, row->time);
	if (is_past_changing(put->store, grain) || !remove_stored_row(put->store, put->source, row))
		removal->has_failed = true;
	else
		ranges_add(&put->touched, grain);
}

/* Where to go on in an input that was put in part. A row that has grown since is taken out, to be put again whole. */
static off_t resume_offset(struct put_file *input)
{
	struct input_file *const file = input->file;
	const struct seen_match *const match = &input->match;
	const bool is_within_line =
	        match->resume_at > match->known && !is_line_end(input_file_from(file, match->known, 1).ptr[0]);
	if (!is_within_line && (match->resume_at == match->end || !rows_may_have_several_lines(input)))
		return match->resume_at;
	const off_t start = input->put->store->columns.count > 0 ? find_grown_row(input) : -1;
	if (start < 0)
		return is_within_line ? input_file_line_start(file, match->known) : match->resume_at;
	struct removal removal = { input->put, false };
	preview(input, start, match->known, remove_row, &removal);
	if (!removal.has_failed)
		return start;
	/* Its day was dropped, or it was put with other options. The run names what it passes over of a message. */
	if (is_within_line)
		note("%s: left out \"%s\", the rest of a row that can no longer be changed", file->name.text,
		     show(line_at(file, match->known)).text);
	return match->resume_at;
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* The caller frees the comparison. */
static struct comparison *find_repeats(struct put_file *input, struct staged *staged, bool knows_own_rows,
                                       struct repeats *repeats)
{
	struct store *const store = input->put->store;
	struct comparison *const comparison = comparison_new(store, store_raw(store), &staged->raw, staged->source);
	if (input->is_shorter)
		comparison_allow_cut(comparison, buf_span(&staged->last_line));
	if (knows_own_rows)
		preview(input, 0, input->start, comparison_add_own_row, comparison);
	*repeats = comparison_mark_repeats(comparison);
	return comparison;
}

/* Rotated logs that are joined, newest first, start differently each time, and their older rows are soon too old to be
 * compared. */
static void refuse_joined_inputs(const struct put_file *input)
{
	const off_t offset = ledger_find_further_in(input->put->ledger, input->file, input->first_row);
	if (offset >= 0)
		fail(EXIT_DATA, "%s: from \"%s\" on it holds an input that was put before (put each file by itself)",
		     input->file->name.text, show(line_at(input->file, offset)).text);
}

/* Equal rows from a single instant may be on both sides of a rotation. But if the ledger has lost inputs from that
 * time, a rerun is likelier. */
static bool are_true_repeats(const struct put_file *input, struct repeats repeats)
{
	return repeats.first < repeats.last || repeats.last < input->put->store->unrecorded_before;
}

/* Leaves out the staged rows that repeat stored ones. Returns whether the input is a part of a known one. */
static bool leave_out_repeats(struct put_file *input, struct staged *staged)
{
	const char *const name = input->file->name.text;
	const uint64_t rows = folder_rows(&staged->raw);
	struct repeats repeats;
	struct comparison *comparison = find_repeats(input, staged, false, &repeats);
	/* A log may have equal rows on both sides of where the last put stopped. That is rare, and costs reading it
	 * all. */
	if (input->start > 0 && repeats.count > 0 && (input->is_shorter || are_true_repeats(input, repeats))) {
		comparison_free(comparison);
		comparison = find_repeats(input, staged, true, &repeats);
	}
	const bool is_part = input->is_shorter && repeats.count == rows;
	instant oldest = repeats.first;
	if (staged->aside.files.count > 0)
		oldest = MIN(oldest, staged->aside.files.at[0].range.start);
	if (input->start == 0 && oldest + SECOND <= staged->first_time)
		refuse_joined_inputs(input);
	if (is_part || (repeats.count > 0 && are_true_repeats(input, repeats))) {
		comparison_apply(comparison, &staged->touched);
		if (!is_part || repeats.has_gap)
			note("%s: left out %" PRIu64 " row%s that the store has already (--source keeps hosts apart)",
			     name, repeats.count, plural(repeats.count));
	} else if (repeats.count > 0 && input->start == 0 && input->is_table) {
		note("%s: stored %" PRIu64 " row%s at %s that the store had already "
		     "(for exports that overlap, see init --unique)",
		     name, repeats.count, plural(repeats.count), time_text(repeats.first).text);
	}
	comparison_free(comparison);
	return is_part;
}

/* Those that may be from an input which the ledger has lost were most likely counted before they were dropped. */
static void leave_out_forgotten(const struct put_file *input, struct folder *aside)
{
	const instant before = input->start == 0 ? input->put->store->unrecorded_before : NO_TIME;
	uint64_t rows = 0;
	size_t count = 0;
	for (; count < aside->files.count && aside->files.at[count].range.end <= before; count++)
		rows += aside->files.at[count].rows;
	folder_remove(aside, 0, count);
	if (rows == 0)
		return;
	input->put->has_good_rows = true;
	note("%s: left out %" PRIu64 " row%s from before the repair, whose raw rows were dropped",
	     input->file->name.text, rows, plural(rows));
}

static void set_aside(const struct put_file *input, struct folder *aside)
{
	struct put *const put = input->put;
	leave_out_forgotten(input, aside);
	if (aside->files.count > 0)
		remove_repeats(put->store, &put->store->aside, aside, put->source, NULL);
	const uint64_t rows = folder_rows(aside);
	if (rows == 0)
		return;
	buf_printf(&put->aside_notes, "%s: %" PRIu64 " row%s from %s on came after the raw rows %s were dropped\n",
	           input->file->name.text, rows, plural(rows), time_text(aside->files.at[0].range.start).text,
	           store_has_counters(put->store) ? "of that day or a later one" : "of that day");
	staged_move(aside, &put->store->aside);
}

/* Returns whether they are a part of a known input. */
static bool store_rows(struct put_file *input)
{
	struct put *const put = input->put;
	struct store *const store = put->store;
	struct staged staged = staged_new(store, put->source);
	struct run *const run = open_rows(input, input->start, input->match.end, false);
	const struct format *const format = input_format(run_input(run));
	input->is_table = format == format_named("tsv") || format == format_named("csv");
	columns_discover(run);
	if (store->columns.count > 0 || run_await_sample(run, 1)->count > 0)
		ingest_rows(store, run, input->file->name.text, &staged);
	run_close(run);

	put->has_good_rows |= staged.raw.files.count > 0;
	bool is_part = false;
	if (store->is_unique)
		remove_repeats(store, store_raw(store), &staged.raw, put->source, &staged.touched);
	else
		is_part = leave_out_repeats(input, &staged);
	put->has_good_rows |= is_part;
	if (!is_part)
		set_aside(input, &staged.aside);
	staged_move(&staged.raw, store_raw(store));
	for (size_t i = 0; i < staged.touched.count; i++)
		ranges_add(&put->touched, staged.touched.at[i]);
	staged_free(&staged);
	return is_part;
}

struct refusal {
	struct stage stage;
	const char *input_name;
};

static void refuse_rows(struct stage *stage, struct batch *batch)
{
	(void)batch;
	fail(EXIT_DATA, "%s: its first 1,000 rows are all bad, so it cannot be known again (remove them)",
	     ((const struct refusal *)stage)->input_name);
}

/* For an input in which no row was found: it may still have bad ones, or a #ts-error line. */
static void read_no_rows(struct put_file *input)
{
	static const struct stage_ops ops = { .push = refuse_rows };
	struct refusal refusal = { { .ops = &ops }, input->file->name.text };
	struct run *const run = open_rows(input, 0, input->match.end, false);
	run_rows(run, &refusal.stage);
	run_close(run);
}

/* Adds what version 1 knew of the file to the match. */
static void complete_match(struct put_file *input)
{
	struct put *const put = input->put;
	if (input->match.known < input->match.end)
		ledger_find_in_version_1(put->ledger, input->file, input->first_row, &input->match);
	put->has_good_rows |= input->match.known > 0;
}

static void match_up_to(struct put_file *input, off_t end)
{
	uint64_t unused;
	input->file->size = end;
	input->match = ledger_find(input->put->ledger, input->file, &unused);
	complete_match(input);
}

/* The new rows alone may not show the decimal mark of a file with semicolons. */
static void recall_decimal_mark(struct put_file *input)
{
	enum { HEAD_BYTES = 4 << 10 };
	if (span_count(input_file_from(input->file, 0, HEAD_BYTES), ';') > 0)
		run_close(open_rows(input, 0, input->match.end, true));
}

/* Returns whether all of it is a part of a known input. */
static bool store_what_is_new(struct put_file *input)
{
	const struct seen_match *const match = &input->match;
	bool is_part = true;
	if (match->known < match->end) {
		if (match->known > 0)
			recall_decimal_mark(input);
		input->start = match->known > 0 ? resume_offset(input) : 0;
		if (input->start < match->end)
			is_part = store_rows(input);
		seen_confirm(match, input->file);
	}
	ledger_enter(input->put->ledger, match, input->first_row);
	return is_part;
}

/* A copy may have been cut at any byte, so an unfinished last line counts only if the rest is no copy. */
static void store_shorter_input(struct put_file *input)
{
	const off_t end = input->match.end, whole = input_file_line_start(input->file, end);
	if (whole == end || whole < input->match.known) {
		store_what_is_new(input);
		return;
	}
	match_up_to(input, whole);
	if (!store_what_is_new(input)) {
		match_up_to(input, end);
		store_what_is_new(input);
	} else {
		note("%s: left out its last line, as the rest is a copy of a longer input "
		     "(a newline after it shows that it is not cut)",
		     input->file->name.text);
	}
}

void put_input(struct put *put, struct input_file *file)
{
	struct put_file input = { .put = put, .file = file };
	input.match = ledger_find(put->ledger, file, &input.first_row);
	const struct seen_match *const match = &input.match;
	if (match->holds_back_line)
		note("%s: its last line is unfinished, and waits for the next put", file->name.text);
	/* A log that has just been rotated is empty. An empty pipe may mean failure, which the run knows about. */
	if (match->end == 0 && (file->size > 0 || !names_standard_input(file->path)))
		return;
	if (match->known == 0 && measure_first_row(&input, 0, match->end, &input.first_row) == 0) {
		read_no_rows(&input);
		return;
	}
	complete_match(&input);
	input.is_shorter = match->known < match->end && !put->store->is_unique &&
	                   ledger_has_longer(put->ledger, input.first_row, match->end);
	if (input.is_shorter)
		store_shorter_input(&input);
	else
		store_what_is_new(&input);
}

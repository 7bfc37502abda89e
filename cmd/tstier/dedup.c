#include "dedup.h"

#include "input/scan.h"

#include <stdlib.h>

/* So many rows that were surely put are looked for too. They are missed if the options have changed since. */
enum { CONTROL_ROWS = 1000 };

/* A row as it would be stored, but for the tabs at its end. */
struct sought {
	int64_t day;
	uint64_t checksum;
	size_t len, index;
	const char *sequel; /* how the stored row may go on after it, or NULL */
};

struct search {
	struct store *store;
	size_t rows_needed, rows_seen;
	LIST(struct sought) rows; /* the last ones that the store could take */
};

static struct span without_last_tabs(struct span line)
{
	while (line.len > 0 && line.ptr[line.len - 1] == '\t')
		line.len--;
	return line;
}

static void seek_rows(void *context, struct window range, struct span lines)
{
	struct search *const search = context;
	const bool is_storable = !why_not_storable(search->store, range);
	const int64_t day = (int64_t)(window_around(range.start, DAY).start / DAY);
	for (struct span line; next_line(&lines, &line); search->rows_seen++) {
		if (search->rows.count == 2 * search->rows_needed) {
			search->rows.count = search->rows_needed;
			memcpy(search->rows.at, search->rows.at + search->rows.count,
			       search->rows.count * sizeof(struct sought));
		}
		line = without_last_tabs(line);
		if (is_storable)
			LIST_ADD(search->rows,
			         (struct sought){ day, checksum_of(line), line.len, search->rows_seen, NULL });
	}
}

/* The owner frees the rows. */
static struct search start_search(struct ingest *ingest, struct input_file *input_file, struct run *run,
                                  size_t rows_needed)
{
	struct search search = { ingest->store, .rows_needed = rows_needed };
	ingest_list_files(ingest);
	ingest_preview(ingest, run, input_file->name.text, seek_rows, &search);
	run_close(run);
	return search;
}

static bool matches(const struct sought *row, struct span line)
{
	line = without_last_tabs(line);
	const bool fits = line.len == row->len || (line.len > row->len && row->sequel &&
	                                           span_starts(span_after(line, row->len), span_of(row->sequel)));
	return fits && checksum_of((struct span){ line.ptr, row->len }) == row->checksum;
}

/* Returns the first of one day's rows that the day does not have after the others, or `end`. */
static const struct sought *first_missing(struct store *store, const struct sought *row, const struct sought *end)
{
	const struct segment_list *const raw = &store->tiers.at[0].segments;
	const instant day = row->day * DAY;
	struct buf text = { 0 };
	for (size_t i = segments_after_day(raw, day - 1); i < segments_after_day(raw, day) && row < end;
	     i++, text.len = 0) {
		file_read(store, raw, &raw->files.at[i], &text);
		for (struct span rest = buf_span(&text), line; row < end && next_line(&rest, &line);)
			row += matches(row, line);
	}
	buf_free(&text);
	return row;
}

static int by_day(const void *a, const void *b)
{
	const struct sought *const one = a, *const other = b;
	return one->day != other->day ? COMPARE(one->day, other->day) : COMPARE(one->index, other->index);
}

/* Counts from the first row that the store lacks to the end of the input. */
static size_t count_from_missing(struct search *search)
{
	struct sought *const rows = search->rows.at;
	size_t count = 0;
	qsort(rows, search->rows.count, sizeof *rows, by_day);
	for (size_t first = 0, end = 0; first < search->rows.count; first = end) {
		while (end < search->rows.count && rows[end].day == rows[first].day)
			end++;
		const struct sought *const missing = first_missing(search->store, rows + first, rows + end);
		if (missing < rows + end)
			count = MAX(count, search->rows_seen - missing->index);
	}
	return count;
}

static bool has_row(const struct store *store, struct input_file *input_file, off_t from, off_t to)
{
	struct run *const run = input_file_rows(input_file, store, from, to, TO_TRY);
	const bool has_any = run_await_sample(run, 1)->count > 0;
	run_close(run);
	return has_any;
}

static _Noreturn void refuse_to_guess(const struct input_file *input_file, const char *reason)
{
	fail(EXIT_DATA, "%s: cannot tell whether it is a shorter copy of an earlier input, since %s",
	     input_file->name.text, reason);
}

bool dedup_is_copy(struct ingest *ingest, struct input_file *input_file, off_t alike)
{
	struct store *const store = ingest->store;
	/* A copy may end anywhere, so an unfinished line counts only if it reads as a row. */
	off_t whole = input_file_line_start(input_file, input_file->size);
	const bool has_unfinished_row = whole < input_file->size && has_row(store, input_file, whole, input_file->size);
	const off_t end = has_unfinished_row ? input_file->size : whole;
	size_t doubtful_lines = 0;
	for (off_t at = alike; at < end; at = input_file_next_line(input_file, at))
		doubtful_lines++;
	if (doubtful_lines == 0 || store->columns.count == 0)
		return doubtful_lines == 0;

	struct search search = start_search(ingest, input_file, input_file_rows(input_file, store, 0, end, TO_TRY),
	                                    doubtful_lines + CONTROL_ROWS);
	if (search.rows.count == 0)
		return true;
	struct sought *const last = &search.rows.at[search.rows.count - 1];
	last->sequel = input_file->given->input.settings.format->starts_record ? "\\n" : NULL;
	if (has_unfinished_row)
		last->sequel = "";
	/* A cut row is sure to start its stored form only if it is stored as it is written. */
	const bool may_be_missed = has_unfinished_row && !matches(last, input_file_line_head(input_file, &whole));
	const size_t from_missing = count_from_missing(&search);
	free(search.rows.at);
	if (from_missing > doubtful_lines)
		refuse_to_guess(input_file, "that was put with other options (give the same)");
	if (from_missing == 1 && may_be_missed)
		refuse_to_guess(input_file, "its last line may be cut (end that line, or remove it)");
	return from_missing == 0;
}

/* The text of the last line that matches, with its end; no pointer if there is none. */
static struct span last_match(const struct sought *row, struct span text)
{
	struct span found = { 0 };
	for (struct span line; next_line(&text, &line);)
		if (matches(row, line))
			found = span_between(line.ptr, text.ptr);
	return found;
}

static bool take_out(struct ingest *ingest, const struct sought *row)
{
	struct segment_list *const raw = &ingest->store->tiers.at[0].segments;
	const instant day = row->day * DAY;
	struct buf text = { 0 };
	struct span found = { 0 };
	size_t index = segments_after_day(raw, day);
	for (const size_t first = segments_after_day(raw, day - 1); !found.ptr && index > first;) {
		text.len = 0;
		file_read(ingest->store, raw, &raw->files.at[--index], &text);
		found = last_match(row, buf_span(&text));
	}
	if (found.ptr) {
		ranges_add(&ingest->touched, raw->files.at[index].range);
		struct segment_writer writer = segment_writer_start(ingest->store, raw, raw->files.at[index].range);
		segment_writer_add(&writer, span_between(text.ptr, found.ptr));
		segment_writer_add(&writer, span_between(span_end(found), text.ptr + text.len));
		segment_writer_finish(&writer, index, 1);
	}
	buf_free(&text);
	return found.ptr != NULL;
}

/* A line that is no row by itself may end one whose quoted cell has several lines. */
static off_t back_over_quoted_lines(const struct store *store, struct input_file *input_file, off_t start, off_t end)
{
	enum { LINES_MAX = 1000 };
	off_t at = start;
	for (size_t lines = 0; !has_row(store, input_file, at, end); lines++) {
		if (at == 0 || lines == LINES_MAX)
			return start;
		at = input_file_line_start(input_file, at - 1);
	}
	return at;
}

off_t dedup_resume(struct ingest *ingest, struct input_file *input_file, off_t known)
{
	off_t start = input_file_row_start(input_file, known);
	if (start == known || ingest->store->columns.count == 0)
		return start;
	const off_t next_line = input_file_next_line(input_file, known), line_end = MIN(next_line, input_file->size);
	start = back_over_quoted_lines(ingest->store, input_file, start, line_end);
	const struct search search = start_search(
	        ingest, input_file, input_file_rows(input_file, ingest->store, start, known, TO_TRY_LENIENTLY), 1);
	const bool is_out = search.rows_seen == 0 || (search.rows.count > 0 && take_out(ingest, search.rows.at));
	free(search.rows.at);
	if (is_out)
		return start;
	/* Its day was dropped, or it was put with other options. The run names what it passes over of a message. */
	if (input_file_line_start(input_file, known) == known)
		return known;
	const struct span rest = input_file_line_head(input_file, &known);
	if (rest.len > 0)
		note("%s: left out \"%s\", the rest of a row that can no longer be changed", input_file->name.text,
		     show(rest).text);
	return line_end;
}

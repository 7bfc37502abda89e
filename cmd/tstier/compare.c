#include "compare.h"

#include "base/resources.h"
#include "pending.h"
#include "run/spill.h"

#include <stdlib.h>

enum { SORT_BYTES_MAX = 16 << 20 };

/* The files of one side that overlap those of the other. */
struct side {
	struct folder *folder;
	struct folder chosen;
	LIST(size_t) indexes; /* of the chosen files in the folder */
	range_set ranges;     /* of the chosen files */
};

/* Rows are numbered from 1 through the stored files and then the staged ones. 0 stands for an input's own rows. */
struct comparison {
	struct store *store;
	struct side stored, staged;
	uint64_t first_staged_row, next_row;
	uint64_t *marks; /* a bit for each row */
	struct spool *spool;
	struct spill *sorted;
	struct span cut_line; /* no pointer if there is none, or once it is matched */
	struct buf scratch;
};

static void choose_files(struct side *side, struct folder *folder, const char *source, const range_set *within)
{
	*side = (struct side){ folder, .chosen = *folder };
	memset(&side->chosen.files, 0, sizeof side->chosen.files);
	for (size_t i = 0; i < folder->files.count; i++) {
		const struct file *const file = &folder->files.at[i];
		if (strcmp(file->source, source) != 0 || (within && !ranges_overlap(within, file->range)))
			continue;
		LIST_ADD(side->chosen.files, *file);
		LIST_ADD(side->indexes, i);
		ranges_add(&side->ranges, file->range);
	}
}

static void side_free(struct side *side)
{
	free(side->chosen.files.at);
	free(side->indexes.at);
	free(side->ranges.at);
}

static struct comparison *start(struct store *store, struct side stored, struct side staged)
{
	struct comparison *const comparison = NEW(struct comparison, 1);
	*comparison = (struct comparison){ store, stored, staged, .next_row = 1 };
	comparison->first_staged_row = 1 + folder_rows(&stored.chosen);
	comparison->marks = NEW(uint64_t, (comparison->first_staged_row + folder_rows(&staged.chosen)) / 64 + 1);
	const size_t memory = store->memory > 0 ? store->memory : (size_t)MIN(resources_memory_bytes() / 4, SIZE_MAX);
	comparison->spool = spool_new(memory);
	comparison->sorted = spill_new(comparison->spool, 1, MIN(memory, SORT_BYTES_MAX));
	return comparison;
}

struct comparison *comparison_new(struct store *store, struct folder *stored, struct folder *staged, const char *source)
{
	struct side stored_side, staged_side;
	choose_files(&staged_side, staged, source, NULL);
	choose_files(&stored_side, stored, source, &staged_side.ranges);
	/* Under --unique, staged rows replace each other too. */
	if (!store->is_unique) {
		side_free(&staged_side);
		choose_files(&staged_side, staged, source, &stored_side.ranges);
	}
	return start(store, stored_side, staged_side);
}

void comparison_free(struct comparison *comparison)
{
	side_free(&comparison->stored);
	side_free(&comparison->staged);
	spill_free(comparison->sorted);
	spool_free(comparison->spool);
	buf_free(&comparison->scratch);
	free(comparison->marks);
	free(comparison);
}

static void toggle_mark(struct comparison *comparison, uint64_t row)
{
	comparison->marks[row / 64] ^= (uint64_t)1 << row % 64;
}

static bool is_marked(const struct comparison *comparison, uint64_t row)
{
	return comparison->marks[row / 64] >> row % 64 & 1;
}

/* Each call for a row gives its number. A damaged manifest may list fewer than there are. */
static uint64_t count_row(struct comparison *comparison, uint64_t end)
{
	if (comparison->next_row >= end)
		fail(EXIT_DATA, "%s: a file has more rows than the manifest says",
		     show_name(comparison->store->path).text);
	return comparison->next_row++;
}

static struct span without_last_tabs(struct span line)
{
	while (line.len > 0 && line.ptr[line.len - 1] == '\t')
		line.len--;
	return line;
}

/* Version 1 escaped no backslashes, and kept Zeek's words for NULL. */
static void add_as_both_versions_spell(struct buf *text, struct span cell)
{
	if (span_equal(cell, SPAN("-")) || span_equal(cell, SPAN("(empty)")))
		return;
	for (size_t i = 0; i < cell.len; i++)
		if (i == 0 || cell.ptr[i] != '\\' || cell.ptr[i - 1] != '\\')
			buf_add_byte(text, cell.ptr[i]);
}

/* The same whatever columns were added since, and whichever version stored it. */
static uint64_t row_checksum(struct comparison *comparison, struct span line)
{
	if (!comparison->store->has_old_keys)
		return checksum_of(without_last_tabs(line));
	comparison->scratch.len = 0;
	for (struct span cell; span_split(&line, '\t', &cell);) {
		add_as_both_versions_spell(&comparison->scratch, cell);
		buf_add_byte(&comparison->scratch, '\t');
	}
	return checksum_of(without_last_tabs(buf_span(&comparison->scratch)));
}

static void sort_row(struct comparison *comparison, const struct stored_row *row, uint64_t number)
{
	char padded[sizeof(uint64_t) + PADDING] = "";
	const uint64_t checksum = row_checksum(comparison, row->line);
	const struct span content = { memcpy(padded, &checksum, sizeof checksum), sizeof checksum };
	const struct record record = comparison->store->is_unique
	                                     ? (struct record){ row->time, number, row->identity, content }
	                                     : (struct record){ row->time, number, content, EMPTY_SPAN };
	spill_add(comparison->sorted, 0, &record);
}

static bool has_time(const range_set *ranges, instant time)
{
	return ranges_overlap(ranges, (struct window){ time, time + 1 });
}

void comparison_add_own_row(void *context, const struct stored_row *row)
{
	struct comparison *const comparison = context;
	if (has_time(&comparison->staged.ranges, row->time))
		sort_row(comparison, row, 0);
}

void comparison_allow_cut(struct comparison *comparison, struct span line)
{
	comparison->cut_line = without_last_tabs(line);
}

static void sort_stored_row(void *context, const struct stored_row *row)
{
	struct comparison *const comparison = context;
	const uint64_t number = count_row(comparison, comparison->first_staged_row);
	if (!has_time(&comparison->staged.ranges, row->time))
		return;
	struct stored_row seen = *row;
	const struct span cut = comparison->cut_line;
	if (cut.ptr && span_starts(row->line, cut) && span_starts(span_after(row->line, cut.len), SPAN("\\n"))) {
		seen.line = cut;
		comparison->cut_line.ptr = NULL;
	}
	sort_row(comparison, &seen, number);
}

static void sort_staged_row(void *context, const struct stored_row *row)
{
	struct comparison *const comparison = context;
	const uint64_t number = comparison->next_row++;
	if (comparison->store->is_unique || has_time(&comparison->stored.ranges, row->time))
		sort_row(comparison, row, number);
}

static void sort_rows(struct comparison *comparison)
{
	query_rows(comparison->store, &comparison->stored.chosen, sort_stored_row, comparison);
	comparison->next_row = comparison->first_staged_row;
	query_rows(comparison->store, &comparison->staged.chosen, sort_staged_row, comparison);
}

/* Sorted records with one time and key. */
struct equal_rows {
	instant time;
	struct buf key;
};

static bool is_in_group(const struct equal_rows *group, const struct record *record)
{
	return record && record->time == group->time && span_equal(record->key, buf_span(&group->key));
}

static void start_group(struct equal_rows *group, const struct record *record)
{
	group->time = record->time;
	group->key.len = 0;
	buf_add(&group->key, record->key);
}

struct repeats comparison_mark_repeats(struct comparison *comparison)
{
	sort_rows(comparison);
	struct repeats repeats = { .first = END_OF_TIME, .last = NO_TIME };
	instant first_gap = END_OF_TIME;
	struct equal_rows group = { 0 };
	for (const struct record *record = spill_next(comparison->sorted); record;) {
		start_group(&group, record);
		int64_t unmatched = 0; /* stored rows */
		for (; is_in_group(&group, record); record = spill_next(comparison->sorted)) {
			if (record->tie < comparison->first_staged_row) {
				unmatched += record->tie == 0 ? -1 : 1;
			} else if (unmatched > 0) {
				unmatched--;
				toggle_mark(comparison, record->tie);
				repeats.count++;
				repeats.first = MIN(repeats.first, group.time);
				repeats.last = group.time;
			}
		}
		if (unmatched > 0)
			first_gap = MIN(first_gap, group.time);
	}
	buf_free(&group.key);
	repeats.has_gap = first_gap < repeats.last;
	return repeats;
}

static void mark_replaced(struct comparison *comparison)
{
	sort_rows(comparison);
	struct equal_rows group = { 0 };
	for (const struct record *record = spill_next(comparison->sorted); record;) {
		start_group(&group, record);
		const uint64_t first = record->tie, first_content = load_word(record->payload.ptr);
		uint64_t kept = first;
		for (; is_in_group(&group, record); record = spill_next(comparison->sorted)) {
			toggle_mark(comparison, record->tie);
			kept = load_word(record->payload.ptr) == first_content ? first : record->tie;
		}
		toggle_mark(comparison, kept);
	}
	buf_free(&group.key);
}

struct rewrite {
	struct comparison *comparison;
	struct file_writer writer;
	uint64_t end_row;
	struct window range, grain; /* of the rows so far, and of the last one */
	range_set *touched;         /* or NULL */
};

static void copy_unmarked_row(void *context, const struct stored_row *row)
{
	struct rewrite *const rewrite = context;
	if (is_marked(rewrite->comparison, count_row(rewrite->comparison, rewrite->end_row)))
		return;
	file_writer_add_line(&rewrite->writer, row->line);
	rewrite->range = window_hull(rewrite->range, (struct window){ row->time, row->time + 1 });
	if (rewrite->touched && (row->time < rewrite->grain.start || row->time >= rewrite->grain.end)) {
		rewrite->grain = grain_around(rewrite->comparison->store, row->time);
		ranges_add(rewrite->touched, rewrite->grain);
	}
}

static void rewrite_file(struct comparison *comparison, struct folder *folder, size_t index, uint64_t first_row,
                         range_set *touched)
{
	struct file file = folder->files.at[index];
	struct folder alone = *folder;
	alone.files.at = &file;
	alone.files.count = 1;
	struct rewrite rewrite = { comparison,
		                   file_writer_start(comparison->store, folder, file.range, file.source),
		                   first_row + file.rows,
		                   NO_RANGE,
		                   NO_RANGE,
		                   touched };
	comparison->next_row = first_row;
	query_rows(comparison->store, &alone, copy_unmarked_row, &rewrite);
	if (rewrite.writer.file.rows > 0)
		rewrite.writer.file.range = window_widened(rewrite.range, SECOND);
	file_writer_finish(&rewrite.writer, index, 1);
}

/* Goes from the last file back, so that the indexes of the others hold. */
static void apply_to_side(struct comparison *comparison, const struct side *side, uint64_t first_row,
                          range_set *touched)
{
	struct folder *const folder = side->folder;
	uint64_t end_row = first_row + folder_rows(&side->chosen);
	size_t chosen = side->indexes.count;
	for (size_t index = folder->files.count; index-- > 0;) {
		const struct file *const file = &folder->files.at[index];
		uint64_t marked = 0;
		if (chosen > 0 && side->indexes.at[chosen - 1] == index) {
			chosen--;
			end_row -= file->rows;
			for (uint64_t row = end_row; row < end_row + file->rows; row++)
				marked += is_marked(comparison, row);
		}
		if (marked == file->rows)
			folder_remove(folder, index, 1);
		else if (marked > 0)
			rewrite_file(comparison, folder, index, end_row, touched);
		else if (touched)
			ranges_add(touched, window_hull(grain_around(comparison->store, file->range.start),
			                                grain_around(comparison->store, file->range.end - 1)));
	}
}

void comparison_apply(struct comparison *comparison, range_set *touched)
{
	if (touched)
		touched->count = 0;
	apply_to_side(comparison, &comparison->stored, 1, NULL);
	apply_to_side(comparison, &comparison->staged, comparison->first_staged_row, touched);
}

void remove_repeats(struct store *store, struct folder *stored, struct folder *staged, const char *source,
                    range_set *touched)
{
	struct comparison *const comparison = comparison_new(store, stored, staged, source);
	if (store->is_unique)
		mark_replaced(comparison);
	else
		comparison_mark_repeats(comparison);
	comparison_apply(comparison, touched);
	comparison_free(comparison);
}

struct row_search {
	struct comparison *comparison;
	uint64_t checksum, found;
};

static void look_at_row(void *context, const struct stored_row *row)
{
	struct row_search *const search = context;
	const uint64_t number = count_row(search->comparison, search->comparison->first_staged_row);
	if (row_checksum(search->comparison, row->line) == search->checksum)
		search->found = number;
}

bool remove_stored_row(struct store *store, const char *source, const struct stored_row *row)
{
	struct window range = { row->time, row->time + 1 };
	struct side stored;
	choose_files(&stored, store_raw(store), source, &(range_set){ &range, 1, 1 });
	struct comparison *const comparison = start(store, stored, (struct side){ 0 });
	struct row_search search = { comparison, row_checksum(comparison, row->line), 0 };
	query_rows(store, &comparison->stored.chosen, look_at_row, &search);
	if (search.found > 0) {
		toggle_mark(comparison, search.found);
		apply_to_side(comparison, &comparison->stored, 1, NULL);
	}
	comparison_free(comparison);
	return search.found > 0;
}

#include "ledger.h"

#include "base/lines.h"
#include "files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_ROW_BYTES_MAX = 4096, TABS_IN_VERSION_1 = 3 };

#define NO_FILE SIZE_MAX

/* A line of the ledger. */
struct ledger_line {
	struct span text;
	size_t file; /* the index of the one that it is in, or NO_FILE */
	uint64_t first_row;
	off_t size;
	size_t record; /* its index, or NO_RECORD for a line of version 1 */

	/* Of version 1, whose size counts from the first row. */
	struct span digest;
	bool is_replaced;
};

struct ledger {
	struct store *store;
	const char *source;
	LIST(struct ledger_line) lines; /* those of one file are neighbours, and the new ones come last */
	seen_list records;
	struct arena texts;
};

static bool add_line(struct ledger *ledger, struct span text, size_t file)
{
	struct ledger_line line = { text, file, .record = NO_RECORD };
	struct span cells = text;
	bool is_sound = true;
	line.first_row = span_split_number(&cells, 16, &is_sound);
	if (span_count(text, '\t') == TABS_IN_VERSION_1) {
		line.size = (off_t)(span_split_number(&cells, 10, &is_sound) & INT64_MAX >> 1);
		span_split(&cells, '\t', &line.digest);
	} else {
		struct seen_record record;
		is_sound &= seen_record_parse(&record, &cells);
		line.size = record.text.size;
		line.record = ledger->records.count;
		LIST_ADD(ledger->records, record);
	}
	LIST_ADD(ledger->lines, line);
	return is_sound;
}

struct ledger *ledger_open(struct store *store, const char *source)
{
	struct ledger *const ledger = NEW(struct ledger, 1);
	*ledger = (struct ledger){ .store = store, .source = source };
	struct buf text = { 0 };
	for (size_t i = 0; i < store->ledger.files.count; i++) {
		const struct file *const file = &store->ledger.files.at[i];
		if (strcmp(file->source, source) != 0)
			continue;
		text.len = 0;
		file_read(store, &store->ledger, file, &text);
		for (struct span rest = arena_copy(&ledger->texts, buf_span(&text)), line; next_line(&rest, &line);)
			if (!add_line(ledger, line, i))
				fail(EXIT_DATA, "%s/%s has a line that cannot be read", show_name(store->path).text,
				     file_name(&store->ledger, file).text);
	}
	buf_free(&text);
	return ledger;
}

struct seen_match ledger_find(struct ledger *ledger, struct input_file *file, uint64_t *first_row)
{
	const struct store *const store = ledger->store;
	/* An export may correct itself in place, without a change of its size or of either end. */
	file->is_rewritten_in_place = store->is_unique;
	const struct seen_match match = seen_find(&ledger->records, file, instant_now() - store->delay.length);
	*first_row = 0;
	for (size_t i = 0; match.earlier != NO_RECORD && i < ledger->lines.count; i++)
		if (ledger->lines.at[i].record == match.earlier)
			*first_row = ledger->lines.at[i].first_row;
	return match;
}

uint64_t first_row_checksum(struct span line)
{
	line = without_bom_or_nul(line);
	size_t len = 0;
	while (len < MIN(line.len, FIRST_ROW_BYTES_MAX) && !is_line_end(line.ptr[len]))
		len++;
	return checksum_of((struct span){ line.ptr, len });
}

/* Its offset, past any BOM or NULs; or the file's size. */
static off_t find_first_row(struct input_file *file, uint64_t first_row)
{
	off_t at = 0;
	while (at < file->size) {
		const struct span bytes = input_file_from(file, at, FIRST_ROW_BYTES_MAX);
		const size_t skipped = bytes.len - without_bom_or_nul(bytes).len;
		if (skipped == 0 && first_row_checksum(bytes) == first_row)
			break;
		at = skipped > 0 ? at + (off_t)skipped : input_file_next_line(file, at);
	}
	return at;
}

static bool has_digest(struct input_file *file, off_t start, off_t end, struct span digest)
{
	struct checksum halves[] = { { .seed = 0 }, { .seed = 1 } };
	while (start < end) {
		struct span bytes = input_file_from(file, start, 1);
		bytes.len = MIN(bytes.len, (size_t)(end - start));
		checksum_add(&halves[0], bytes);
		checksum_add(&halves[1], bytes);
		start += (off_t)bytes.len;
	}
	char text[32 + 1];
	(void)snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, checksum_value(&halves[0]),
	               checksum_value(&halves[1]));
	return span_equal(digest, span_of(text));
}

void ledger_find_in_version_1(struct ledger *ledger, struct input_file *file, uint64_t first_row,
                              struct seen_match *match)
{
	for (size_t i = 0; i < ledger->lines.count; i++) {
		struct ledger_line *const line = &ledger->lines.at[i];
		if (line->record != NO_RECORD || line->first_row != first_row)
			continue;
		const off_t start = find_first_row(file, first_row), end = start + line->size;
		if (end <= match->resume_at || end > file->size || !has_digest(file, start, end, line->digest))
			continue;
		/* It may have taken a last line that now waits, and must then stay until that is finished. */
		line->is_replaced = end <= match->end;
		seen_skip_to(match, file, MIN(end, match->end));
	}
}

/* A record counts from the start of its file, so a line of header may come before the row. */
static bool starts_at_row(const struct ledger *ledger, const struct ledger_line *line, struct input_file *file,
                          off_t line_before, off_t row)
{
	if (line->record == NO_RECORD)
		return row + line->size <= file->size && has_digest(file, row, row + line->size, line->digest);
	const struct seen_record *const record = &ledger->records.at[line->record];
	return seen_ends_at(record, file, row + line->size) || seen_ends_at(record, file, line_before + line->size);
}

off_t ledger_find_further_in(const struct ledger *ledger, struct input_file *file, uint64_t first_row)
{
	struct keymap newest = { .value_size = sizeof(size_t) }; /* the index of a line, by its first row */
	char padded[sizeof first_row + PADDING] = "";
	const struct span key = { padded, sizeof first_row };
	for (size_t i = 0; i < ledger->lines.count; i++) {
		memcpy(padded, &ledger->lines.at[i].first_row, key.len);
		*(size_t *)keymap_value_of(&newest, key) = i;
	}
	off_t found = -1, line_before = 0;
	for (off_t at = 0; at < file->size && found < 0; at = input_file_next_line(file, at)) {
		const uint64_t row = first_row_checksum(input_file_from(file, at, FIRST_ROW_BYTES_MAX));
		memcpy(padded, &row, key.len);
		const size_t id = row == first_row ? NO_KEY : keymap_find(&newest, key);
		if (id != NO_KEY && starts_at_row(ledger, &ledger->lines.at[*(size_t *)keymap_value(&newest, id)], file,
		                                  line_before, at))
			found = at;
		line_before = at;
	}
	keymap_free(&newest);
	return found;
}

static bool is_replaced(const struct ledger *ledger, const struct ledger_line *line)
{
	return line->record == NO_RECORD ? line->is_replaced : ledger->records.at[line->record].is_replaced;
}

bool ledger_has_longer(const struct ledger *ledger, uint64_t first_row, off_t size)
{
	for (size_t i = 0; i < ledger->lines.count; i++)
		if (ledger->lines.at[i].first_row == first_row && ledger->lines.at[i].size > size)
			return true;
	return false;
}

void ledger_enter(struct ledger *ledger, const struct seen_match *match, uint64_t first_row)
{
	if (!seen_enter(&ledger->records, match, instant_now()))
		return;
	const size_t record = ledger->records.count - 1;
	struct buf text = { 0 };
	buf_printf(&text, "%016" PRIx64 "\t", first_row);
	seen_record_write(&ledger->records.at[record], &text);
	LIST_ADD(ledger->lines, (struct ledger_line){ arena_copy(&ledger->texts, buf_span(&text)), NO_FILE, first_row,
	                                              match->end, .record = record });
	buf_free(&text);
}

/* Writes the lines of one file anew if any is replaced, so a log that grows rewrites only its own. */
static void save_lines(struct ledger *ledger, size_t first, size_t end)
{
	struct folder *const folder = &ledger->store->ledger;
	const struct ledger_line *const lines = ledger->lines.at;
	const bool is_new = lines[first].file == NO_FILE;
	bool has_changed = is_new;
	for (size_t i = first; i < end; i++)
		has_changed |= is_replaced(ledger, &lines[i]);
	if (!has_changed)
		return;
	struct file_writer writer =
	        file_writer_start(ledger->store, folder, window_around(instant_now(), SECOND), ledger->source);
	for (size_t i = first; i < end; i++)
		if (!is_replaced(ledger, &lines[i]))
			file_writer_add_line(&writer, lines[i].text);
	if (is_new)
		file_writer_finish(&writer, first > 0 ? lines[first - 1].file + 1 : folder->files.count, 0);
	else
		file_writer_finish(&writer, lines[first].file, 1);
}

bool ledger_close(struct ledger *ledger)
{
	struct folder *const folder = &ledger->store->ledger;
	const struct ledger_line *const lines = ledger->lines.at;
	size_t end = ledger->lines.count;
	const bool has_changed = end > 0 && lines[end - 1].file == NO_FILE;
	/* From the last file back, so that the indexes of the others hold. */
	while (has_changed && end > 0) {
		size_t first = end - 1;
		while (first > 0 && lines[first - 1].file == lines[first].file)
			first--;
		save_lines(ledger, first, end);
		end = first;
	}
	if (has_changed)
		folder_join(ledger->store, folder, 0, folder->files.count, false);
	free(ledger->lines.at);
	free(ledger->records.at);
	arena_free(&ledger->texts);
	free(ledger);
	return has_changed;
}

#include "run/unseen.h"

#include "base/fail.h"
#include "base/lines.h"
#include "base/temp_file.h"
#include "input/recognise.h"

#include <stdlib.h>

#define FORGOTTEN_AFTER (35 * DAY)

struct unseen_part {
	struct input_file file;
	struct seen_match match;
};

void unseen_restore(struct unseen *unseen, struct decoder *in)
{
	struct span lines = span_between(in->at, in->end), cells;
	while (next_line(&lines, &cells)) {
		struct seen_record record;
		if (!seen_record_parse(&record, &cells))
			break;
		LIST_ADD(unseen->records, record);
		in->at = lines.ptr;
	}
}

/* The quote that opens a cell which the text does not close, or NULL. Only an odd run of quotes can open or close one,
 * and one that closes is followed by the end of its cell. */
static const char *find_open_quote(struct span text)
{
	static const char cell_ends[] = ",;\t|\r\n";
	for (const char *end = span_end(text); end > text.ptr;) {
		const char *start = end;
		while (start > text.ptr && start[-1] == '"')
			start--;
		if ((end - start) % 2 == 1) {
			const bool starts_cell = start == text.ptr || strchr(cell_ends, start[-1]);
			return starts_cell && !strchr(cell_ends, *end) ? start : NULL;
		}
		end = start < end ? start : end - 1;
	}
	return NULL;
}

/* Where the last whole row of the new lines ends. A quote that stays open for longer is damage, and holds nothing. */
static off_t end_of_csv_rows(struct unseen_part *part)
{
	enum { ROW_BYTES_MAX = 64 << 10 };
	const off_t start = MAX(part->match.resume_at, part->match.end - ROW_BYTES_MAX);
	struct span rows = input_file_read(&part->file, start, (size_t)(part->match.end - start));
	for (const char *quote = find_open_quote(rows); quote; quote = find_open_quote(rows))
		rows.len = through_last_line_end(span_between(rows.ptr, quote));
	return rows.len > 0 || start == part->match.resume_at ? start + (off_t)rows.len : part->match.end;
}

static bool is_csv(const struct unseen *unseen, struct unseen_part *part)
{
	enum { HEAD_BYTES = 64 << 10 };
	const struct format *format = unseen->format;
	if (!format) {
		struct buf head = { 0 };
		buf_add(&head, input_file_read(&part->file, 0, (size_t)MIN(part->match.end, HEAD_BYTES)));
		head.len = through_last_line_end(buf_span(&head));
		const struct input_options *const options = unseen->options;
		format = recognise(&(struct recogniser){ 0 }, buf_span(&head), true, &options->settings, &options->form)
		                 .format;
		buf_free(&head);
	}
	return format == format_named("csv");
}

/* Returns whether there is anything to read. */
static bool find_new_part(struct unseen *unseen, struct unseen_part *part, instant fresh_after, instant now)
{
	const struct seen_match *const match = &part->match;
	const char *const name = part->file.name.text;
	part->match = seen_find(&unseen->records, &part->file, fresh_after);
	if (part->file.modified > fresh_after && !part->file.is_copy && match->resume_at < match->end &&
	    is_csv(unseen, part)) {
		part->file.size = end_of_csv_rows(part);
		if (part->file.size < match->end)
			part->match = seen_find(&unseen->records, &part->file, fresh_after);
	}
	/* logrotate may be making this copy just now. */
	if (match->may_be_copy && part->file.modified > fresh_after) {
		note("%s: starts like a longer input that was read before, and waits for a later run", name);
		return false;
	}
	if (match->may_be_copy)
		note("%s: starts like a longer input that was read before, so some rows may come again", name);
	if (match->known < match->resume_at) {
		const struct span rest = input_file_from(&part->file, match->known, 1);
		if (!is_line_end(rest.ptr[0]))
			note("%s: left out the rest of a line that was read before it was finished", name);
	}
	seen_enter(&unseen->records, match, now);
	return match->resume_at < match->end;
}

void unseen_add(struct unseen *unseen, const char *path, instant fresh_after, instant now)
{
	struct unseen_part part;
	input_file_open(&part.file, path, temp_folder());
	if (!find_new_part(unseen, &part, fresh_after, now)) {
		input_file_close(&part.file);
		return;
	}
	struct source source = input_file_source(&part.file, part.match.end);
	source.resume_at = part.match.resume_at;
	source.lines_before = part.match.lines_before;
	buf_free(&part.file.window);
	LIST_ADD(unseen->parts, part);
	LIST_ADD(unseen->sources, source);
}

void unseen_save(struct unseen *unseen, instant now, struct buf *out)
{
	for (size_t i = 0; i < unseen->parts.count; i++)
		seen_confirm(&unseen->parts.at[i].match, &unseen->parts.at[i].file);
	for (size_t i = 0; i < unseen->records.count; i++) {
		const struct seen_record *const record = &unseen->records.at[i];
		if (record->is_replaced || record->last_seen <= now - FORGOTTEN_AFTER)
			continue;
		seen_record_write(record, out);
		buf_add_byte(out, '\n');
	}
}

void unseen_free(struct unseen *unseen)
{
	for (size_t i = 0; i < unseen->parts.count; i++)
		input_file_close(&unseen->parts.at[i].file);
	free(unseen->records.at);
	free(unseen->parts.at);
	free(unseen->sources.at);
}

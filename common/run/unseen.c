#include "run/unseen.h"

#include "base/fail.h"
#include "base/lines.h"
#include "base/temp_file.h"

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

/* Returns whether there is anything to read. */
static bool find_new_part(struct unseen *unseen, struct unseen_part *part, instant fresh_after, instant now)
{
	const struct seen_match *const match = &part->match;
	const char *const name = part->file.name.text;
	part->match = seen_find(&unseen->records, &part->file, fresh_after);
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

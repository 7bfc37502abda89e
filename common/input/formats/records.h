/* What the text log formats share. A record is one line, and in some formats also the lines that continue its message.
 *
 * A format gives a splitter, which cuts a record's first line into cells of real text. The code here does the rest:
 * colour codes, continuation lines, and the spelling of that text as cells. */
#pragma once

#include "input/formats/line_time.h"
#include "input/formats/log_lines.h"

enum { FIXED_COLUMNS_MAX = 13 };

#define CHECK_FIXED_COLUMNS(columns) \
	_Static_assert(COUNT_OF(columns) - 1 <= FIXED_COLUMNS_MAX, "raise FIXED_COLUMNS_MAX")

/* Where the cells of the next row go. When zeroed it takes none, which only checks the line. */
struct row_slots {
	struct span *vectors[FIXED_COLUMNS_MAX]; /* NULL for a column that is not wanted */
	size_t row;
};

ALWAYS_INLINE void put_cell(const struct row_slots *slots, size_t column, const char *start, const char *end)
{
	if (slots->vectors[column])
		slots->vectors[column][slots->row] = span_between(start, end);
}

/* Whether an odd number of backslashes, from `start` on, comes right before the quote. */
static inline bool is_escaped(const char *start, const char *quote)
{
	bool escaped = false;
	for (const char *at = quote; at > start && at[-1] == '\\'; at--)
		escaped = !escaped;
	return escaped;
}

/* The `own` of the framer and of the parser, for a format with records of several lines. */
struct record_state {
	struct time_finder finder;
	struct arena scratch;
	size_t lines_left_out; /* before the file's first record */
	struct shown first_left_out;
};

/* What a splitter returns for a line that belongs to the record above. */
extern const struct line_fault continues_record;

/* And for one that is passed over in silence. */
extern const struct line_fault no_record;

static inline bool is_comment(const char *line)
{
	return memcmp(line, "# ", 2) == 0;
}

/* Puts the cells of a padded line that has a line end after it. Returns NULL, or why it starts no row. */
typedef const struct line_fault *line_splitter(void *context, const struct row_slots *slots, const char *at,
                                               const char *end);

/* The members of a struct format for records of several lines, which also needs a `starts_record`. */
#define MULTI_LINE_RECORDS \
	.is_text_log = true, .framer_size = sizeof(struct record_state), .parser_size = sizeof(struct record_state), \
	.begin = records_begin, .cut = records_cut, .release_framer = records_release, \
	.release_parser = records_release

bool records_begin(struct framer *framer, struct span *text, bool at_end);
size_t records_cut(struct framer *framer, struct span text);
void records_release(void *own);

/* For `starts_record`: the line as its splitter would get it. It lasts until the next call. */
struct span records_clean_line(struct framer *framer, struct span line);

/* The rare parts of parse_records. `passed` is a continuation line that the parser has passed already, or empty. */
void records_continue_last_row(struct parser *parser, struct batch *batch, size_t message_column, struct span passed);
void records_reject(struct parser *parser, struct batch *batch, struct span line, const struct line_fault *fault);

/* Finds the lines whose cells may need escapes, without a look at each. */
struct escape_watch {
	const char *plain_until; /* no backslash comes before it */
};

struct escape_watch escape_watch_start(const struct parser *parser, const struct batch *batch);

/* For a line with control characters, or past plain_until. Spells the row's real text as cells. */
struct escape_watch records_encode_row(const struct parser *parser, struct batch *batch, size_t row,
                                       struct escape_watch watch, struct log_line line);

ALWAYS_INLINE bool may_need_escapes(struct escape_watch watch, struct log_line line)
{
	return line.has_controls || span_end(line.raw) > watch.plain_until;
}

/* The `parse` of a format. `message_column` takes the continuation lines, and is NO_COLUMN if there are none. */
ALWAYS_INLINE void parse_records(struct parser *parser, struct batch *batch, line_splitter *split, void *context,
                                 size_t message_column)
{
	const size_t first_row = batch->count;
	struct row_slots slots = { .row = first_row };
	for (size_t column = 0; column < MIN(batch->column_count, FIXED_COLUMNS_MAX); column++)
		slots.vectors[column] = batch->cells[column];
	struct escape_watch watch = escape_watch_start(parser, batch);
	struct log_line line;
	while (slots.row < batch->capacity && parser_next_log_line(parser, batch, &line)) {
		const struct line_fault *const fault = split(context, &slots, line.text.ptr, span_end(line.text));
		if (LIKELY(!fault)) {
			if (UNLIKELY(may_need_escapes(watch, line)))
				watch = records_encode_row(parser, batch, slots.row, watch, line);
			batch->lines[slots.row++] = line.raw;
		} else if (fault == &continues_record && message_column != NO_COLUMN && slots.row > first_row) {
			batch->count = slots.row;
			records_continue_last_row(parser, batch, message_column, line.raw);
		} else {
			records_reject(parser, batch, line.raw, fault);
			if (batch->worker->stopped)
				break;
		}
	}
	batch->count = slots.row;
	if (message_column != NO_COLUMN && slots.row == batch->capacity && slots.row > first_row)
		records_continue_last_row(parser, batch, message_column, EMPTY_SPAN);
}

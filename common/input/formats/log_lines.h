/* The lines of a text log, which end at an LF. A CR before that is dropped, and any other is text, so that a message
 * cannot forge a row with one. Framing turns the CRs of a file that has no LFs into LFs. */
#pragma once

#include "input/colours.h"
#include "input/parser.h"

struct span without_bom_nul_or_cr(struct span line); /* at its start */

/* Cuts a whole line off padded *text, or returns false. */
bool next_log_line(struct span *text, struct span *line);

size_t through_last_lf(struct span text, size_t examined);     /* 0 unless there is one past `examined` */
size_t cut_log_lines(struct framer *framer, struct span text); /* the `cut` for records of one line */

/* Moves the parser on to `rest`, which is one line further. */
void parser_pass_log_line(struct parser *parser, struct span rest);

/* For framing, which owns the text. Turns a CR at the end of the file into an LF, and with `all_lone_crs` each other
 * that no LF follows. */
void end_log_lines_with_lf(struct span text, bool all_lone_crs, bool at_end);

#define GROWING_LINE_NOTE "left out the last line, \"%s\", which is still being written"

/* The last line of whole records is still being written. It is cut off if it would be taken for a continuation only
 * because its time is not all there. */
void leave_out_cut_record(struct framer *framer, struct span *records);

struct log_line {
	struct span raw, text; /* with and without colour codes; each has a line end after it */
	bool has_controls;
};

bool parser_next_odd_log_line(struct parser *parser, struct batch *batch, struct log_line *line);

/* The next line, blank ones too. False at the end of the block, and at a #ts-error line, which it reports. */
ALWAYS_INLINE bool parser_next_log_line(struct parser *parser, struct batch *batch, struct log_line *line)
{
	if (parser->text.len == 0)
		return false;
	const char *const start = parser->text.ptr, *end = start;
	uint64_t controls = mask64_between(end, 0, ' ' - 1);
	while (!controls) {
		end += 64;
		controls = mask64_between(end, 0, ' ' - 1);
	}
	end += first_bit(controls);
	/* A branch, since the search for the next line would otherwise wait for this byte. */
	const char *line_feed = end;
	if (UNLIKELY(*end != '\n')) {
		line_feed += *end == '\r';
		if (*line_feed != '\n')
			line_feed = NULL;
	}
	if (UNLIKELY(!line_feed || *start == '\xef')) {
		struct log_line odd; /* lets the caller's stay in registers */
		const bool goes_on = parser_next_odd_log_line(parser, batch, &odd);
		*line = odd;
		return goes_on;
	}
	*line = (struct log_line){ span_between(start, end), span_between(start, end), false };
	parser->text = span_between(line_feed + 1, span_end(parser->text));
	parser->lines++;
	return true;
}

/* For `learn`: the first SAMPLE_ROWS lines without colours, but for blank ones. They last as long as the arena. */
struct span *first_log_lines(struct span head, struct arena *arena, size_t *count);

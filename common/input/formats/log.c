/* The format log: a line that starts with a date and time starts a message, and any other continues it.
 *
 * Blocks are cut before a line with a time, so each holds whole messages. A time that is there but cannot be
 * accepted starts a message too, and makes a bad row when its cell is read. */
#include "input/fixed.h"

enum { TIME, MESSAGE };

static const struct fixed_column columns[] = { { "time", TYPE_TIME }, { "message", TYPE_TEXT }, { NULL, TYPE_TEXT } };
CHECK_FIXED_COLUMNS(columns);

static const struct line_fault no_message_above = { "has no time, and continues no message", NULL };

/* Finds the times that lines start with. Empty when zeroed. */
struct starts {
	struct time_reader *reader;
};

struct log_framer {
	struct starts starts;
	size_t lines_left_out;
	struct shown first_left_out;
};

/* The length of the time that the line starts with, or 0. */
ALWAYS_INLINE size_t time_length(struct starts *starts, const struct time_form *form, struct span line)
{
	enum { SHORTEST_TIME = sizeof "Jun 1 9:00" - 1 };
	if (!form->format && (line.len < SHORTEST_TIME || (unsigned char)line.ptr[0] <= ' '))
		return 0;
	if (UNLIKELY(!starts->reader))
		starts->reader = time_reader_new(form);
	size_t len;
	(void)time_reader_measure(starts->reader, line, &len);
	return len;
}

/* A #ts-error line counts, so that it reaches the parser. */
static bool starts_record(struct framer *framer, struct span line)
{
	struct log_framer *const own = framer->own;
	if (UNLIKELY(line.ptr[0] == '\0' || line.ptr[0] == '\xef'))
		line = without_bom_or_nul(line);
	return time_length(&own->starts, &framer->schema->form, line) > 0 ||
	       (line.ptr[0] == '#' && is_error_line(line) && memchr(line.ptr, '\t', line.len));
}

static bool begin_log(struct framer *framer, struct span *text, bool at_end)
{
	struct log_framer *const own = framer->own;
	struct span line;
	for (struct span rest = *text; next_line(&rest, &line); *text = rest) {
		if (starts_record(framer, line)) {
			if (own->lines_left_out > 0)
				FRAMER_REPORT(framer, EXIT_OK,
				              "left out %zu line%s before the first time, from \"%s\" on",
				              own->lines_left_out, own->lines_left_out == 1 ? "" : "s",
				              own->first_left_out.text);
			return true;
		}
		line = without_bom_or_nul(line);
		if (!is_blank(line, ' ') && own->lines_left_out++ == 0)
			own->first_left_out = show(line);
	}
	if (at_end && own->lines_left_out > 0)
		FRAMER_REPORT(framer, EXIT_DATA, "no line starts with %s; the first is \"%s\"%s",
		              framer->schema->form.format ? "a time in the format of -F" : "a date and time",
		              own->first_left_out.text,
		              framer->schema->form.format ? "" : " (-F gives the form of the time)");
	return at_end;
}

/* Goes back through the lines that have been finished since the last call. */
static size_t cut_log(struct framer *framer, struct span text)
{
	size_t after = through_new_line_end(text, framer->examined);
	while (after > framer->examined) {
		const size_t end = after - 1;
		for (after = end; after > 0 && !is_line_end(text.ptr[after - 1]);)
			after--;
		if (end > after && starts_record(framer, (struct span){ text.ptr + after, end - after }))
			return after;
	}
	return 0;
}

/* The lines as one cell, with \n for each line end of whatever kind. */
static struct span join_lines(struct span text, struct arena *arena)
{
	char *const start = arena_alloc(arena, 2 * text.len), *to = start;
	const char *const end = span_end(text);
	for (const char *at = text.ptr; at < end;) {
		const uint64_t controls = mask16_between(at, '\t', '\r') | 1 << 16;
		const size_t plain = MIN(first_bit(controls), (size_t)(end - at));
		memcpy(to, at, 16);
		to += plain;
		at += plain;
		if (plain == 16 || at == end)
			continue;
		const bool ends_line = is_line_end(*at);
		to = write_escaped(to, ends_line ? SPAN("\n") : (struct span){ at, 1 });
		at += memcmp(at, "\r\n", 2) == 0 ? 2 : 1;
		if (ends_line)
			at = without_bom_or_nul(span_between(at, end)).ptr;
	}
	return span_between(start, to);
}

/* Puts the time, and the message as far as this line has it. */
ALWAYS_INLINE void start_message(const struct row_slots *slots, const char *format, struct span line, size_t time_len)
{
	const char *at = line.ptr + time_len;
	const bool in_brackets = line.ptr[0] == '[' && at[-1] == ']' && !(format && format[0] == '[');
	put_cell(slots, TIME, line.ptr + in_brackets, at - in_brackets);
	at += *at == ',' || *at == ':';
	while (*at == ' ')
		at++;
	put_cell(slots, MESSAGE, at, span_end(line));
}

/* Makes a cell of the last row's message, which has tabs or further lines. */
static void finish_message(const struct row_slots *slots, struct batch *batch)
{
	if (!slots->vectors[MESSAGE])
		return;
	struct span *const message = &slots->vectors[MESSAGE][slots->row - 1];
	*message = join_lines(span_between(message->ptr, span_end(batch->lines[slots->row - 1])), &batch->scratch);
}

static void parse_log(struct parser *parser, struct batch *batch)
{
	const struct time_form *const form = &parser->schema->form;
	struct row_slots slots = slots_of_batch(batch);
	bool is_unfinished = false;
	struct line line;
	while (!batch->worker->stopped && parser_next_line(parser, batch, &line)) {
		const size_t time_len = time_length(parser->own, form, line.text);
		if (time_len > 0 && slots.row == batch->capacity) {
			parser_unread_line(parser, line);
			break;
		}
		if (time_len > 0) {
			if (is_unfinished)
				finish_message(&slots, batch);
			start_message(&slots, form->format, line.text, time_len);
			batch->lines[slots.row++] = line.text;
			is_unfinished = line.has_tabs;
		} else if (slots.row == batch->count) {
			reject_unless_blank(batch, line.text, &no_message_above);
		} else if (!is_blank(line.text, ' ')) {
			struct span *const lines = &batch->lines[slots.row - 1];
			*lines = span_between(lines->ptr, span_end(line.text));
			is_unfinished = true;
		}
	}
	if (is_unfinished)
		finish_message(&slots, batch);
	batch->count = slots.row;
}

/* The framer's state starts with the parser's. */
static void release_starts(void *own)
{
	time_reader_free(((struct starts *)own)->reader);
}

const struct format log_format = { .name = "log",
	                           .columns = columns,
	                           .framer_size = sizeof(struct log_framer),
	                           .parser_size = sizeof(struct starts),
	                           .begin = begin_log,
	                           .cut = cut_log,
	                           .starts_record = starts_record,
	                           .parse = parse_log,
	                           .release_framer = release_starts,
	                           .release_parser = release_starts };

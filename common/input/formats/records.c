#include "input/formats/records.h"

#include "base/cell_text.h"

const struct line_fault continues_record = { "has no time, and continues no message", NULL };
const struct line_fault no_record = { NULL, NULL };

struct span records_clean_line(struct framer *framer, struct span line)
{
	struct record_state *const state = framer->own;
	line = without_bom_nul_or_cr(line);
	if (find_byte(line.ptr, span_end(line), ESCAPE_BYTE) == span_end(line))
		return line;
	arena_reset(&state->scratch);
	return without_colours(line, &state->scratch);
}

/* A #ts-error line counts, so that it reaches the parser. */
static bool ends_record_above(struct framer *framer, struct span line)
{
	line = without_bom_nul_or_cr(line);
	if (line.len == 0)
		return false;
	if (is_error_line(line) && memchr(line.ptr, '\t', line.len))
		return true;
	return framer->settings->format->starts_record(framer, line);
}

static void report_no_record(struct framer *framer)
{
	const struct record_state *const state = framer->own;
	const struct time_form *const form = &framer->schema->form;
	const char *const first = state->first_left_out.text;
	/* A rotation may leave a file with only the end of a message, which must not stop every later run. */
	if (framer->settings->is_proven) {
		FRAMER_REPORT(framer, EXIT_OK, "left out all lines, since none has a time; the first is \"%s\"", first);
		return;
	}
	if (form->format) {
		FRAMER_REPORT(framer, EXIT_DATA, "no line has a time in the format of -F; the first is \"%s\"", first);
		return;
	}
	const char *const hint = hint_for_line(form, span_of(first));
	FRAMER_REPORT(framer, EXIT_DATA, "no line has a date and time; the first is \"%s\" (%s)", first,
	              hint ? hint : "-F gives the form of the time");
}

bool records_begin(struct framer *framer, struct span *text, bool at_end)
{
	struct record_state *const state = framer->own;
	struct span line;
	for (struct span rest = *text; next_log_line(&rest, &line); *text = rest) {
		if (ends_record_above(framer, line)) {
			if (state->lines_left_out > 0)
				FRAMER_REPORT(framer, EXIT_OK,
				              "left out %zu line%s before the first time, from \"%s\" on",
				              state->lines_left_out, state->lines_left_out == 1 ? "" : "s",
				              state->first_left_out.text);
			return true;
		}
		line = records_clean_line(framer, line);
		if (!is_blank(line, ' ') && state->lines_left_out++ == 0)
			state->first_left_out = show(line);
	}
	if (at_end && state->lines_left_out > 0)
		report_no_record(framer);
	return at_end;
}

/* Goes back through the lines that have been finished since the last call, to the last that starts a record. */
size_t records_cut(struct framer *framer, struct span text)
{
	size_t after = through_last_lf(text, framer->examined);
	while (after > framer->examined) {
		const size_t start = through_last_lf((struct span){ text.ptr, after - 1 }, 0);
		struct span rest = span_between(text.ptr + start, text.ptr + after), line;
		next_log_line(&rest, &line);
		if (ends_record_above(framer, line))
			return start;
		after = start;
	}
	return 0;
}

void records_release(void *own)
{
	struct record_state *const state = own;
	time_finder_release(&state->finder);
	arena_free(&state->scratch);
}

/* Passes the lines that continue the record. Returns it with them, but for blank ones at its end. */
static struct span consume_continuation(struct parser *parser, struct span record)
{
	struct framer framer = { .settings = parser->settings, .schema = parser->schema, .own = parser->own };
	struct span rest = parser->text, line;
	while (next_log_line(&rest, &line) && !ends_record_above(&framer, line)) {
		parser_pass_log_line(parser, rest);
		if (!is_blank(records_clean_line(&framer, line), ' '))
			record = span_between(record.ptr, span_end(line));
	}
	return record;
}

/* The message with the further lines, and an LF before each. `more` starts at the end of the record's first line. */
static struct span join_lines(struct span message, struct span more, struct arena *arena)
{
	char *const start = arena_alloc(arena, message.len + more.len), *to = copy_padded(start, message);
	struct span rest = more, line;
	next_log_line(&rest, &line);
	while (rest.len > 0) {
		if (!next_log_line(&rest, &line)) {
			line = rest;
			rest.len = 0;
		}
		*to++ = '\n';
		to = copy_padded(to, without_bom_nul_or_cr(line));
	}
	return without_colours(span_between(start, to), arena);
}

void records_continue_last_row(struct parser *parser, struct batch *batch, size_t message_column, struct span passed)
{
	const size_t row = batch->count - 1;
	const char *const first_end = span_end(batch->lines[row]);
	if (!is_blank(without_colours(passed, &batch->scratch), ' '))
		batch->lines[row] = span_between(batch->lines[row].ptr, span_end(passed));
	batch->lines[row] = consume_continuation(parser, batch->lines[row]);
	const struct span more = span_between(first_end, span_end(batch->lines[row]));
	struct span *const messages = message_column < batch->column_count ? batch->cells[message_column] : NULL;
	struct arena *const scratch = &batch->scratch;
	if (messages && more.len > 0)
		messages[row] = cell_encode(join_lines(cell_decode(messages[row], scratch), more, scratch), scratch);
}

void records_reject(struct parser *parser, struct batch *batch, struct span line, const struct line_fault *fault)
{
	if (is_blank(without_colours(line, &batch->scratch), ' '))
		return;
	const struct span record = parser->settings->format->starts_record ? consume_continuation(parser, line) : line;
	/* A line that is passed over in silence does not take others with it. */
	if (!fault->problem && record.len > line.len)
		fault = &continues_record;
	reject_unless_blank(batch, record, fault);
}

struct escape_watch escape_watch_start(const struct parser *parser, const struct batch *batch)
{
	const struct fixed_column *const fixed = parser->settings->format->columns;
	for (size_t column = 0; column < batch->column_count; column++)
		if (batch->cells[column] &&
		    (!fixed || fixed[column].type == TYPE_TEXT || fixed[column].type == TYPE_UNKNOWN))
			return (struct escape_watch){ parser->text.ptr };
	return (struct escape_watch){ span_end(parser->text) };
}

struct escape_watch records_encode_row(const struct parser *parser, struct batch *batch, size_t row,
                                       struct escape_watch watch, struct log_line line)
{
	enum { LOOK_AHEAD = 8 << 10 };
	for (size_t column = 0; column < batch->column_count; column++) {
		struct span *const cells = batch->cells[column];
		if (cells && cell_may_differ(cells[row]))
			cells[row] = cell_encode(cells[row], &batch->scratch);
	}
	if (span_end(line.raw) <= watch.plain_until)
		return watch;
	const size_t len = MIN(parser->text.len, LOOK_AHEAD);
	const char *const backslash = memchr(parser->text.ptr, '\\', len);
	return (struct escape_watch){ backslash ? backslash : parser->text.ptr + len };
}

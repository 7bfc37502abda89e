/* The format log: a line with a date and time starts a message, and any other continues it.
 *
 * The times start the lines, or follow a prefix; log_style.c learns which. A time that is there but cannot be read
 * starts a message too, and makes a bad row when its cell is read. */
#include "input/formats/log.h"

#include "input/formats/access.h"
#include "input/formats/records.h"
#include "input/formats/structured_line.h"

enum { PREFIX, TIME, MESSAGE };

/* A log without a prefix has the same columns but the first. */
static const struct fixed_column columns[] = {
	{ "prefix", TYPE_TEXT },
	{ "time", TYPE_TIME },
	{ "message", TYPE_TEXT },
	{ NULL, TYPE_TEXT },
};
CHECK_FIXED_COLUMNS(columns);

struct log_reader {
	struct time_finder *finder;
	struct log_style style;
	bool format_has_bracket; /* -F starts with one, so that it belongs to the time */
};

static struct log_reader reader_of(void *own, const struct input_settings *settings, const struct time_form *form)
{
	return (struct log_reader){ time_finder_start(&((struct record_state *)own)->finder, form), settings->log_style,
		                    form->format && form->format[0] == '[' };
}

bool log_line_is_indented(struct span line)
{
	const char *at = line.ptr;
	if (line.len > 0 && !is_blank_byte(*at))
		return false;
	return line.len == 0 || *at == '\t' || !is_level_word(next_word(&at, span_end(line)));
}

/* For a line that does not start with a time in the usual way. */
static NEVER_INLINE struct span other_leading_time(const struct log_reader *reader, struct span line)
{
	const size_t len = measure_any_spelling(line);
	if (len > 0 && line.ptr[0] == '{' && structured_line_time(line).ptr)
		return (struct span){ line.ptr, 0 };
	if (len > 0 && line.ptr[0] == '[') {
		/* The brackets hold more than the time. */
		const struct span inner = { line.ptr + 1, measure_time(reader->finder, span_after(line, 1)) };
		if (inner.len > 0)
			return inner;
	}
	return (struct span){ line.ptr, len };
}

/* The time that the line starts with, which is empty if there is none. */
ALWAYS_INLINE struct span leading_time(const struct log_reader *reader, struct span line)
{
	enum { SHORTEST_UNIX_TIME = 9 };
	struct span time = { line.ptr, 0 };
	if (UNLIKELY((unsigned char)line.ptr[0] <= ' ') && !reader->finder->form->format)
		return time;
	time.len = measure_time(reader->finder, line);
	if (UNLIKELY(reader->style.unix_digits > 0) && time.len < SHORTEST_UNIX_TIME)
		time.len = 0;
	return LIKELY(time.len > 0) ? time : other_leading_time(reader, line);
}

/* A time in another spelling than the records have, which counts only where theirs stand. */
static struct span time_in_usual_place(const struct log_reader *reader, struct span line)
{
	const char *const end = span_end(line), *place = line.ptr;
	struct time_form built_in = *reader->finder->form;
	built_in.format = NULL;
	const struct span readable = find_time(&built_in, line);
	/* Each container has its own way of writing. */
	if (readable.ptr && skip_container_name(line.ptr, end) > line.ptr)
		return readable;
	size_t len = measure_any_spelling(line);
	if (len == 0) {
		for (size_t i = 0; i < reader->style.prefix_words; i++)
			next_word(&place, end);
		place = skip_blanks(place, end);
		len = measure_any_spelling(span_between(place, end));
	}
	if (readable.ptr && (readable.ptr == line.ptr || readable.ptr == place || readable.ptr < place + len) &&
	    (readable.ptr >= place || readable.ptr == line.ptr))
		return readable;
	return (struct span){ place, len };
}

/* `shaped` is the first time in the usual spelling, if there is one. Another may come before it. */
static NEVER_INLINE struct span other_inner_time(const struct log_reader *reader, struct span line, struct span shaped)
{
	const struct time_form *const form = reader->finder->form;
	if (form->format && reader->style.unix_digits == 0) {
		const struct span fitting = find_time(form, line);
		if (fitting.ptr)
			return fitting;
	}
	if (!shaped.ptr && structured_line_time(line).ptr)
		return (struct span){ line.ptr, 0 };
	const struct span other = has_clock(line) ? time_in_usual_place(reader, line) : leading_time(reader, line);
	return shaped.ptr && (other.len == 0 || other.ptr > shaped.ptr) ? shaped : other;
}

/* The time of a line in a log with prefixes, which is empty if there is none. */
ALWAYS_INLINE struct span inner_time(const struct log_reader *reader, struct span line)
{
	if (UNLIKELY((unsigned char)line.ptr[0] <= ' ') && log_line_is_indented(line))
		return (struct span){ line.ptr, 0 };
	if (UNLIKELY(is_comment(line.ptr)) && reader->style.has_comments)
		return (struct span){ line.ptr, 0 };
	if (reader->style.unix_digits > 0) {
		const struct span time = find_unix_time(line, reader->style.unix_digits);
		return time.ptr ? time : other_inner_time(reader, line, time);
	}
	const struct span time = find_time_of_shape(reader->finder, line, reader->style.time_shape);
	if (LIKELY(time.ptr &&
	           (find_byte(line.ptr, time.ptr, ':') == time.ptr || !has_clock(span_between(line.ptr, time.ptr)))))
		return time;
	return other_inner_time(reader, line, time);
}

static char closing_mark(char opening)
{
	switch (opening) {
	case '[':
		return ']';
	case '(':
		return ')';
	case '<':
		return '>';
	case '"':
		return '"';
	default:
		return '\0';
	}
}

/* Puts the time without its brackets, and the message after it. A log without a prefix has no `first` column. */
ALWAYS_INLINE void put_time_and_message(const struct log_reader *reader, const struct row_slots *slots, size_t first,
                                        struct span time, const char *after, const char *end)
{
	const bool in_brackets = time.ptr[0] == '[' && span_end(time)[-1] == ']' && !reader->format_has_bracket;
	put_cell(slots, TIME - first, time.ptr + in_brackets, span_end(time) - in_brackets);
	if (!slots->vectors[MESSAGE - first])
		return;
	after += *after == ',' || *after == ':';
	while (*after == ' ')
		after++;
	put_cell(slots, MESSAGE - first, after, end);
}

/* The time of a JSON, logfmt or access record, or no pointer. */
static struct span foreign_record_time(struct span line)
{
	const struct span time = structured_line_time(line);
	return time.ptr ? time : access_line_time(line);
}

/* For a line with no time where the records have theirs. All of a foreign record is its message. */
static NEVER_INLINE const struct line_fault *split_other_line(const struct row_slots *slots, size_t first,
                                                              const char *at, const char *end)
{
	const struct span time = foreign_record_time(span_between(at, end));
	if (!time.ptr)
		return &continues_record;
	if (first == PREFIX)
		put_cell(slots, PREFIX, at, at);
	put_cell(slots, TIME - first, time.ptr, span_end(time));
	put_cell(slots, MESSAGE - first, at, end);
	return NULL;
}

ALWAYS_INLINE const struct line_fault *split_line(void *reader, const struct row_slots *slots, const char *at,
                                                  const char *end)
{
	const struct span time = leading_time(reader, span_between(at, end));
	if (UNLIKELY(time.len == 0))
		return split_other_line(slots, TIME, at, end);
	put_time_and_message(reader, slots, TIME, time, span_end(time), end);
	return NULL;
}

ALWAYS_INLINE const struct line_fault *split_prefixed_line(void *reader, const struct row_slots *slots, const char *at,
                                                           const char *end)
{
	const struct span time = inner_time(reader, span_between(at, end));
	if (UNLIKELY(time.len == 0))
		return split_other_line(slots, PREFIX, at, end);
	const char closing = time.ptr > at ? closing_mark(time.ptr[-1]) : '\0';
	const bool is_enclosed = closing && *span_end(time) == closing;
	if (slots->vectors[PREFIX])
		slots->vectors[PREFIX][slots->row] = trim_blanks(at, time.ptr - is_enclosed);
	put_time_and_message(reader, slots, PREFIX, time, span_end(time) + is_enclosed, end);
	return NULL;
}

static bool starts_record(struct framer *framer, struct span line)
{
	const struct log_reader reader = reader_of(framer->own, framer->settings, &framer->schema->form);
	line = records_clean_line(framer, line);
	const bool has_prefix = framer->settings->format == &prefixed_log_format;
	const struct span time = has_prefix ? inner_time(&reader, line) : leading_time(&reader, line);
	return time.len > 0 || foreign_record_time(line).ptr;
}

static void parse_log(struct parser *parser, struct batch *batch)
{
	struct log_reader reader = reader_of(parser->own, parser->settings, &parser->schema->form);
	parse_records(parser, batch, split_line, &reader, MESSAGE - TIME);
}

static void parse_prefixed_log(struct parser *parser, struct batch *batch)
{
	struct log_reader reader = reader_of(parser->own, parser->settings, &parser->schema->form);
	parse_records(parser, batch, split_prefixed_line, &reader, MESSAGE);
}

const struct format log_format = { .name = "log",
	                           .columns = columns + TIME,
	                           .probe = log_probe,
	                           .learn = log_learn,
	                           .starts_record = starts_record,
	                           .parse = parse_log,
	                           MULTI_LINE_RECORDS };

const struct format prefixed_log_format = { .name = "log",
	                                    .columns = columns,
	                                    .learn = log_learn,
	                                    .starts_record = starts_record,
	                                    .parse = parse_prefixed_log,
	                                    MULTI_LINE_RECORDS };

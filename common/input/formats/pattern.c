/* Matches lines against the template of --pattern, from left to right, and never goes back to an earlier field. */
#include "input/formats/pattern.h"

#include "input/formats/log.h"
#include "input/formats/records.h"

static const struct line_fault no_fit = { "does not fit --pattern", NULL };

struct matcher {
	const struct pattern *pattern;
	struct time_finder *finder;
	struct span *const *vectors; /* for each column, NULL if it is not wanted */
	size_t vector_count;
	struct span last_time; /* which is measured for the field before it too */
};

/* Where a field ends, and where the next one starts. Both are NULL if the line does not fit. */
struct field_end {
	const char *stop, *next;
};

static struct matcher matcher_of(void *own, const struct input_settings *settings, const struct time_form *form)
{
	return (struct matcher){ .pattern = (const struct pattern *)settings->format,
		                 .finder = time_finder_start(&((struct record_state *)own)->finder, form) };
}

/* With `may_be_trimmed`, a space at the literal's end also matches the end of the line. */
static NEVER_INLINE const char *match_loosely(const struct literal *literal, const char *at, const char *end,
                                              bool may_be_trimmed)
{
	for (size_t i = 0; i < literal->text.len; i++) {
		const char wanted = literal->text.ptr[i];
		if (at == end)
			return may_be_trimmed && wanted == ' ' && i + 1 == literal->text.len ? end : NULL;
		if (wanted == ' ' ? !is_blank_byte(*at) : *at != wanted)
			return NULL;
		at = wanted == ' ' ? skip_blanks(at, end) : at + 1;
	}
	return at;
}

/* The end of the literal if it is at `at`, or NULL. */
ALWAYS_INLINE const char *match_literal(const struct literal *literal, const char *at, const char *end,
                                        bool may_be_trimmed)
{
	const size_t len = literal->text.len;
	/* No literal has a line end, so a match does not pass that of the line. */
	if (LIKELY((load_word(at) & literal->mask) == literal->word && len <= 8 && !is_blank_byte(at[len])))
		return at + len;
	return match_loosely(literal, at, end, may_be_trimmed);
}

/* The first place where the literal, which is not empty, could start; or else `end`. */
ALWAYS_INLINE const char *find_candidate(const struct literal *literal, const char *at, const char *end)
{
	const char first = (char)literal->word, other = first == ' ' ? '\t' : first;
	for (;; at += 32) {
		const uint64_t found =
		        mask16(at, first) | mask16(at, other) | (mask16(at + 16, first) | mask16(at + 16, other)) << 16;
		if (LIKELY(found))
			return MIN(at + first_bit(found), end);
		if (at + 32 >= end)
			return end;
	}
}

/* The length of the written time, or the Unix time from 1973 on, at `at`; or 0. */
ALWAYS_INLINE size_t measure_any_time(struct matcher *matcher, const char *at, const char *end)
{
	enum { FEWEST_DIGITS = 9 };
	if (at == matcher->last_time.ptr)
		return matcher->last_time.len;
	const char *stop = matcher->finder->form->format ? at : skip_digits(at);
	if (stop - at < FEWEST_DIGITS)
		stop = at + measure_time(matcher->finder, span_between(at, end));
	else if (*stop == '.' && is_digit(stop[1]))
		stop = skip_digits(stop + 1);
	matcher->last_time = span_between(at, stop);
	return matcher->last_time.len;
}

/* What comes after the field if it stops there, or NULL. */
ALWAYS_INLINE const char *match_after(const struct pattern_field *field, const char *stop, const char *end)
{
	const char *const next = match_literal(&field->after, stop, end, field->may_end_line);
	if (!next || field->sequel != SEQUEL_END)
		return next;
	return skip_blanks(next, end) == end ? end : NULL;
}

/* The longest text before the literal that is a time by itself: a date alone, or one with less or more after it than a
 * log's line is taken to have. Else one in a spelling that is not read, whose cell gets the message with its -F. */
static NEVER_INLINE struct field_end match_other_time(struct matcher *matcher, const struct pattern_field *field,
                                                      const char *at, const char *end)
{
	enum { SHORTEST_TIME = sizeof "20260601" - 1, LONGEST_TIME = 64 };
	const size_t room = (size_t)(end - at);
	for (size_t len = MIN(room, LONGEST_TIME); len >= SHORTEST_TIME; len--) {
		const bool ends_word = !is_blank_byte(at[len - 1]) && !(is_digit(at[len - 1]) && is_digit(at[len]));
		const char *const next = ends_word ? match_after(field, at + len, end) : NULL;
		struct timestamp stamp;
		if (next && !timestamp_parse(matcher->finder->form, (struct span){ at, len }, &stamp))
			return (struct field_end){ at + len, next };
	}
	const size_t len = measure_any_spelling(span_between(at, end));
	const char *const next = len > 0 ? match_after(field, at + len, end) : NULL;
	return (struct field_end){ next ? at + len : NULL, next };
}

ALWAYS_INLINE struct field_end match_time(struct matcher *matcher, const struct pattern_field *field, const char *at,
                                          const char *end)
{
	const char *const stop = at + measure_any_time(matcher, at, end);
	const char *const next = stop > at ? match_after(field, stop, end) : NULL;
	return LIKELY(next) ? (struct field_end){ stop, next } : match_other_time(matcher, field, at, end);
}

static bool is_within_list(const char *start, const char *space)
{
	return space > start && (space[-1] == ',' || memcmp(space, " : ", 3) == 0 ||
	                         (space - start >= 2 && memcmp(space - 2, " :", 2) == 0));
}

static bool has_bare_quote(const char *at, const char *end)
{
	for (const char *quote = find_byte(at, end, '"'); quote < end; quote = find_byte(quote + 1, end, '"'))
		if (!is_escaped(at, quote))
			return true;
	return false;
}

/* Tries each place where the literal matches. A field before a time takes all up to that time, or if none is found,
 * up to the first such place. */
static NEVER_INLINE struct field_end match_text(struct matcher *matcher, const struct pattern_field *field,
                                                const char *start, const char *end)
{
	struct field_end found = { NULL, NULL };
	for (const char *stop = start; stop <= end; stop++) {
		if (field->after.text.len > 0)
			stop = find_candidate(&field->after, stop, end);
		if ((field->kind == FIELD_QUOTED && is_escaped(start, stop)) ||
		    (field->kind == FIELD_LIST && is_within_list(start, stop)))
			continue;
		const char *const next = match_after(field, stop, end);
		if (next && (field->sequel != SEQUEL_TIME || measure_any_time(matcher, next, end) > 0)) {
			found = (struct field_end){ stop, next };
			break;
		}
		if (next && !found.next)
			found = (struct field_end){ stop, next };
		/* The line has more fields than the pattern. */
		if (field->kind == FIELD_QUOTED && field->sequel == SEQUEL_END && stop < end && is_blank_byte(stop[1]))
			break;
		if (field->after.text.ptr[0] == ' ' && field->after.text.len > 0 && stop < end)
			stop = skip_blanks(stop, end) - 1;
	}
	if (found.next && field->kind == FIELD_IN_QUOTES && has_bare_quote(start, found.stop))
		return (struct field_end){ NULL, NULL };
	return found;
}

ALWAYS_INLINE struct field_end match_field(struct matcher *matcher, const struct pattern_field *field, const char *at,
                                           const char *end)
{
	if (LIKELY(field->kind <= FIELD_QUOTED)) {
		/* Mostly the first place where the literal could start is the one. */
		const char *const stop = find_candidate(&field->after, at, end);
		const char *const next = match_literal(&field->after, stop, end, false);
		if (LIKELY(next && (stop == at || stop[-1] != '\\'))) {
			if (LIKELY(field->sequel == SEQUEL_FIELD) || (field->sequel == SEQUEL_END && next == end) ||
			    (field->sequel == SEQUEL_TIME && measure_any_time(matcher, next, end) > 0))
				return (struct field_end){ stop, next };
		}
	} else if (field->kind == FIELD_TIME) {
		return match_time(matcher, field, at, end);
	} else if (field->kind == FIELD_REST) {
		return (struct field_end){ end, end };
	}
	return match_text(matcher, field, at, end);
}

ALWAYS_INLINE bool match_line(struct matcher *matcher, size_t row, const char *at, const char *end)
{
	const struct pattern *const pattern = matcher->pattern;
	/* The first field may be aligned to the right. */
	const bool starts_with_space = pattern->start.text.len > 0 && pattern->start.text.ptr[0] == ' ';
	while (UNLIKELY(*at == ' ') && !starts_with_space)
		at++;
	if (at == end)
		return false;
	at = match_literal(&pattern->start, at, end, false);
	const struct pattern_field *const fields_end = pattern->fields + pattern->field_count;
	for (const struct pattern_field *field = pattern->fields; field < fields_end && at; field++) {
		const struct field_end found = match_field(matcher, field, at, end);
		if (field->column < matcher->vector_count && matcher->vectors[field->column] && found.next)
			matcher->vectors[field->column][row] = span_between(at, found.stop);
		at = found.next;
	}
	return at != NULL;
}

/* Whether a line that does not fit is meant as a record. Where records start with their time, a time further on is
 * part of a message, as in the format log. */
static bool has_record_time(struct matcher *matcher, struct span line)
{
	const struct pattern *const pattern = matcher->pattern;
	if (measure_any_spelling(line) > 0 || measure_any_time(matcher, line.ptr, span_end(line)) > 0)
		return true;
	const bool time_leads = pattern->fields[0].kind == FIELD_TIME && pattern->start.text.len <= 1;
	return !time_leads && (has_clock(line) || find_time(matcher->finder->form, line).ptr);
}

ALWAYS_INLINE const struct line_fault *split_line(void *context, const struct row_slots *slots, const char *at,
                                                  const char *end)
{
	struct matcher *const matcher = context;
	const struct pattern *const pattern = matcher->pattern;
	const struct span line = span_between(at, end);
	const bool has_message = pattern->message_column != NO_COLUMN;
	if (UNLIKELY((unsigned char)*at <= ' ')) {
		const bool records_are_indented =
		        pattern->start.text.len > 0 && is_blank_byte(pattern->start.text.ptr[0]);
		if (is_blank(line, ' ') || (has_message && !records_are_indented && log_line_is_indented(line)))
			return &continues_record;
	}
	if (LIKELY(match_line(matcher, slots->row, at, end)))
		return NULL;
	return has_message && !has_record_time(matcher, line) ? &continues_record : &no_fit;
}

static NEVER_INLINE const struct line_fault *split_alone(struct matcher *matcher, struct span line)
{
	matcher->last_time = EMPTY_SPAN;
	return split_line(matcher, &(struct row_slots){ 0 }, line.ptr, span_end(line));
}

static bool starts_record(struct framer *framer, struct span line)
{
	struct matcher matcher = matcher_of(framer->own, framer->settings, &framer->schema->form);
	/* The matcher needs a line end after the line, which not every caller has. */
	struct arena *const scratch = &((struct record_state *)framer->own)->scratch;
	arena_reset(scratch);
	line = without_colours(without_bom_nul_or_cr(line), scratch);
	return split_alone(&matcher, arena_copy_ended(scratch, line, '\n')) != &continues_record;
}

static void parse_pattern(struct parser *parser, struct batch *batch)
{
	struct matcher matcher = matcher_of(parser->own, parser->settings, &parser->schema->form);
	matcher.vectors = batch->cells;
	matcher.vector_count = batch->column_count;
	parse_records(parser, batch, split_line, &matcher, matcher.pattern->message_column);
}

/* Finds the times of the first lines while allowing for everything that may follow one. */
static void learn(struct input_settings *settings, struct time_form *form, struct span head)
{
	struct time_form permissive = *form;
	permissive.year_after_time = permissive.short_offsets = true;
	struct record_state state = { 0 };
	struct matcher matcher = matcher_of(&state, settings, &permissive);
	const struct pattern *const pattern = matcher.pattern;
	struct span time = EMPTY_SPAN;
	struct span **const vectors = arena_alloc(&state.scratch, pattern->field_count * sizeof *vectors);
	for (size_t column = 0; pattern->format.columns[column].name; column++)
		vectors[matcher.vector_count++] = pattern->format.columns[column].type == TYPE_TIME ? &time : NULL;
	matcher.vectors = vectors;

	size_t count, records = 0;
	struct span *const lines = first_log_lines(head, &state.scratch, &count);
	for (size_t i = 0; i < count && pattern->time_name; i++)
		if (!split_alone(&matcher, lines[i]))
			lines[records++] = time;
	time_form_learn(form, lines, records);
	records_release(&state);
}

const struct format pattern_format = { .name = "pattern",
	                               .is_text_log = true,
	                               .parser_size = sizeof(struct record_state),
	                               .learn = learn,
	                               .cut = cut_log_lines,
	                               .parse = parse_pattern,
	                               .release_parser = records_release };

const struct format pattern_with_message_format = {
	.name = "pattern", .learn = learn, .starts_record = starts_record, .parse = parse_pattern, MULTI_LINE_RECORDS
};

/* Learns from a log's first lines where its records have their time, and in which spelling. */
#include "input/formats/log.h"
#include "input/formats/records.h"

#include "base/digits.h"

static const struct unix_unit {
	const char *format;
	size_t digits; /* from 2001 to 2286 */
} unix_units[] = { { "s", 10 }, { "ms", 13 }, { "us", 16 }, { "ns", 19 } };

/* The lines whose first time follows a prefix, and has one shape. */
struct spelling {
	uint64_t shape;
	size_t lines;
	struct span first_line, first_time;
	bool in_comments;
};

struct survey {
	const struct span *lines;
	size_t line_count, unindented;
	size_t leading;    /* lines that start with a time */
	bool first_leads;  /* the first line with a time is one of those */
	struct span *rest; /* of each line with a time, from the time on */
	size_t timed;
	struct spelling spellings[16];
};

static size_t leading_length(const struct time_form *form, struct span line)
{
	struct timestamp stamp;
	size_t len;
	(void)timestamp_parse_start(form, line, &stamp, &len);
	return len;
}

static void count_spelling(struct survey *survey, struct span line, struct span time)
{
	const uint64_t shape = time_shape(time);
	for (size_t i = 0; i < COUNT_OF(survey->spellings); i++) {
		struct spelling *const spelling = &survey->spellings[i];
		if (spelling->lines == 0)
			*spelling = (struct spelling){ shape, 0, line, time, is_comment(line.ptr) };
		if (spelling->shape == shape && spelling->in_comments == is_comment(line.ptr)) {
			spelling->lines++;
			return;
		}
	}
}

static void survey_line(struct survey *survey, const struct time_form *form, struct span line)
{
	const bool leads = leading_length(form, line) > 0;
	if (!leads && log_line_is_indented(line))
		return;
	survey->unindented++;
	const struct span time = leads ? line : find_time(form, line);
	/* A time that only -F would read outweighs one further on in its message. */
	const size_t unread = leads || form->format ? 0 : measure_any_spelling(line);
	if (leads || (unread > 0 && (!time.ptr || time.ptr >= line.ptr + unread))) {
		survey->first_leads |= survey->timed == 0;
		survey->leading++;
		survey->rest[survey->timed++] = line;
	} else if (time.ptr) {
		count_spelling(survey, line, time);
		survey->rest[survey->timed++] = span_between(time.ptr, span_end(line));
	}
}

static struct survey survey_lines(const struct span *lines, size_t count, const struct time_form *form,
                                  struct arena *arena)
{
	struct survey survey = { .lines = lines,
		                 .line_count = count,
		                 .rest = arena_alloc(arena, count * sizeof *lines) };
	for (size_t i = 0; i < count; i++)
		survey_line(&survey, form, lines[i]);
	return survey;
}

/* How well a form reads the times of a survey. */
struct reading {
	size_t times;
	bool leaps_a_year; /* from one record to the next */
};

static struct reading read_times(const struct survey *survey, const struct time_form *form, size_t enough)
{
	const duration most_of_a_year = 300 * 86400 * SECOND;
	struct reading reading = { 0 };
	instant previous = NO_TIME;
	for (size_t i = 0; i < survey->timed && reading.times < enough; i++) {
		struct timestamp stamp;
		size_t len;
		if (timestamp_parse_start(form, survey->rest[i], &stamp, &len) || len == 0)
			continue;
		reading.leaps_a_year |=
		        reading.times++ > 0 && !stamp.yearless && stamp.time - previous > most_of_a_year;
		previous = stamp.time;
	}
	return reading;
}

/* For times that are not read without -F: the one that a message would suggest, if only one reads them all. Where
 * 260601 is followed by 260602, that is the next day, and not the next year. */
static const char *guess_written_format(const struct survey *survey, const struct time_form *form, struct arena *arena)
{
	if (survey->line_count == 0 || read_times(survey, form, 1).times > 0)
		return NULL;
	const char *const hint = hint_for_line(form, survey->timed > 0 ? survey->rest[0] : survey->lines[0]);
	if (!hint)
		return NULL;
	const char *found[2] = { NULL, NULL }; /* without a leap, and with one */
	size_t counts[2] = { 0, 0 };
	struct time_form trial = *form;
	for (size_t i = 0; time_hint_format(hint, i); i++) {
		trial.format = time_hint_format(hint, i);
		const struct survey with_it = survey_lines(survey->lines, survey->line_count, &trial, arena);
		const struct reading reading = read_times(&with_it, &trial, SIZE_MAX);
		if (reading.times == 0 || reading.times < MAX(survey->timed, with_it.timed))
			continue;
		found[reading.leaps_a_year] = trial.format;
		counts[reading.leaps_a_year]++;
	}
	const size_t best = counts[0] > 0 ? 0 : 1;
	return counts[best] == 1 ? found[best] : NULL;
}

/* Times in comments count only if there are no others. */
static const struct spelling *commonest_spelling(const struct survey *survey)
{
	const struct spelling *best = survey->spellings;
	for (const struct spelling *other = best + 1; other < survey->spellings + COUNT_OF(survey->spellings);
	     other++) {
		if (other->lines == 0)
			break;
		if (other->in_comments == best->in_comments ? other->lines > best->lines : best->in_comments)
			best = other;
	}
	return best;
}

/* Whether the line's prefix shows that it is a record, and no part of a message that happens to mention a time. */
static bool has_telling_prefix(struct span line)
{
	const char *at = line.ptr, *const end = span_end(line);
	return measure_any_spelling(line) > 0 || skip_container_name(at, end) > at ||
	       is_level_word(next_word(&at, end));
}

/* In a log with no times, such as dmesg's, a few messages mention a date. Most lines that start like those have
 * none. */
static bool is_only_mentioned(const struct survey *survey, const struct spelling *best)
{
	enum { MOST_ALIKE = 3 };
	const uint32_t start = (uint32_t)time_shape(best->first_line);
	size_t alike = 0;
	for (size_t i = 0; i < survey->line_count; i++)
		alike += (uint32_t)time_shape(survey->lines[i]) == start;
	return alike > MOST_ALIKE * survey->timed && !best->in_comments && !has_telling_prefix(best->first_line);
}

/* Lines that start with a time do not outweigh many prefixed records, which would all be taken for their continuation
 * or for bad rows. The lines of one long message must not pass for those. */
static bool has_prefixes(const struct survey *survey, const struct spelling *best, const struct time_form *form)
{
	enum { MAJORITY = 4, MANY = 5, SMALLEST_SHARE = 10 };
	if (best->lines == 0)
		return false;
	if (format_named("access")->probe(best->first_line, form) == LINE_TYPICAL)
		return true;
	if (best->lines > MAJORITY * survey->leading && !survey->first_leads)
		return !is_only_mentioned(survey, best);
	return best->lines >= MANY && SMALLEST_SHARE * best->lines >= survey->leading &&
	       has_telling_prefix(best->first_line);
}

static size_t whole_words_before(struct span line, struct span time)
{
	size_t count = 0;
	const char *at = line.ptr;
	while (next_word(&at, time.ptr).len > 0 && at < time.ptr)
		count++;
	return count;
}

/* How many digits the line's first likely Unix time has, or 0. A count or an id is seldom in that range. */
static size_t likely_unix_digits(struct span line, instant now)
{
	const int128 latest = now / SECOND + 366 * 86400;
	for (struct span time = find_unix_time(line, 0); time.ptr; time = find_unix_time(line, 0)) {
		const size_t digits = (size_t)(skip_digits(time.ptr) - time.ptr);
		const bool is_likely = digits_value_up_to((struct span){ time.ptr, 10 }, latest) <= latest;
		for (size_t i = 0; i < COUNT_OF(unix_units) && is_likely; i++)
			if (digits == unix_units[i].digits)
				return digits;
		line = span_between(span_end(time), span_end(line));
	}
	return 0;
}

/* The unit of the Unix times that half of the lines have, if those are a better guide than the written times. */
static const char *guess_unix_format(const struct survey *survey, const struct spelling *best,
                                     const struct time_form *form)
{
	struct timestamp stamp;
	const bool lacks_year = best->lines > 0 && !timestamp_parse(form, best->first_time, &stamp) && stamp.yearless;
	if (survey->leading > 0 || (2 * best->lines > survey->unindented && !lacks_year))
		return NULL;
	for (const struct unix_unit *unit = unix_units; unit < unix_units + COUNT_OF(unix_units); unit++) {
		size_t lines = 0;
		for (size_t i = 0; i < survey->line_count; i++)
			lines += !log_line_is_indented(survey->lines[i]) &&
			         likely_unix_digits(survey->lines[i], form->now) == unit->digits;
		if (lines > 0 && 2 * lines >= survey->unindented && lines >= (lacks_year ? 1 : 2) * best->lines)
			return unit->format;
	}
	return NULL;
}

/* Returns whether any line has a Unix time of so many digits, which are then the log's times. */
static bool learn_unix_times(struct input_settings *settings, const struct survey *survey, size_t digits)
{
	size_t leading = 0, inner = 0;
	for (size_t i = 0; i < survey->line_count; i++) {
		const struct span line = survey->lines[i], time = find_unix_time(line, digits);
		if (!time.ptr || log_line_is_indented(line))
			continue;
		if (leading + inner == 0)
			settings->log_style =
			        (struct log_style){ .unix_digits = (size_t)(skip_digits(time.ptr) - time.ptr),
				                    .prefix_words = whole_words_before(line, time) };
		if (time.ptr == line.ptr || (time.ptr == line.ptr + 1 && *line.ptr == '[' && *span_end(time) == ']'))
			leading++;
		else
			inner++;
	}
	if (inner > 0)
		settings->format = leading > 0 ? &log_format : &prefixed_log_format;
	return leading + inner > 0;
}

static bool learn_unix_format(struct input_settings *settings, const struct survey *survey, const char *format)
{
	for (size_t i = 0; format && i < COUNT_OF(unix_units); i++)
		if (strcmp(format, unix_units[i].format) == 0)
			return learn_unix_times(settings, survey, unix_units[i].digits) ||
			       learn_unix_times(settings, survey, 0);
	return false;
}

void log_learn(struct input_settings *settings, struct time_form *form, struct span head)
{
	struct arena arena = { 0 };
	size_t count;
	const struct span *const lines = first_log_lines(head, &arena, &count);
	struct survey survey = survey_lines(lines, count, form, &arena);
	if (!form->format) {
		form->format = guess_written_format(&survey, form, &arena);
		if (form->format)
			survey = survey_lines(lines, count, form, &arena);
	}
	time_form_learn(form, survey.rest, survey.timed);

	const struct spelling *const best = commonest_spelling(&survey);
	settings->format = &log_format;
	settings->log_style = (struct log_style){ 0 };
	if (!form->format)
		form->format = guess_unix_format(&survey, best, form);
	if (!learn_unix_format(settings, &survey, form->format) && has_prefixes(&survey, best, form)) {
		settings->format = &prefixed_log_format;
		settings->log_style =
		        (struct log_style){ .time_shape = best->shape,
			                    .has_comments = !best->in_comments,
			                    .prefix_words = whole_words_before(best->first_line, best->first_time) };
	}
	arena_free(&arena);
}

static bool has_letter(struct span line)
{
	for (size_t i = 0; i < line.len; i++)
		if (is_letter(line.ptr[i]))
			return true;
	return false;
}

enum line_fit log_probe(struct span line, const struct time_form *form)
{
	if (leading_length(form, line) > 0)
		return LINE_TYPICAL;
	if (log_line_is_indented(line))
		return LINE_FOREIGN;
	if (find_time(form, line).ptr)
		return LINE_READABLE;
	if (measure_any_spelling(line) > 0 || (is_digit(line.ptr[0]) && !form->format && time_line_hint(form, line)))
		return LINE_TYPICAL;
	return has_letter(line) && likely_unix_digits(line, form->now) > 0 ? LINE_READABLE : LINE_FOREIGN;
}

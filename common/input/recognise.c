#include "input/recognise.h"

#include "input/colours.h"
#include "input/formats/delimited.h"
#include "input/formats/line_time.h"
#include "input/formats/table_signs.h"
#include "input/formats/words.h"
#include "input/parser.h"

enum {
	LINES_ABOVE_TABLE = 30, /* a title, notes and the header */
};

extern const struct format log_format;

/* One call's view of the file. */
struct inquiry {
	struct recogniser *seen;
	struct span text;
	const struct input_settings *settings;
	const struct time_form *form;
	struct arena arena;
};

/* What the probes say of one line. */
struct fits {
	enum line_fit of[FORMATS_MAX], best, best_but_log;
};

static struct span line_at(struct span text, struct place place)
{
	return (struct span){ text.ptr + place.offset, place.len };
}

static size_t index_of(const struct format *format)
{
	size_t index = 0;
	while (format_at(index) != format)
		index++;
	return index;
}

static struct fits probe_all(struct inquiry *inquiry, struct span line)
{
	struct fits fits = { .best = LINE_FOREIGN };
	arena_reset(&inquiry->arena);
	line = without_colours(line, &inquiry->arena);
	if (*span_end(line) != '\n')
		line = arena_copy_ended(&inquiry->arena, line, '\n');
	if (is_blank(line, ' '))
		return fits;
	for (size_t i = 0; format_at(i); i++) {
		const struct format *const format = format_at(i);
		fits.of[i] = format->probe ? format->probe(line, inquiry->form) : LINE_FOREIGN;
		fits.best = MAX(fits.best, fits.of[i]);
		if (format != &log_format)
			fits.best_but_log = MAX(fits.best_but_log, fits.of[i]);
	}
	return fits;
}

const struct format *format_typical_of(struct span line, const struct time_form *form)
{
	struct inquiry inquiry = { .form = form };
	const struct fits fits = probe_all(&inquiry, line);
	arena_free(&inquiry.arena);
	size_t index = 0;
	while (format_at(index) && fits.of[index] != LINE_TYPICAL)
		index++;
	return format_at(index);
}

bool is_foreign_to_all(struct span line, const struct time_form *form)
{
	struct inquiry inquiry = { .form = form };
	const bool is_foreign = probe_all(&inquiry, line).best == LINE_FOREIGN;
	arena_free(&inquiry.arena);
	return is_foreign;
}

static size_t score(const struct evidence *evidence)
{
	return evidence->typical > 0 ? evidence->typical : evidence->readable;
}

/* The format with the most records, or NULL. `log` reads the lines of several others, and wins a tie with one only if
 * that would leave lines unread. */
static const struct format *leader(const struct recogniser *seen)
{
	const struct format *best = NULL;
	size_t most = 0;
	for (size_t i = 0; format_at(i); i++) {
		if (format_at(i) != &log_format && score(&seen->of[i]) > most) {
			best = format_at(i);
			most = score(&seen->of[i]);
		}
	}
	const size_t of_log = score(&seen->of[index_of(&log_format)]);
	const bool leaves_lines = seen->has_gap || most < seen->records;
	return of_log > most || (of_log == most && most > 0 && leaves_lines) ? &log_format : best;
}

/* Whether the format could read the line, and no other has a better claim. Nearly any record has a time somewhere, so
 * that of `log` is the weakest. */
static bool is_best_reading(const struct fits *fits, size_t index)
{
	if (fits->of[index] != LINE_READABLE || fits->best == LINE_TYPICAL)
		return false;
	return format_at(index) != &log_format || fits->best_but_log == LINE_FOREIGN;
}

static void add_evidence(struct recogniser *seen, const struct fits *fits, struct place place, bool is_indented)
{
	if (fits->best == LINE_FOREIGN) {
		seen->has_stray |= seen->records > 0 && !is_indented;
		return;
	}
	seen->has_gap |= seen->has_stray && fits->best == LINE_TYPICAL;
	for (size_t i = 0; format_at(i); i++) {
		struct evidence *const evidence = &seen->of[i];
		if (fits->of[i] != LINE_FOREIGN && evidence->first_record.len == 0) {
			evidence->first_record = place;
			evidence->follows_records = seen->records > 0 && seen->last_record > seen->first.offset;
		}
		evidence->typical += fits->of[i] == LINE_TYPICAL;
		evidence->readable += is_best_reading(fits, i);
	}
	if (fits->best == LINE_TYPICAL) {
		seen->records++;
		seen->last_record = place.offset;
	}
}

/* The format that alone has read every record so far, if that is enough to be sure of it. */
static const struct format *sure_log_format(const struct recogniser *seen)
{
	const struct format *sole = NULL;
	for (size_t i = 0; seen->records > 0 && format_at(i); i++) {
		if (seen->of[i].typical < seen->records)
			continue;
		if (sole)
			return NULL;
		sole = format_at(i);
	}
	/* No other kind of file starts with a JSON object or a whole access line. */
	const bool is_distinctive = sole == format_named("jsonl") || sole == format_named("access");
	return seen->records >= RECORDS_ENOUGH || (seen->lines == 1 && is_distinctive) ? sole : NULL;
}

/* A first line of one word names a column, whatever its cells look like. Only a table below makes it a title. */
static bool has_lone_name(const struct recogniser *seen, struct span text)
{
	return seen->is_first_foreign && !seen->has_tabs && is_single_name(line_at(text, seen->first));
}

/* Titles start with a capital, and column names mostly do not. */
static bool has_lower_case_name(const struct recogniser *seen, struct span text)
{
	const char start = text.ptr[seen->first.offset];
	return has_lone_name(seen, text) && start == lower_case(start);
}

/* The rest of a cut line may be a list of words. A record that is no row of them shows that. */
static bool is_log_below_list(const struct inquiry *inquiry, struct span line, const struct fits *fits)
{
	const struct span first = line_at(inquiry->text, inquiry->seen->first);
	const char separator = first_unquoted(first, "\t,;");
	return fits->best == LINE_TYPICAL && table_width(line, separator) != table_width(first, separator) &&
	       !table_of_row(line, inquiry->form) && !is_single_value(line, inquiry->form);
}

/* What the line shows by itself, or with the one above it. */
static const struct format *table_at(const struct inquiry *inquiry, struct span line, const struct fits *fits)
{
	const struct recogniser *const seen = inquiry->seen;
	const struct span above = line_at(inquiry->text, seen->previous);
	const bool is_foreign = fits->best == LINE_FOREIGN;
	const struct format *format = NULL;
	if (seen->lines == 1 && seen->of_plain_header && !is_log_below_list(inquiry, line, fits))
		return seen->of_plain_header;
	const bool is_below_names = seen->is_previous_foreign && above.len > 0;
	if (is_below_names && seen->lines <= 1 && table_separator(above) == '\t') {
		const bool is_comment = seen->lines == 0;
		if (table_width(line, '\t') == table_width(above, '\t') || (is_foreign && !is_comment))
			return &tsv_format;
	}
	if (fits->best_but_log == LINE_TYPICAL)
		return NULL;
	if (is_below_names &&
	    (format = table_of_header_and_row(above, line, !has_lower_case_name(seen, inquiry->text), inquiry->form)))
		return format;
	if (is_below_names && fits->best != LINE_TYPICAL && !has_lone_name(seen, inquiry->text) &&
	    are_aligned_header_and_row(above, line))
		return format_named("words");
	if (is_below_names && seen->lines == 1 && are_timed_header_and_row(above, line, inquiry->form))
		return format_named("words");
	/* The first line is data, or the first row has the wrong number of cells. */
	if (seen->lines > 1 || !(format = table_of_row(line, inquiry->form)))
		return NULL;
	const char separator = table_separator(above);
	const bool could_be_its_header = separator && table_with_separator(separator) == format;
	return seen->lines == 0 || (is_below_names && could_be_its_header) ? format : NULL;
}

/* Whether each line below the header, or with none each line, is a number or a time. */
static bool has_only_values(const struct recogniser *seen)
{
	return seen->values > 0 && seen->values + !seen->is_first_value == seen->lines;
}

static bool is_one_column(const struct recogniser *seen, struct span text)
{
	const size_t values_needed = has_lower_case_name(seen, text) ? 1 : 2;
	return seen->values >= values_needed && has_only_values(seen) && !table_separator(line_at(text, seen->first));
}

static const struct format *consume_comment(struct inquiry *inquiry, struct span line, struct place place)
{
	struct recogniser *const seen = inquiry->seen;
	const struct fits fits = probe_all(inquiry, line);
	seen->timed_comments += fits.best != LINE_FOREIGN;
	if (seen->lines == 1 && seen->records == 0)
		return table_at(inquiry, line, &fits); /* it may be a row */
	if (seen->lines == 0) {
		seen->previous = place;
		seen->is_previous_foreign = true;
	}
	return NULL;
}

/* Under -c the input may be a format that names its columns, and otherwise it is a table with no header. */
static const struct format *format_under_columns(const struct inquiry *inquiry, struct span line,
                                                 const struct fits *fits)
{
	for (size_t i = 0; inquiry->settings->columns && format_at(i); i++)
		if (format_at(i)->names_in_rows && fits->of[i] == LINE_TYPICAL)
			return format_at(i);
	return table_without_header(line, inquiry->settings->columns, inquiry->form);
}

/* Returns the format, if this line makes it certain. */
static const struct format *consume_line(struct inquiry *inquiry, struct span line)
{
	struct recogniser *const seen = inquiry->seen;
	const struct place place = { (size_t)(line.ptr - inquiry->text.ptr), line.len };
	const bool may_be_table = seen->records == 0 && seen->lines <= LINES_ABOVE_TABLE;
	const struct format *format = NULL;
	if (seen->records == 0 && table_has_directive(line))
		return &tsv_format;
	if (seen->lines == 0 && table_separator(line_at(inquiry->text, seen->previous)) != '\t' &&
	    is_separator_line(line))
		return &csv_format;
	if (line.ptr[0] == '#')
		return consume_comment(inquiry, line, place);
	struct fits fits = probe_all(inquiry, line);
	if (inquiry->settings->columns || inquiry->settings->no_header)
		return format_under_columns(inquiry, line, &fits);
	if (may_be_table && (format = table_at(inquiry, line, &fits)))
		return format;
	if (may_be_table && (is_single_value(line, inquiry->form) || span_equal(line, SPAN("\\N")))) {
		/* A time with no message is more likely a cell. */
		seen->values++;
		seen->of[index_of(&log_format)].readable += fits.best == LINE_TYPICAL;
	} else {
		add_evidence(seen, &fits, place, line.ptr[0] == ' ' || line.ptr[0] == '\t');
	}
	seen->has_tabs |= span_count(line, '\t') > 0;
	seen->previous = place;
	seen->is_previous_foreign = fits.best == LINE_FOREIGN;
	if (seen->lines++ == 0) {
		seen->first = place;
		if (fits.best == LINE_FOREIGN)
			seen->of_plain_header = table_of_plain_header(line, inquiry->form);
		seen->is_first_value = seen->values > 0;
		seen->is_first_foreign = seen->is_previous_foreign;
	}
	const struct span first = line_at(inquiry->text, seen->first);
	const char separator = seen->is_ragged ? '\0' : table_separator(first);
	seen->is_ragged = !separator || table_width(line, separator) != table_width(first, separator);
	if (is_one_column(seen, inquiry->text))
		return &tsv_format;
	return has_lone_name(seen, inquiry->text) ? NULL : sure_log_format(seen);
}

/* A header of one cell that is long, or starts like no name, is more likely a line of some log. So is one of digits
 * and punctuation, such as an address that awk has cut from a log. */
static bool is_unlikely_name(struct span line)
{
	enum { LONG = 40 };
	size_t digits = 0, letters = 0;
	for (size_t i = 0; i < line.len; i++) {
		digits += is_digit(line.ptr[i]);
		letters += is_letter(line.ptr[i]) || (unsigned char)line.ptr[i] >= 0x80;
	}
	if (digits > 0 && letters == 0)
		return true;
	/* As in Python's INFO:root:started. */
	const char *at = line.ptr;
	const struct span word = next_word(&at, span_end(line));
	if (is_level_word(word) && is_capital(word.ptr[1]) && (span_count(line, ':') > 1 || span_count(line, ' ') > 1))
		return true;
	return span_count(line, ' ') >= 3 && (line.len > LONG || !is_letter(line.ptr[0]));
}

/* An array, or an object over several lines. jsonl refuses it, and says how to convert it. */
static bool starts_json_document(struct span line)
{
	line = span_trim(line);
	return span_equal(line, SPAN("{")) || span_equal(line, SPAN("[")) || span_starts(line, SPAN("[{"));
}

/* The best answer when no line has made one certain. */
static struct recognition weigh(const struct inquiry *inquiry)
{
	const struct recogniser *const seen = inquiry->seen;
	/* Some servers start every record with a #. */
	if (seen->lines == 0 && seen->timed_comments > 1 &&
	    table_separator(line_at(inquiry->text, seen->previous)) != '\t')
		return (struct recognition){ &log_format, .is_default = true };
	if (seen->lines == 0) {
		/* Comments alone are like an empty file, unless the last may be a header. */
		const char separator = table_separator(line_at(inquiry->text, seen->previous));
		const bool is_empty = !separator && seen->examined < HEAD_BYTES_MAX;
		return (struct recognition){ is_empty ? NULL : table_with_separator(separator), .is_default = true };
	}
	const struct span first = line_at(inquiry->text, seen->first);
	if (seen->lines == 1 && seen->of_plain_header)
		return (struct recognition){ .format = seen->of_plain_header };
	const struct format *const best = leader(seen);
	if (seen->records == 0 && starts_json_document(first))
		return (struct recognition){ .format = format_named("jsonl") };
	if (has_lone_name(seen, inquiry->text)) {
		const bool has_continuations =
		        best == &log_format && seen->records > 0 && seen->records + 1 < seen->lines;
		return (struct recognition){ &tsv_format, .is_default = !best,
			                     .doubtful_header = has_continuations ? first : EMPTY_SPAN };
	}
	const char separator = table_separator(first);
	const bool is_table =
	        seen->records == 0 && seen->is_first_foreign && (!seen->is_ragged || has_only_values(seen));
	if (is_table)
		return (struct recognition){ .format = table_with_separator(separator) };
	if (best)
		return (struct recognition){ .format = best };
	const bool is_stack_trace =
	        first.ptr[0] == '\t' && !separator && inquiry->text.ptr[seen->previous.offset] == '\t';
	if (seen->timed_comments > 1 || has_clock(first) || is_stack_trace)
		return (struct recognition){ &log_format, .is_default = true };
	return (struct recognition){ table_with_separator(separator), .is_default = true,
		                     .doubtful_header = !separator && is_unlikely_name(first) ? first : EMPTY_SPAN };
}

static bool has_seen_enough(const struct recogniser *seen, struct span text)
{
	const bool is_table = has_lone_name(seen, text) || (seen->is_first_foreign && !seen->is_ragged);
	return seen->lines >= SAMPLE_ROWS || seen->examined >= HEAD_BYTES_MAX ||
	       (seen->lines > LINES_ABOVE_TABLE && is_table && seen->records == 0);
}

/* Whether a last line with no line end is too short for the format of the records above it. */
static bool is_cut_record(struct inquiry *inquiry, struct span line)
{
	const struct recogniser *const seen = inquiry->seen;
	const struct format *const format = seen->is_last_line_cut && seen->records > 0 ? leader(seen) : NULL;
	return format && probe_all(inquiry, line).of[index_of(format)] == LINE_FOREIGN;
}

struct recognition recognise(struct recogniser *seen, struct span text, bool is_final,
                             const struct input_settings *settings, const struct time_form *form)
{
	struct inquiry inquiry = { .seen = seen, .text = text, .settings = settings, .form = form };
	struct recognition found = { 0 };
	struct span rest = span_after(text, MIN(seen->examined, text.len)), line;
	while (!found.format && !has_seen_enough(seen, text) && next_line(&rest, &line)) {
		line = without_bom_or_nul(line);
		/* Spreadsheets write empty rows as separators. */
		if (!is_blank(line, ',') && !is_blank(line, ';') && (rest.len > 0 || !is_cut_record(&inquiry, line)))
			found.format = consume_line(&inquiry, line);
		seen->examined = text.len - rest.len;
	}
	if (!found.format && (is_final || has_seen_enough(seen, text)))
		found = weigh(&inquiry);
	arena_free(&inquiry.arena);
	/* `log` passes over a banner by itself. */
	if (found.format && found.format != &log_format) {
		const struct evidence *const evidence = &seen->of[index_of(found.format)];
		if (!evidence->follows_records)
			found.banner = (struct span){ text.ptr, evidence->first_record.offset };
	}
	return found;
}

bool recogniser_has_evidence(const struct recogniser *seen, struct span text)
{
	if (seen->lines == 0)
		return table_separator(line_at(text, seen->previous)) == '\t' && seen->previous.offset > 0;
	const bool is_table = has_lone_name(seen, text) || !seen->is_ragged || seen->values > 0;
	return leader(seen) != NULL || (is_table && seen->lines > 1);
}

bool recogniser_allows(const struct recogniser *seen, const struct format *format)
{
	return 2 * seen->of[index_of(format)].typical > seen->records;
}

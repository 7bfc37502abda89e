/* The format syslog: what syslog daemons write to files, and journalctl prints.
 *
 *     [<priority>]time [host] [facility.level] [program[[pid]]: ]message          RFC 3164 and its dialects
 *     [<priority>]1 time host program pid id [structured data] message            RFC 5424
 *
 * The shape of the time is all that tells such a line from any other, so it is checked even where it is not read. */
#include "input/formats/syslog.h"

#include "input/formats/records.h"

enum { TIME, HOST, PROGRAM, PID, MESSAGE, COLUMN_COUNT };

static const struct fixed_column columns[] = {
	{ "time", TYPE_TIME },  { "host", TYPE_TEXT },    { "program", TYPE_TEXT },
	{ "pid", TYPE_NUMBER }, { "message", TYPE_TEXT }, { NULL, TYPE_TEXT },
};
CHECK_FIXED_COLUMNS(columns);

static const struct line_fault no_host = { "is not a syslog line: it has no host after the time", NULL };
static const struct line_fault short_header = { "is not a syslog line: it ends within the header of RFC 5424", NULL };
static const struct line_fault no_time = {
	"is not a syslog line: it starts with no time like Jun  1 10:00:00 or 2026-06-01T10:00:00Z",
	"-f log reads other times, and messages of several lines"
};

static const struct line_fault no_tag = {
	"has no host and tag, though the few lines of earlier runs were taken for syslog",
	"give -f log or -f syslog; a state file or store may have to be made anew"
};

struct syslog_dialect {
	bool year_after_time; /* Jun  1 10:00:00 2026 */
};

/* Whether the 16 bytes at `at` start like the pattern, in which 0 is any digit. The compiler does all the work on the
 * pattern. */
ALWAYS_INLINE bool starts_like(const char *at, const char *pattern)
{
	uint64_t digits = 0;
	bool same = true;
#pragma GCC unroll 16
	for (size_t i = 0; i < strlen(pattern); i++) {
		digits |= (uint64_t)(pattern[i] == '0') << i;
		same = same && (pattern[i] == '0' || at[i] == pattern[i]);
	}
	return same && (mask16_between(at, '0', '9') & digits) == digits;
}

typedef const char three_letters[sizeof "Jan " - 1]; /* and a space */

ALWAYS_INLINE bool starts_with_one_of(const char *at, three_letters *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (memcmp(at, names[i], sizeof names[i]) == 0)
			return true;
	return false;
}

ALWAYS_INLINE const char *skip_fraction(const char *at)
{
	return *at == '.' && is_digit(at[1]) ? skip_digits(at + 1) : at;
}

/* The end of Jun  1 10:00:00, whose day need not be padded, and whose seconds may have a fraction; or NULL. */
ALWAYS_INLINE const char *traditional_end(const struct syslog_dialect *dialect, const char *at)
{
	static three_letters months[] = { "Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ",
		                          "Jul ", "Aug ", "Sep ", "Oct ", "Nov ", "Dec " };
	if (!starts_with_one_of(at, months, COUNT_OF(months)))
		return NULL;
	const bool has_two_places = at[4] == ' ' || (is_digit(at[4]) && at[5] != ' ');
	const char *const last_of_day = at + 4 + has_two_places;
	if (!starts_like(last_of_day, "0 00:00:00"))
		return NULL;
	at = skip_fraction(last_of_day + 10);
	return UNLIKELY(dialect->year_after_time) && starts_like(at, " 0000 ") ? at + 5 : at;
}

/* The end of 2026-06-01T10:00:00Z, or NULL. With a space for its T and no offset, it is some program's own log. */
ALWAYS_INLINE const char *rfc_3339_end(const char *at)
{
	const char separator = lower_case(at[10]);
	if (!starts_like(at, "0000-00-00") || (separator != 't' && separator != ' ') ||
	    !starts_like(at + 11, "00:00:00"))
		return NULL;
	at = skip_fraction(at + 19);
	if (lower_case(*at) == 'z')
		return at + 1;
	if (*at != '+' && *at != '-')
		return separator == 't' ? at : NULL;
	if (starts_like(at + 1, "00:00"))
		return at + 6;
	return starts_like(at + 1, "0000") ? at + 5 : NULL;
}

/* The end of the time of journalctl's short-full, Mon 2026-06-01 10:00:00 UTC, or of its short-unix; or NULL. */
static const char *journal_time_end(const char *at, const char *end)
{
	static three_letters weekdays[] = { "Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun " };
	if (starts_like(at, "0000000000.") && starts_like(at + 11, "000000 "))
		return at + 17;
	if (starts_with_one_of(at, weekdays, COUNT_OF(weekdays)) && starts_like(at + 4, "0000-00-00 ") &&
	    starts_like(at + 15, "00:00:00 "))
		return find_byte(at + 24, end, ' ');
	return NULL;
}

ALWAYS_INLINE const char *skip_priority(const char *at)
{
	if (LIKELY(*at != '<'))
		return at;
	const char *const close = skip_digits(at + 1);
	if (*close != '>' || close == at + 1 || close > at + 4)
		return at;
	return close + 1 + (close[1] == ' ');
}

static bool is_one_of(struct span word, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (span_equal(word, span_of(names[i])))
			return true;
	return false;
}

/* BusyBox's daemon.info, or FreeBSD's <daemon.info>, whose dot is at `dot`. */
static NEVER_INLINE bool is_facility_and_level(const char *at, const char *dot, const char *end)
{
	static const char *const facilities[] = { "kern",   "user",   "mail",     "daemon", "auth",   "syslog",
		                                  "lpr",    "news",   "uucp",     "cron",   "ftp",    "authpriv",
		                                  "local0", "local1", "local2",   "local3", "local4", "local5",
		                                  "local6", "local7", "security", "ntp",    "console" };
	static const char *const levels[] = { "info",  "notice", "warn",  "warning", "err",  "error",
		                              "debug", "crit",   "alert", "emerg",   "panic" };
	const bool in_brackets = *at == '<' && end[-1] == '>';
	return is_one_of(span_between(dot + 1, end - in_brackets), levels, COUNT_OF(levels)) &&
	       is_one_of(span_between(at + in_brackets, dot), facilities, COUNT_OF(facilities));
}

/* The start of the next word if the one at `at` is a facility and level, and else `at`. */
ALWAYS_INLINE const char *skip_facility(const char *at, const char *end)
{
	if (LIKELY(!mask16(at, '.')))
		return at;
	const uint64_t spaces = mask16(at, ' ') | mask16(at + 16, ' ') << 16;
	const uint64_t dots = mask16(at, '.') & ~spaces & (spaces - 1); /* within the word */
	/* It has one dot, and a host's name often has more. */
	if (LIKELY(!dots || (dots & (dots - 1)) || !spaces))
		return at;
	const char *const space = at + first_bit(spaces);
	return space < end && is_facility_and_level(at, at + first_bit(dots), space) ? space + 1 : at;
}

/* The first colon before a space, or else `end`. The space may have been trimmed off an empty message. */
ALWAYS_INLINE const char *tag_end(const char *at, const char *end)
{
	at = find_byte(at, end, ':');
	while (at + 1 < end && at[1] != ' ')
		at = find_byte(at + 1, end, ':');
	return at;
}

/* The digits of the first [pid] before `end`, or no pointer. */
ALWAYS_INLINE struct span find_pid(const char *at, const char *end)
{
	for (at = find_byte(at, end, '['); at < end; at = find_byte(at + 1, end, '[')) {
		const char *const close = skip_digits(at + 1);
		if (*close == ']' && close > at + 1)
			return span_between(at + 1, close);
	}
	return (struct span){ NULL, 0 };
}

ALWAYS_INLINE void put_tag(const struct row_slots *slots, struct span program, struct span pid, struct span message)
{
	put_cell(slots, PROGRAM, program.ptr, span_end(program));
	put_cell(slots, PID, pid.ptr, span_end(pid));
	put_cell(slots, MESSAGE, message.ptr, span_end(message));
}

ALWAYS_INLINE void split_message(const struct row_slots *slots, const char *at, const char *end)
{
	const struct span none = { at, 0 };
	const char *const colon = tag_end(at, end);
	const struct span pid = find_pid(at, colon);
	/* Without a colon, only the first word can be a tag. */
	if (pid.ptr && (colon < end || (span_end(pid) + 1 == find_byte(at, end, ' ') && pid.ptr > at + 1))) {
		/* What else the tag has, as in launchd[1] (com.example.job): exited, stays with the message. */
		const char *message = span_end(pid) + 1;
		message += message == colon;
		message += *message == ' ';
		put_tag(slots, span_between(at, pid.ptr - 1), pid, span_between(MIN(message, end), end));
	} else if (colon < end && colon > at && find_byte(at, colon, ' ') == colon) {
		put_tag(slots, span_between(at, colon), none, span_between(MIN(colon + 2, end), end));
	} else {
		put_tag(slots, none, none, span_between(at, end));
	}
}

/* From the time on. The message keeps its structured data, where field() finds the parameters. */
static NEVER_INLINE const struct line_fault *split_rfc_5424(const struct row_slots *slots, const char *at,
                                                            const char *end)
{
	enum { MESSAGE_ID = PID + 1 };
	for (size_t field = TIME; field <= MESSAGE_ID; field++) {
		const char *const space = find_byte(at, end, ' ');
		if (space == at || space == end)
			return &short_header;
		const bool is_nil = *at == '-' && space == at + 1;
		const bool is_empty = is_nil || (field == PID && skip_digits(at) != space);
		if (field != MESSAGE_ID)
			put_cell(slots, field, at, is_empty ? at : space);
		at = space + 1;
	}
	if (*at == '-' && (at + 1 == end || at[1] == ' '))
		at = MIN(at + 2, end);
	at += *at == ' '; /* rsyslog keeps the one that followed the tag */
	put_cell(slots, MESSAGE, without_bom_or_nul(span_between(at, end)).ptr, end);
	return NULL;
}

static bool is_rfc_5424(const char *at)
{
	return memcmp(at, "1 ", 2) == 0 && (memcmp(at + 2, "- ", 2) == 0 || rfc_3339_end(at + 2));
}

static const struct line_fault *explain_no_time(const char *at, const char *end)
{
	if (at == end || is_blank_byte(*at))
		return &continues_record;
	const struct span line = span_trim(span_between(at, end));
	const bool is_marker = span_starts(line, SPAN("-- ")) && memcmp(span_end(line) - 3, " --", 3) == 0;
	return is_marker || is_comment(at) ? &no_record : &no_time;
}

ALWAYS_INLINE const struct line_fault *split_line(void *dialect, const struct row_slots *slots, const char *line,
                                                  const char *end)
{
	const char *const at = skip_priority(line);
	const char *time_end = is_digit(*at) ? rfc_3339_end(at) : traditional_end(dialect, at);
	if (UNLIKELY(!time_end)) {
		if (is_rfc_5424(at)) {
			const struct row_slots copy = *slots; /* lets the caller's stay in registers */
			return split_rfc_5424(&copy, at + 2, end);
		}
		time_end = journal_time_end(at, end);
	}
	if (UNLIKELY(!time_end || *time_end != ' '))
		return time_end == end ? &no_host : explain_no_time(line, end);
	put_cell(slots, TIME, at, time_end);

	const char *host = time_end + 1;
	while (UNLIKELY(*host == ' '))
		host++;
	if (host == end)
		return &no_host;
	const bool wants_tag = slots->vectors[PROGRAM] || slots->vectors[PID] || slots->vectors[MESSAGE];
	if (!wants_tag && !slots->vectors[HOST])
		return NULL;
	host = skip_facility(host, end);
	const char *const host_end = find_byte(host, end, ' ');
	/* Small devices leave the host out, and then this word is the tag. */
	const bool is_tag = (host_end[-1] == ':' && host_end[-2] != ':') || (host_end[-1] == ']' && *host != '[');
	put_cell(slots, HOST, host, is_tag ? host : host_end);
	if (wants_tag)
		split_message(slots, is_tag ? host : skip_facility(MIN(host_end + 1, end), end), end);
	return NULL;
}

static enum line_fit probe(struct span line, const struct time_form *form);

/* A line of some program's own log would lose its first word to the host. */
static const struct line_fault *split_line_in_doubt(void *dialect, const struct row_slots *slots, const char *line,
                                                    const char *end)
{
	if (rfc_3339_end(line) && probe(span_between(line, end), NULL) == LINE_READABLE)
		return &no_tag;
	return split_line(dialect, slots, line, end);
}

static NEVER_INLINE void parse_in_doubt(struct parser *parser, struct batch *batch, struct syslog_dialect dialect)
{
	parse_records(parser, batch, split_line_in_doubt, &dialect, MESSAGE);
}

static void parse_syslog(struct parser *parser, struct batch *batch)
{
	struct syslog_dialect dialect = { parser->schema->form.year_after_time };
	if (parser->settings->is_in_doubt)
		parse_in_doubt(parser, batch, dialect);
	else
		parse_records(parser, batch, split_line, &dialect, MESSAGE);
}

static bool starts_record(struct framer *framer, struct span line)
{
	line = records_clean_line(framer, line);
	return line.len > 0 && !is_blank_byte(line.ptr[0]);
}

static void learn(struct input_settings *settings, struct time_form *form, struct span head)
{
	(void)settings;
	struct arena arena = { 0 };
	size_t count;
	struct span *const lines = first_log_lines(head, &arena, &count);
	for (size_t i = 0; i < count; i++)
		lines[i] = span_between(skip_priority(lines[i].ptr), span_end(lines[i]));
	time_form_learn(form, lines, count);
	arena_free(&arena);
}

static const struct line_fault *split_alone(const char *at, const char *end, struct span cells[COLUMN_COUNT])
{
	struct row_slots slots = { 0 };
	for (size_t column = 0; column < COLUMN_COUNT; column++)
		slots.vectors[column] = &cells[column];
	return split_line(&(struct syslog_dialect){ .year_after_time = true }, &slots, at, end);
}

const char *skip_syslog_header(const char *at, const char *end)
{
	struct span cells[COLUMN_COUNT];
	if (split_alone(at, end, cells))
		return at;
	if (cells[PROGRAM].len > 0)
		return cells[MESSAGE].ptr;
	return rfc_3339_end(at) ? span_end(cells[TIME]) + 1 : at;
}

/* Many programs start their own lines with a time, a level, and a word with a colon. */
static enum line_fit probe(struct span line, const struct time_form *form)
{
	(void)form;
	struct span cells[COLUMN_COUNT];
	const struct line_fault *const fault = split_alone(line.ptr, span_end(line), cells);
	if (fault)
		return fault == &no_record && !is_comment(line.ptr) ? LINE_READABLE : LINE_FOREIGN;
	if (cells[TIME].ptr > line.ptr)
		return LINE_TYPICAL;
	const struct span host = cells[HOST];
	const bool has_host = host.len > 0 && !is_level_word(host) && is_letter_or_digit(*host.ptr);
	if (traditional_end(&(struct syslog_dialect){ 0 }, line.ptr))
		return has_host || cells[PID].len > 0 ? LINE_TYPICAL : LINE_READABLE;
	return has_host && cells[PROGRAM].len > 0 ? LINE_TYPICAL : LINE_READABLE;
}

const struct format syslog_format = { .name = "syslog",
	                              .columns = columns,
	                              .probe = probe,
	                              .learn = learn,
	                              .records_come_whole = true,
	                              .starts_record = starts_record,
	                              .parse = parse_syslog,
	                              MULTI_LINE_RECORDS };

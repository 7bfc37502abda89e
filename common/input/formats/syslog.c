/* The format syslog: what syslog daemons write to files, and journalctl prints.
 *
 *     [<priority>]time host [program[[pid]]: ]message
 *
 * The shape of the time is all that tells such a line from any other, so it is checked even where it is not read. */
#include "input/fixed.h"

enum { TIME, HOST, PROGRAM, PID, MESSAGE };

static const struct fixed_column columns[] = {
	{ "time", TYPE_TIME },  { "host", TYPE_TEXT },    { "program", TYPE_TEXT },
	{ "pid", TYPE_NUMBER }, { "message", TYPE_TEXT }, { NULL, TYPE_TEXT },
};
CHECK_FIXED_COLUMNS(columns);

static const struct line_fault journal_marker = { NULL, NULL };
static const struct line_fault no_host = { "is not a syslog line: it has no host after the time", NULL };
static const struct line_fault rfc_5424 = { "is in the form of RFC 5424, which is not read", NULL };
static const struct line_fault no_time = {
	"is not a syslog line: it starts with no time like Jun  1 10:00:00 or 2026-06-01T10:00:00Z",
	"-f log reads other times, and messages of several lines"
};

/* Whether the 16 bytes at `at` start like the pattern, in which 0 is any digit and ? any byte. All the work on the
 * pattern is done by the compiler. */
ALWAYS_INLINE bool fits(const char *at, const char *pattern)
{
	uint64_t digits = 0;
	bool same = true;
#pragma GCC unroll 16
	for (size_t i = 0; i < strlen(pattern); i++) {
		digits |= (uint64_t)(pattern[i] == '0') << i;
		same = same && (pattern[i] == '0' || pattern[i] == '?' || at[i] == pattern[i]);
	}
	return same && (mask16_between(at, '0', '9') & digits) == digits;
}

ALWAYS_INLINE bool starts_with_month(const char *at)
{
	static const char months[12][4] = { "Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ",
		                            "Jul ", "Aug ", "Sep ", "Oct ", "Nov ", "Dec " };
	for (size_t i = 0; i < COUNT_OF(months); i++)
		if (memcmp(at, months[i], sizeof months[i]) == 0)
			return true;
	return false;
}

/* The end of Jun  1 10:00:00, whose day need not be padded, and whose seconds may have a fraction; or NULL. */
ALWAYS_INLINE const char *traditional_end(const char *at)
{
	if (!starts_with_month(at))
		return NULL;
	const char *const last_of_day = at + 4 + (at[4] == ' ' || (is_digit(at[4]) && at[5] != ' '));
	if (!fits(last_of_day, "0 00:00:00"))
		return NULL;
	at = last_of_day + 10;
	return *at == '.' && is_digit(at[1]) ? skip_digits(at + 1) : at;
}

/* The end of 2026-06-01T10:00:00Z, or NULL. With a space for its T and no offset, it is some program's own log. */
ALWAYS_INLINE const char *rfc_3339_end(const char *at)
{
	const char separator = lower_case(at[10]);
	if (!fits(at, "0000-00-00") || (separator != 't' && separator != ' ') || !fits(at + 11, "00:00:00"))
		return NULL;
	at = at[19] == '.' && is_digit(at[20]) ? skip_digits(at + 20) : at + 19;
	if (lower_case(*at) == 'z')
		return at + 1;
	if (*at != '+' && *at != '-')
		return separator == 't' ? at : NULL;
	return fits(at + 1, "00:00") ? at + 6 : fits(at + 1, "0000") ? at + 5 : NULL;
}

ALWAYS_INLINE const char *after_priority(const char *at)
{
	if (LIKELY(*at != '<'))
		return at;
	const char *const close = skip_digits(at + 1);
	return *close == '>' && close > at + 1 && close <= at + 4 ? close + 1 : at;
}

static const struct line_fault *explain_no_time(const char *at, const char *end)
{
	const struct span line = span_trim(span_between(at, end));
	if (span_starts(line, SPAN("-- ")) && memcmp(span_end(line) - 3, " --", 3) == 0)
		return &journal_marker;
	return span_starts(line, SPAN("1 -")) || (span_starts(line, SPAN("1 ")) && rfc_3339_end(line.ptr + 2))
	               ? &rfc_5424
	               : &no_time;
}

/* The first colon before a space, or else `end`. The space may have been trimmed off an empty message. */
ALWAYS_INLINE const char *tag_end(const char *at, const char *end)
{
	while ((at = find_byte(at, end, ':')) < end && at[1] != ' ' && at + 1 < end)
		at++;
	return at;
}

/* The bracket that opens the first [pid] before `end`, or else `end`. *close is the one that closes it. */
ALWAYS_INLINE const char *find_pid(const char *at, const char *end, const char **close)
{
	for (; (at = find_byte(at, end, '[')) < end; at++) {
		*close = skip_digits(at + 1);
		if (**close == ']' && *close > at + 1)
			break;
	}
	return at;
}

ALWAYS_INLINE void split_message(const struct row_slots *slots, const char *at, const char *end)
{
	const char *const colon = tag_end(at, end), *close = colon;
	const char *const open = find_pid(at, colon, &close), *message = MIN(colon + 2, end);
	const bool has_pid = colon < end && open < colon;
	const bool has_tag = has_pid || (colon < end && colon > at && find_byte(at, colon, ' ') == colon);
	/* What else the tag has, as in launchd[1] (com.example.job): exited, stays with the message. */
	if (UNLIKELY(has_pid && close + 1 < colon))
		message = close + 1 + (close[1] == ' ');
	put_cell(slots, PROGRAM, at, has_tag ? open : at);
	put_cell(slots, PID, has_pid ? open + 1 : at, has_pid ? close : at);
	put_cell(slots, MESSAGE, has_tag ? message : at, end);
}

ALWAYS_INLINE const struct line_fault *split_line(const struct row_slots *slots, const char *at, const char *end)
{
	at = after_priority(at);
	const char *const time_end = is_digit(*at) ? rfc_3339_end(at) : traditional_end(at);
	if (UNLIKELY(!time_end || *time_end != ' '))
		return time_end == end ? &no_host : explain_no_time(at, end);
	put_cell(slots, TIME, at, time_end);

	const char *host = time_end + 1;
	while (UNLIKELY(*host == ' '))
		host++;
	if (host == end)
		return &no_host;
	const char *const host_end = find_byte(host, end, ' ');
	/* Small devices leave the host out, and then this word is the tag. */
	const bool is_tag = host_end[-1] == ':' && host_end[-2] != ':';
	put_cell(slots, HOST, host, is_tag ? host : host_end);
	if (slots->vectors[PROGRAM] || slots->vectors[PID] || slots->vectors[MESSAGE])
		split_message(slots, is_tag ? host : MIN(host_end + 1, end), end);
	return NULL;
}

static void parse_syslog(struct parser *parser, struct batch *batch)
{
	parse_each_line(parser, batch, split_line);
}

const struct format syslog_format = { .name = "syslog", .columns = columns, .parse = parse_syslog };

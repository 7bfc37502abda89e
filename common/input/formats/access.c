/* The format access: the common and combined logs of Apache and nginx.
 *
 *     [prefix] [vhost] ip ident user [time] "request" status bytes ["referer" ["agent"]] [extra]
 *
 * Whether a line is a row never depends on which of its cells are wanted. */
#include "input/formats/access.h"

#include "input/formats/records.h"
#include "input/formats/syslog.h"

enum { IP, IDENT, USER, TIME, METHOD, PATH, PROTOCOL, STATUS, BYTES, REFERER, AGENT, EXTRA, VHOST };

static const struct fixed_column columns[] = {
	{ "ip", TYPE_TEXT },      { "ident", TYPE_TEXT },   { "user", TYPE_TEXT },     { "time", TYPE_TIME },
	{ "method", TYPE_TEXT },  { "path", TYPE_TEXT },    { "protocol", TYPE_TEXT }, { "status", TYPE_NUMBER },
	{ "bytes", TYPE_NUMBER }, { "referer", TYPE_TEXT }, { "agent", TYPE_TEXT },    { "extra", TYPE_TEXT },
	{ "vhost", TYPE_TEXT },   { NULL, TYPE_TEXT },
};
CHECK_FIXED_COLUMNS(columns);

#define NOT_ACCESS(why) \
	{ \
		"is not an access log line: " why, NULL \
	}
static const struct line_fault no_time = NOT_ACCESS("it has no [time]");
static const struct line_fault no_client = NOT_ACCESS("it lacks ip, ident or user before the [time]");
static const struct line_fault no_request = NOT_ACCESS("it has no whole \"request\" after the [time]");
static const struct line_fault no_status = NOT_ACCESS("it has no number for status");
static const struct line_fault no_bytes_sent = NOT_ACCESS("it has no number for bytes");
static const struct line_fault open_referer = NOT_ACCESS("it ends within the referer");

static bool is_dash(const char *start, const char *end)
{
	return end == start + 1 && *start == '-';
}

/* Tells example.com:443 and [::1]:443 from an IPv6 address. */
static bool has_port(const char *start, const char *end)
{
	const char *const colon = find_byte(*start == '[' ? find_byte(start, end, ']') : start, end, ':');
	return colon + 1 < end && skip_digits(colon + 1) == end;
}

/* The space after the word that follows the space at `space`, or else `end`. */
ALWAYS_INLINE const char *next_space(const char *space, const char *end)
{
	return space < end ? find_byte(space + 1, end, ' ') : end;
}

/* Four words are a virtual host and the usual three, or a user has a space. Two of three signs decide. */
static bool starts_with_vhost(const char *at, const char *end)
{
	const char *const first = find_byte(at, end, ' '), *const second = next_space(first, end);
	const char *const third = next_space(second, end);
	return third < end && first[-1] != ',' &&
	       has_port(at, first) + !is_dash(first + 1, second) + is_dash(second + 1, third) >= 2;
}

/* Passes over what syslog, docker and Kubernetes put before the server's own line. */
static const char *skip_prefix(const char *at, const char *end)
{
	const char *const start = at;
	at = skip_syslog_header(skip_container_name(at, end), end);
	if (at > start && (memcmp(at, "stdout F ", 9) == 0 || memcmp(at, "stderr F ", 9) == 0))
		at += 9;
	return at;
}

/* Passes over the FILE: and LINE: that grep puts before the first word. The colon of a port, of a socket's path or
 * within an IPv6 address is not one of those. */
static NEVER_INLINE const char *skip_grep_prefix(const char *at, const char *word_end)
{
	for (;;) {
		const char *const colon = find_byte(at, word_end, ':');
		if (colon + 1 >= word_end || *at == '[' || find_byte(at, colon, ',') < colon)
			return at;
		const char *const digits_end = skip_digits(colon + 1);
		const bool is_hexadecimal = at + strspn(at, "0123456789abcdefABCDEF") == colon;
		const bool is_ipv6 = is_hexadecimal && find_byte(colon + 1, word_end, ':') < word_end;
		if (is_ipv6 || digits_end == word_end || *digits_end == ',' || colon[1] == '/')
			return at;
		at = colon + 1;
	}
}

/* All that precedes the time, which ends at `end`. */
static bool split_client(const struct row_slots *slots, const char *at, const char *end)
{
	while (at < end && *at == ' ')
		at++;
	at = skip_grep_prefix(at, find_byte(at, end, ' '));
	const char *const vhost_end = starts_with_vhost(at, end) ? find_byte(at, end, ' ') : at;
	put_cell(slots, VHOST, at, vhost_end);
	at = vhost_end + (vhost_end > at);
	const char *ip_end = find_byte(at, end, ' ');
	while (ip_end < end && ip_end[-1] == ',')
		ip_end = find_byte(ip_end + 1, end, ' ');
	const char *const ident_end = next_space(ip_end, end);
	if (ident_end == end)
		return false;
	put_cell(slots, IP, at, ip_end);
	put_cell(slots, IDENT, ip_end + 1, ident_end);
	put_cell(slots, USER, ident_end + 1, end);
	return true;
}

/* The usual line starts with an address, two dashes and a time of the usual length. Returns the bracket after
 * that, or NULL. */
ALWAYS_INLINE const char *split_usual_start(const struct row_slots *slots, const char *at, const char *end)
{
	const char *const space = find_byte(at, end, ' ');
	const char *const close = space + sizeof " - - [01/Jun/2026:10:00:00 +0000" - 1;
	if (space == at || close >= end || memcmp(space, " - - [", 6) != 0 || memcmp(close, "] \"", 3) != 0 ||
	    space[-1] == ',')
		return NULL;
	put_cell(slots, VHOST, at, at);
	if (slots->vectors[IP])
		put_cell(slots, IP, find_byte(at, space, ':') < space ? skip_grep_prefix(at, space) : at, space);
	put_cell(slots, IDENT, space + 1, space + 2);
	put_cell(slots, USER, space + 3, space + 4);
	put_cell(slots, TIME, space + 6, close);
	return close;
}

/* Any other start of a line, up to the bracket after the time, which goes to *close. A user's name may hold
 * brackets, but no bare quote, so the time is in the last ones before the request. */
static NEVER_INLINE const struct line_fault *split_other_start(const struct row_slots *slots, const char *at,
                                                               const char *end, const char **close)
{
	at = skip_prefix(at, end);
	const char *open = NULL;
	for (const char *bracket = find_byte(at, end, ']'), *from = at; bracket < end;
	     bracket = find_byte(bracket + 1, end, ']')) {
		for (from = find_byte(from, bracket, '['); from < bracket; from = find_byte(from + 1, bracket, '['))
			if (from > at && from[-1] == ' ')
				open = from;
		if (!open || memcmp(bracket, "] \"", 3) != 0)
			continue;
		*close = bracket;
		put_cell(slots, TIME, open + 1, bracket);
		return split_client(slots, at, open - 1) ? NULL : &no_client;
	}
	return open ? &no_request : &no_time;
}

/* The quote that ends the field which starts at `opening`, or else `end`. Old servers leave inner quotes unescaped,
 * so it must be the last of a word. */
ALWAYS_INLINE const char *closing_quote(const char *opening, const char *end)
{
	for (const char *at = opening + 1; at < end; at += 64) {
		for (uint64_t quotes = mask64(at, '"'); quotes; quotes &= quotes - 1) {
			const char *const quote = at + first_bit(quotes);
			if (quote >= end)
				return end;
			if (LIKELY(((quote[1] == ' ') | (quote + 1 == end)) &&
			           (quote[-1] != '\\' || !is_escaped(opening, quote))))
				return quote;
		}
	}
	return end;
}

ALWAYS_INLINE void split_request(const struct row_slots *slots, const char *at, const char *end)
{
	const char *const first = find_byte(at, end, ' ');
	const char *const second = next_space(first, end);
	const bool three_words =
	        first > at && second > first + 1 && second + 1 < end && find_byte(second + 1, end, ' ') == end;
	put_cell(slots, METHOD, at, three_words ? first : at);
	put_cell(slots, PATH, three_words ? first + 1 : at, three_words ? second : end);
	put_cell(slots, PROTOCOL, three_words ? second + 1 : end, end);
}

/* The end of the digits or the dash that follow the space at `at`, or NULL. */
ALWAYS_INLINE const char *number_end(const char *at, const char *end)
{
	if (at == end)
		return NULL;
	const char *const stop = skip_digits(at + 1) + (at[1] == '-');
	return stop > at + 1 && (*stop == ' ' || stop == end) ? stop : NULL;
}

/* What follows bytes, from the space or the line end after it. */
ALWAYS_INLINE const struct line_fault *split_tail(const struct row_slots *slots, const char *at, const char *end)
{
	put_cell(slots, REFERER, at, at);
	put_cell(slots, AGENT, at, at);
	if (memcmp(at, " \"", 2) == 0) {
		const char *quote = closing_quote(at + 1, end);
		if (quote == end)
			return &open_referer;
		put_cell(slots, REFERER, at + 2, quote);
		at = quote + 1;
		if ((slots->vectors[AGENT] || slots->vectors[EXTRA]) && memcmp(at, " \"", 2) == 0) {
			quote = closing_quote(at + 1, end);
			put_cell(slots, AGENT, at + 2, quote);
			at = quote + (quote < end);
		}
	}
	if (slots->vectors[EXTRA])
		slots->vectors[EXTRA][slots->row] = span_trim(span_between(at, end));
	return NULL;
}

ALWAYS_INLINE const struct line_fault *split_line(void *unused, const struct row_slots *slots, const char *at,
                                                  const char *end)
{
	static const char zero[1 + PADDING] = "0";
	(void)unused;
	const char *time_end = split_usual_start(slots, at, end);
	if (!time_end) {
		if (is_comment(at))
			return &no_record;
		const char *close = NULL;
		const struct line_fault *const fault = split_other_start(slots, at, end, &close);
		if (fault)
			return fault;
		time_end = close;
	}

	const char *const request_end = closing_quote(time_end + 2, end);
	if (request_end == end)
		return &no_request;
	if (slots->vectors[METHOD] || slots->vectors[PATH] || slots->vectors[PROTOCOL])
		split_request(slots, time_end + 3, request_end);

	const char *const status_end = number_end(request_end + 1, end);
	if (!status_end)
		return &no_status;
	const char *const bytes_end = number_end(status_end, end);
	if (!bytes_end)
		return &no_bytes_sent;
	const bool none_sent = status_end[1] == '-';
	put_cell(slots, STATUS, request_end + 2, status_end);
	put_cell(slots, BYTES, none_sent ? zero : status_end + 1, none_sent ? zero + 1 : bytes_end);
	return split_tail(slots, bytes_end, end);
}

static void parse_access(struct parser *parser, struct batch *batch)
{
	parse_records(parser, batch, split_line, NULL, NO_COLUMN);
}

struct span access_line_time(struct span line)
{
	struct span time = { NULL, 0 };
	if (line.len == 0 || is_blank_byte(line.ptr[0]) || find_byte(line.ptr, span_end(line), '"') == span_end(line))
		return time;
	const struct row_slots slots = { .vectors[TIME] = &time };
	return split_line(NULL, &slots, line.ptr, span_end(line)) ? (struct span){ NULL, 0 } : time;
}

static enum line_fit probe(struct span line, const struct time_form *form)
{
	(void)form;
	return split_line(NULL, &(struct row_slots){ 0 }, line.ptr, span_end(line)) ? LINE_FOREIGN : LINE_TYPICAL;
}

const struct format access_format = { .name = "access",
	                              .columns = columns,
	                              .is_text_log = true,
	                              .probe = probe,
	                              .cut = cut_log_lines,
	                              .parse = parse_access };

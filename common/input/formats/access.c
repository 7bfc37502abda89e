/* The format access: the common and combined logs of Apache and nginx.
 *
 *     [vhost] ip ident user [time] "request" status bytes ["referer" ["agent"]] [extra]
 *
 * Whether a line is a row never depends on which of its cells are wanted. */
#include "input/fixed.h"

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

/* Four words are a virtual host and the usual three, or a user has a space. Two of three signs decide. */
static bool starts_with_vhost(const char *at, const char *end)
{
	const char *const first = find_byte(at, end, ' ');
	const char *const second = first < end ? find_byte(first + 1, end, ' ') : end;
	const char *const third = second < end ? find_byte(second + 1, end, ' ') : end;
	return third < end && first[-1] != ',' &&
	       has_port(at, first) + !is_dash(first + 1, second) + is_dash(second + 1, third) >= 2;
}

/* All that precedes the time, which ends at `end`. */
static bool split_client(const struct row_slots *slots, const char *at, const char *end)
{
	while (at < end && *at == ' ')
		at++;
	const char *const vhost_end = starts_with_vhost(at, end) ? find_byte(at, end, ' ') : at;
	put_cell(slots, VHOST, at, vhost_end);
	at = vhost_end + (vhost_end > at);
	const char *ip_end = find_byte(at, end, ' ');
	while (ip_end < end && ip_end[-1] == ',')
		ip_end = find_byte(ip_end + 1, end, ' ');
	const char *const ident_end = ip_end < end ? find_byte(ip_end + 1, end, ' ') : end;
	if (ident_end == end)
		return false;
	put_cell(slots, IP, at, ip_end);
	put_cell(slots, IDENT, ip_end + 1, ident_end);
	put_cell(slots, USER, ident_end + 1, end);
	return true;
}

/* The usual client is an address with two dashes. Returns the bracket after them, or NULL. */
ALWAYS_INLINE const char *split_anonymous(const struct row_slots *slots, const char *at, const char *end)
{
	const char *const space = find_byte(at, end, ' ');
	if (space == at || memcmp(space, " - - [", 6) != 0 || space[-1] == ',')
		return NULL;
	put_cell(slots, VHOST, at, at);
	put_cell(slots, IP, at, space);
	put_cell(slots, IDENT, space + 1, space + 2);
	put_cell(slots, USER, space + 3, space + 4);
	return space + 5;
}

static const char *find_time(const char *at, const char *end)
{
	const char *bracket = at;
	while (bracket < end && (bracket = find_byte(bracket + 1, end, '[')) < end && bracket[-1] != ' ')
		continue;
	return bracket;
}

static bool is_escaped(const char *quote)
{
	bool escaped = false;
	while (*--quote == '\\')
		escaped = !escaped;
	return escaped;
}

/* The quote that ends the field which opens at `quote`, or else `end`. Old servers leave inner quotes unescaped,
 * so it must be the last of a word. */
ALWAYS_INLINE const char *closing_quote(const char *quote, const char *end)
{
	for (const char *at = quote + 1; at < end; at += 64) {
		for (uint64_t quotes = mask64(at, '"'); quotes; quotes &= quotes - 1) {
			quote = at + first_bit(quotes);
			if (quote >= end)
				return end;
			if (LIKELY(((quote[1] == ' ') | (quote + 1 == end)) &&
			           (quote[-1] != '\\' || !is_escaped(quote))))
				return quote;
		}
	}
	return end;
}

ALWAYS_INLINE void split_request(const struct row_slots *slots, const char *at, const char *end)
{
	const char *const first = find_byte(at, end, ' ');
	const char *const second = first < end ? find_byte(first + 1, end, ' ') : end;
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

ALWAYS_INLINE const struct line_fault *split_line(const struct row_slots *slots, const char *at, const char *end)
{
	static const char zero[1 + PADDING] = "0";
	const char *bracket = split_anonymous(slots, at, end);
	if (!bracket) {
		bracket = find_time(at, end);
		if (bracket == end)
			return &no_time;
		if (!split_client(slots, at, bracket - 1))
			return &no_client;
	}
	const char *const time_end = find_byte(bracket + 1, end, ']');
	if (memcmp(time_end, "] \"", 3) != 0)
		return time_end == end ? &no_time : &no_request;
	put_cell(slots, TIME, bracket + 1, time_end);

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
	parse_each_line(parser, batch, split_line);
}

const struct format access_format = { .name = "access", .columns = columns, .parse = parse_access };

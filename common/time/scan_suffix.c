/* What may follow a time of day: AM or PM, and a zone. In a log line these must be told from the message. */
#include "time/fields.h"
#include "time/offset.h"
#include "time/period.h"

enum { LARGEST_USUAL_OFFSET = 14 * 3600, LONGEST_ABBREVIATION = 5, LONGEST_ZONE_NAME = 64 };

/* The list has a space before and after each word. */
static bool is_listed(struct span word, struct span list)
{
	char spaced[16] = " ";
	if (word.len == 0 || word.len > sizeof spaced - 2)
		return false;
	memcpy(spaced + 1, word.ptr, word.len);
	spaced[word.len + 1] = ' ';
	return span_find(list, (struct span){ spaced, word.len + 2 }) != NULL;
}

bool is_common_abbreviation(struct span word)
{
	if (span_starts(word, SPAN("UTC")) || span_starts(word, SPAN("GMT")))
		return true;
	return is_listed(word,
	                 SPAN(" ACDT ACST ADT AEDT AEST AKDT AKST AST AWST BRST BRT BST CAT CDT CEST CET CST EAT EDT"
	                      " EEST EET EST HKT HST ICT IDT IST JST KST MDT MEST MET MSD MSK MST NDT NST NZDT NZST"
	                      " PDT PHT PKT PST SAST SGT WAT WEST WET WIB WITA "));
}

/* Every abbreviation in tzdata passes, and the usual first words of a message (INFO, ERROR) do not. */
static bool looks_like_abbreviation(struct span word)
{
	if (word.len == 0 || word.len > LONGEST_ABBREVIATION || !is_capital(word.ptr[0]))
		return false;
	return (word.len >= 3 && word.ptr[word.len - 1] == 'T') || span_equal(word, SPAN("Z")) ||
	       span_equal(word, SPAN("UTC")) || span_equal(word, SPAN("MSK")) || span_equal(word, SPAN("MSD")) ||
	       span_equal(word, SPAN("WIB")) || span_equal(word, SPAN("WITA"));
}

/* Not in the middle of a name or number such as EST-db1, PM_2, -10.5 or -10%. */
static bool at_word_end(const struct cursor *cursor)
{
	const bool joiner = peek(cursor, 0) == '-' || peek(cursor, 0) == '.';
	const char next = peek(cursor, joiner);
	return !is_letter_or_digit(next) && next != '_' && next != '%';
}

bool consume_half_day(struct cursor *cursor, struct time_fields *fields)
{
	struct cursor next = *cursor;
	consume_any_space(&next);
	const char letter = lower_case(peek(&next, 0));
	if (letter != 'a' && letter != 'p')
		return false;
	if (lower_case(peek(&next, 1)) == 'm')
		next.at += 2;
	else if (peek(&next, 1) == '.' && lower_case(peek(&next, 2)) == 'm' && peek(&next, 3) == '.')
		next.at += 4;
	else
		return false;
	/* 15:00 PM is redundant, but 15:00 AM is no time: that word is a message's. */
	const bool afternoon = letter == 'p', is_24_hour = fields->hour < 1 || fields->hour > 12;
	if (!at_word_end(&next) || (is_24_hour && afternoon != (fields->hour > 12)))
		return false;
	if (!is_24_hour)
		fields->hour = fields->hour % 12 + 12 * afternoon;
	fields->has_half_day = true;
	fields->digits.hour = NULL;
	*cursor = next;
	return true;
}

static bool is_zone_name_byte(char c)
{
	return is_letter_or_digit(c) || c == '_' || is_sign(c);
}

static bool starts_zone_part(const struct cursor *cursor)
{
	return peek(cursor, 0) == '/' && is_capital(peek(cursor, 1));
}

/* It must start with an area of tzdata, so that HTTP/2 and I/O are never looked up. */
struct span consume_area_name(struct cursor *cursor)
{
	struct cursor next = *cursor;
	const struct span area = consume_letters(&next);
	if (!starts_zone_part(&next) ||
	    !is_listed(area,
	               SPAN(" Africa America Antarctica Arctic Asia Atlantic Australia Brazil Canada Chile Etc Europe"
	                    " Indian Mexico Pacific US ")))
		return EMPTY_SPAN;
	while (starts_zone_part(&next)) {
		next.at++;
		while (is_zone_name_byte(peek(&next, 0)))
			next.at++;
	}
	*cursor = next;
	return span_between(area.ptr, next.at);
}

/* A name that adds nothing to the offset before it: CEST, Europe/Berlin, or Go's +03 after +0300. */
static bool skip_bare_name(struct cursor *cursor, struct scan_mode mode, int offset)
{
	if (consume_area_name(cursor).len > 0)
		return true;
	int again;
	if (consume_offset(cursor, &again))
		return again == offset && at_word_end(cursor);
	const struct span word = consume_letters(cursor);
	if (!looks_like_abbreviation(word) || (mode.in_line && !is_common_abbreviation(word)))
		return false;
	consume_offset(cursor, &again); /* GMT+02:00 */
	return at_word_end(cursor);
}

/* Text up to the closing bracket. In a line it must be a zone's name, since it could be the message's. */
static bool skip_enclosed_name(struct cursor *cursor, char closer, struct scan_mode mode, int offset)
{
	const struct span rest = cursor_rest(cursor);
	const char *const close = memchr(rest.ptr, closer, MIN(rest.len, LONGEST_ZONE_NAME));
	if (!close)
		return false;
	struct cursor name = { cursor->at, close };
	cursor->at = close + 1;
	const bool is_spelled_out =
	        closer == ')' && is_capital(*name.at) && close - name.at > 5 && memcmp(close - 5, " Time", 5) == 0;
	return !mode.in_line || is_spelled_out || (skip_bare_name(&name, mode, offset) && cursor_at_end(&name));
}

/* What Go, Java, JavaScript and mail write after an offset. */
static void skip_name_after_offset(struct cursor *cursor, struct scan_mode mode, int offset)
{
	struct cursor next = *cursor;
	bool found = false;
	if (consume_byte(&next, '['))
		found = skip_enclosed_name(&next, ']', mode, offset);
	else if (consume_prefix(&next, SPAN(" (")))
		found = skip_enclosed_name(&next, ')', mode, offset);
	else if (consume_byte(&next, ' '))
		found = skip_bare_name(&next, mode, offset);
	if (!found)
		return;
	*cursor = next;
	/* Go's reading of the monotonic clock, as in m=+0.000012. */
	if (!mode.in_line && (consume_prefix(&next, SPAN(" m=+")) || consume_prefix(&next, SPAN(" m=-"))) &&
	    is_decimal_number(cursor_rest(&next)))
		cursor->at = cursor->end;
}

bool consume_zone_name(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	struct cursor next = *cursor;
	const bool spaced = consume_byte(&next, ' '), bracketed = !spaced && consume_byte(&next, '[');
	if (spaced || bracketed) {
		const struct span name = consume_area_name(&next);
		if (name.len > 0 && (spaced || consume_byte(&next, ']'))) {
			fields->zone_name = name;
			*cursor = next;
			return true;
		}
		if (bracketed)
			return false;
	}
	const struct span word = consume_letters(&next);
	const bool zulu = span_equal(word, SPAN("Z")) || (!spaced && span_equal(word, SPAN("z")));
	if (!zulu && !looks_like_abbreviation(word))
		return false;
	const bool universal = span_equal(word, SPAN("UTC")) || span_equal(word, SPAN("GMT"));
	/* GMT+0200 is an offset. GMT+2 means the opposite to POSIX, so it is left for the zone to refuse. */
	int offset = 0;
	const bool ambiguous =
	        universal && is_sign(peek(&next, 0)) && is_digit(peek(&next, 1)) && !consume_offset(&next, &offset);
	if (ambiguous) {
		next.at++;
		consume_digits(&next);
	}
	if (!at_word_end(&next) && (spaced || !zulu))
		return false;
	if ((zulu || universal) && !ambiguous) {
		fields->has_offset = true;
		fields->offset = offset;
		const bool had_digits = next.at != span_end(word);
		if (had_digits || peek(&next, 0) == '[')
			skip_name_after_offset(&next, mode, offset);
	} else if (!fields->has_offset) {
		fields->abbreviation = span_between(word.ptr, next.at);
	}
	*cursor = next;
	return true;
}

bool consume_zone(struct cursor *cursor, struct scan_mode mode, struct time_fields *fields)
{
	struct cursor next = *cursor;
	const bool spaced = consume_byte(&next, ' ');
	int offset;
	if (!consume_offset(&next, &offset))
		return consume_zone_name(cursor, mode, fields);
	if (is_digit(peek(&next, 0)))
		return false;
	const bool is_short = spaced && next.at - cursor->at == sizeof " -03" - 1;
	if (mode.in_line && spaced) {
		const bool usual =
		        offset % 900 == 0 && offset >= -LARGEST_USUAL_OFFSET && offset <= LARGEST_USUAL_OFFSET;
		if (!usual || !at_word_end(&next) || (is_short && !mode.short_offsets))
			return false;
	}
	fields->has_offset = true;
	fields->has_short_offset = is_short;
	fields->offset = offset;
	skip_name_after_offset(&next, mode, offset);
	*cursor = next;
	return true;
}

/* Whether the word at the cursor cannot be AM, PM or a zone. */
static bool is_plain_word(struct cursor cursor, const struct zone *zone)
{
	const struct span word = consume_letters(&cursor);
	if (word.len == 0)
		return true;
	if (peek(&cursor, 0) == '/')
		return false;
	if (word.len <= 2)
		return !strchr("aApPZ", word.ptr[0]);
	if (!looks_like_abbreviation(word))
		return true;
	/* Only a zone with rules has abbreviations beyond the common ones, but any is taken for one before a year. */
	const bool year_may_follow = peek(&cursor, 0) == ' ' && is_digit(peek(&cursor, 1));
	return !zone->tables && !year_may_follow && !is_common_abbreviation(word);
}

bool time_surely_ends_before(struct span rest, const struct zone *zone, bool yearless)
{
	struct cursor cursor = cursor_over(rest);
	if (consume_byte(&cursor, ' ')) {
		const char first = peek(&cursor, 0);
		if (is_digit(first))
			return !yearless || digits_ahead(&cursor) != 4;
		if (is_sign(first))
			return !is_digit(peek(&cursor, 1));
		if (first == '(')
			return !is_capital(peek(&cursor, 1)) && !is_sign(peek(&cursor, 1));
		return is_plain_word(cursor, zone);
	}
	if (consume_byte(&cursor, ',') || consume_byte(&cursor, ':'))
		return !is_digit(peek(&cursor, 0));
	if (consume_byte(&cursor, '['))
		return !is_sign(peek(&cursor, 0)) && is_plain_word(cursor, zone);
	return rest.len == 0 || byte_is_among(rest.ptr[0], "\t|]\";)>");
}

/* What may follow a time of day: a zone, or AM or PM. In a log line these must be told from the message. */
#include "time/fields.h"

enum { LARGEST_USUAL_OFFSET = 14 * 3600 };

static bool is_listed(struct span word, const char *list)
{
	struct span rest = span_of(list), listed;
	while (span_split(&rest, ' ', &listed))
		if (span_equal(word, listed))
			return true;
	return false;
}

bool time_is_common_abbreviation(struct span word)
{
	if (span_starts(word, SPAN("UTC")) || span_starts(word, SPAN("GMT")))
		return true;
	return is_listed(word,
	                 "ACDT ACST ADT AEDT AEST AKDT AKST AST AWST BRST BRT BST CAT CDT CEST CET CST EAT EDT EEST "
	                 "EET EST HKT HST ICT IDT IST JST KST MDT MEST MET MSD MSK MST NDT NST NZDT NZST PDT PHT "
	                 "PKT PST SAST SGT WAT WEST WET WIB WITA");
}

/* Every abbreviation in tzdata passes, and the usual first words of a message (INFO, ERROR) do not. */
static bool looks_like_zone(struct span word)
{
	if (word.len == 0 || word.len > 5 || word.ptr[0] > 'Z')
		return false;
	return (word.len >= 3 && word.ptr[word.len - 1] == 'T') || span_equal(word, SPAN("Z")) ||
	       span_equal(word, SPAN("UTC")) || span_equal(word, SPAN("MSK")) || span_equal(word, SPAN("MSD")) ||
	       span_equal(word, SPAN("WIB")) || span_equal(word, SPAN("WITA"));
}

static bool looks_like_half_day(struct span word)
{
	return word.len == 2 && (span_equal_folded(word, SPAN("am")) || span_equal_folded(word, SPAN("pm")));
}

/* Not in the middle of a name or number such as EST-db1, PM_2, -10.5 or -10%. */
static bool at_word_end(const struct cursor *cursor)
{
	const bool joiner = peek(cursor, 0) == '-' || peek(cursor, 0) == '.';
	const char next = peek(cursor, joiner);
	return !is_letter(next) && !is_digit(next) && next != '_' && next != '%';
}

bool time_take_half_day(struct cursor *cursor, int hour)
{
	struct cursor next = *cursor;
	consume_byte(&next, ' ');
	const struct span word = consume_letters(&next);
	if (!looks_like_half_day(word) || !at_word_end(&next) || (word.ptr[1] == 'm' && (hour < 1 || hour > 12)))
		return false;
	*cursor = next;
	return true;
}

bool time_take_zone_name(struct cursor *cursor, struct fields *fields)
{
	struct cursor next = *cursor;
	const bool spaced = consume_byte(&next, ' ');
	const struct span word = consume_letters(&next);
	const bool zulu = span_equal(word, SPAN("Z")) || (!spaced && span_equal(word, SPAN("z")));
	if (!zulu && !looks_like_zone(word))
		return false;
	const bool universal = span_equal(word, SPAN("UTC")) || span_equal(word, SPAN("GMT"));
	/* GMT+0200 is an offset. GMT+2 means the opposite to POSIX, so it is left for the zone to refuse. */
	int offset = 0;
	const bool vague =
	        universal && is_sign(peek(&next, 0)) && is_digit(peek(&next, 1)) && !consume_offset(&next, &offset);
	if (vague) {
		next.at++;
		consume_digits(&next);
	}
	if (!at_word_end(&next) && (spaced || !zulu))
		return false;
	fields->has_offset = (zulu || universal) && !vague;
	fields->offset = offset;
	if (!fields->has_offset)
		fields->abbreviation = span_between(word.ptr, next.at);
	*cursor = next;
	return true;
}

bool time_take_zone(struct cursor *cursor, bool in_line, struct fields *fields)
{
	struct cursor next = *cursor;
	const bool spaced = consume_byte(&next, ' ');
	int offset;
	if (!consume_offset(&next, &offset))
		return time_take_zone_name(cursor, fields);
	const bool usual = offset % 900 == 0 && offset >= -LARGEST_USUAL_OFFSET && offset <= LARGEST_USUAL_OFFSET;
	if (is_digit(peek(&next, 0)) || (in_line && spaced && !(usual && at_word_end(&next))))
		return false;
	fields->has_offset = true;
	fields->offset = offset;
	*cursor = next;
	return true;
}

bool time_surely_ends_before(struct span rest)
{
	struct cursor cursor = cursor_over(rest);
	if (rest.len == 0 || consume_byte(&cursor, '\t') || consume_byte(&cursor, '['))
		return true;
	if (consume_byte(&cursor, ',') || consume_byte(&cursor, ':'))
		return !is_digit(peek(&cursor, 0));
	if (!consume_byte(&cursor, ' ') || is_digit(peek(&cursor, 0)))
		return false;
	if (is_sign(peek(&cursor, 0)))
		return !is_digit(peek(&cursor, 1));
	const struct span word = consume_letters(&cursor);
	return !looks_like_zone(word) && !looks_like_half_day(word);
}

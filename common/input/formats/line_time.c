#include "input/formats/line_time.h"

#include "time/fields.h"

enum { SHAPE_SYMBOLS = 8, LONGEST_DATE = 64 };

#define NOT_FOUND ((struct span){ NULL, 0 })

void time_finder_release(struct time_finder *finder)
{
	time_reader_free(finder->reader);
}

/* The end of :m:s from its first colon, or NULL. A longer run of pairs is a hardware or IPv6 address. */
static const char *clock_end(const char *colon, const char *end)
{
	struct cursor cursor = { colon + 1, end };
	int ignored;
	if (!consume_int(&cursor, 1, 2, &ignored) || !consume_byte(&cursor, ':') ||
	    !consume_int(&cursor, 1, 2, &ignored) || is_digit(peek(&cursor, 0)))
		return NULL;
	const bool has_more_pairs = peek(&cursor, 0) == ':' && is_letter_or_digit(peek(&cursor, 1)) &&
	                            is_letter_or_digit(peek(&cursor, 2)) && peek(&cursor, 3) == ':';
	return has_more_pairs ? NULL : cursor.at;
}

/* The first h:m:s, or no pointer. */
static struct span find_clock(struct span text)
{
	const char *const end = span_end(text);
	for (const char *colon = text.ptr; colon < end; colon++) {
		colon = find_byte(colon, end, ':');
		const char *hour = colon;
		while (hour > text.ptr && colon - hour < 3 && is_digit(hour[-1]))
			hour--;
		const bool follows_pair = hour - text.ptr >= 4 && hour[-1] == ':' && hour[-4] == ':';
		if (colon == end || hour == colon || colon - hour > 2 || follows_pair)
			continue;
		const char *const stop = clock_end(colon, end);
		if (stop)
			return span_between(hour, stop);
	}
	return NOT_FOUND;
}

bool has_clock(struct span text)
{
	return find_clock(text).ptr != NULL;
}

static bool is_date_word(struct span word)
{
	for (size_t i = 0; i < word.len; i++)
		if (is_digit(word.ptr[i]))
			return true;
	struct cursor cursor = cursor_over(word);
	int ignored;
	if (!consume_month_name(&cursor, &ignored) && !consume_weekday_name(&cursor, &ignored))
		return false;
	(void)(consume_byte(&cursor, '.') || consume_byte(&cursor, ','));
	return cursor_at_end(&cursor);
}

/* Such as app.log.2026-06-01_10:00:00, given up to its time of day. */
static bool is_file_name(struct span text)
{
	struct cursor cursor = cursor_over(text);
	const struct span letters = consume_letters(&cursor);
	return !memchr(text.ptr, ' ', text.len) && letters.len > 1 && !is_date_word(letters);
}

size_t measure_any_spelling(struct span text)
{
	if (text.len == 0 || is_blank_byte(text.ptr[0]))
		return 0;
	const struct span clock = find_clock((struct span){ text.ptr, MIN(text.len, LONGEST_DATE) });
	const char *at = text.ptr + (text.ptr[0] == '[');
	if (!clock.ptr || skip_blanks(at, clock.ptr) == clock.ptr || is_file_name(span_between(at, clock.ptr)))
		return 0;
	for (struct span word = next_word(&at, clock.ptr); word.len > 0; word = next_word(&at, clock.ptr))
		if (!is_date_word(word))
			return 0;
	struct cursor rest = { span_end(clock), span_end(text) };
	if ((peek(&rest, 0) == '.' || peek(&rest, 0) == ',') && is_digit(peek(&rest, 1))) {
		rest.at++;
		consume_digits(&rest);
	}
	(void)(consume_prefix(&rest, SPAN(" AM")) || consume_prefix(&rest, SPAN(" PM")));
	if (text.ptr[0] == '[')
		consume_byte(&rest, ']');
	return (size_t)(rest.at - text.ptr);
}

static char symbol_of(char byte)
{
	if (is_digit(byte))
		return '0';
	return is_letter(byte) || (unsigned char)byte >= 0x80 ? 'a' : byte;
}

/* The end of the run of digits, letters or spaces at `at`, or of the one mark there. */
static const char *symbol_end(const char *at, const char *end)
{
	const char symbol = symbol_of(*at++);
	const bool is_run = symbol == '0' || symbol == 'a' || symbol == ' ';
	while (is_run && at < end && symbol_of(*at) == symbol)
		at++;
	return at;
}

uint64_t time_shape(struct span time)
{
	uint64_t shape = 0;
	const char *at = time.ptr;
	for (size_t i = 0; i < SHAPE_SYMBOLS && at < span_end(time); i++) {
		shape |= (uint64_t)(unsigned char)symbol_of(*at) << 8 * i;
		if (*at == ':')
			break;
		at = symbol_end(at, span_end(time));
	}
	return shape;
}

static NEVER_INLINE bool match_shape(struct time_finder *finder, const char *start, const char *end, uint64_t shape)
{
	const char *at = start;
	for (; shape != 0; shape >>= 8) {
		if (at == end || symbol_of(*at) != (char)shape)
			return false;
		at = symbol_end(at, end);
	}
	if ((size_t)(at - start) <= sizeof finder->last_match) {
		finder->last_match_len = (size_t)(at - start);
		memcpy(finder->last_match, start, sizeof finder->last_match);
	}
	return true;
}

ALWAYS_INLINE bool is_last_match(const struct time_finder *finder, const char *at)
{
	const size_t len = finder->last_match_len;
	if (len < 8)
		return len > 0 && load_first(at, len) == load_first(finder->last_match, len);
	const size_t middle = len / 2 - 4, last = len - 8;
	return load_word(at) == load_word(finder->last_match) &&
	       load_word(at + middle) == load_word(finder->last_match + middle) &&
	       load_word(at + last) == load_word(finder->last_match + last) &&
	       (len <= 24 || memcmp(at, finder->last_match, len) == 0);
}

/* Tells E0601 10:00:01.5 and INFO-2026-06-01 10:00:00 from the time in a name such as app.2026-06-01_10:00:00.log. */
ALWAYS_INLINE bool stands_apart(const char *line, struct span time)
{
	if (time.ptr == line || !is_letter_or_digit(time.ptr[0]))
		return true;
	const char before = time.ptr[-1];
	if (LIKELY(before == ' '))
		return true;
	const char further = time.ptr - line >= 2 ? time.ptr[-2] : ' ';
	const bool joins = before == '.' || before == '-' || before == '_' || before == '/';
	if (!joins && !is_letter_or_digit(before))
		return true;
	const bool is_level_letter = is_capital(before) && !is_letter_or_digit(further);
	return (is_level_letter || (joins && !is_digit(further))) &&
	       find_byte(time.ptr, span_end(time), ' ') < span_end(time);
}

struct span find_time(const struct time_form *form, struct span line)
{
	const char *const end = span_end(line);
	for (const char *at = line.ptr; at < end; at = symbol_end(at, end)) {
		if (!is_letter_or_digit(*at) && !(form->format && form->format[0] == *at))
			continue;
		struct timestamp stamp;
		struct span time = { at, 0 };
		(void)timestamp_parse_start(form, span_between(at, end), &stamp, &time.len);
		if (time.len > 0 && stands_apart(line.ptr, time))
			return time;
	}
	return NOT_FOUND;
}

/* A bit for each of 32 bytes that has the symbol. */
ALWAYS_INLINE uint64_t symbol_mask(const char *at, char symbol)
{
	if (LIKELY(symbol == '0'))
		return mask16_between(at, '0', '9') | mask16_between(at + 16, '0', '9') << 16;
	if (symbol != 'a')
		return mask16(at, symbol) | mask16(at + 16, symbol) << 16;
	return mask16_between(at, 'a', 'z') | mask16_between(at, 'A', 'Z') |
	       (mask16_between(at + 16, 'a', 'z') | mask16_between(at + 16, 'A', 'Z')) << 16;
}

struct span find_time_of_shape(struct time_finder *finder, struct span line, uint64_t shape)
{
	const char *const end = span_end(line), first = (char)shape, second = (char)(shape >> 8);
	const bool second_is_mark = second != '\0' && second != 'a' && first == '0';
	uint64_t carry = 0;
	for (const char *chunk = line.ptr; chunk < end; chunk += 32) {
		const uint64_t found = symbol_mask(chunk, first);
		for (uint64_t starts = found & ~(found << 1 | carry); starts; starts &= starts - 1) {
			const char *const at = chunk + first_bit(starts);
			if (at >= end)
				return NOT_FOUND;
			if (second_is_mark && *skip_digits(at) != second)
				continue;
			if (!is_last_match(finder, at) && !match_shape(finder, at, end, shape))
				continue;
			const struct span time = { at, measure_time(finder, span_between(at, end)) };
			if (time.len > 0 && stands_apart(line.ptr, time))
				return time;
		}
		carry = found >> 31;
	}
	return NOT_FOUND;
}

struct span find_unix_time(struct span line, size_t digits)
{
	enum { FEWEST_DIGITS = 10 };
	const char *const end = span_end(line);
	for (const char *at = line.ptr; at < end;) {
		const uint64_t found = mask16_between(at, '0', '9');
		at += first_bit(found | 1 << 16);
		if (!found || at >= end)
			continue;
		struct span number = span_between(at, MIN(skip_digits(at), end));
		const bool fits = *at != '0' && (digits ? number.len == digits : number.len >= FEWEST_DIGITS);
		at = span_end(number);
		if (!fits || !stands_apart(line.ptr, number) || (at < end && is_letter(*at)))
			continue;
		if (at + 1 < end && *at == '.' && is_digit(at[1]))
			number = span_between(number.ptr, MIN(skip_digits(at + 1), end));
		return number;
	}
	return NOT_FOUND;
}

const char *hint_for_line(const struct time_form *form, struct span line)
{
	enum { MOST_WORDS = 6 };
	const char *at = line.ptr, *const end = span_end(line);
	for (size_t i = 0; i < MOST_WORDS && at < end; i++) {
		const char *const hint = time_line_hint(form, span_between(next_word(&at, end).ptr, end));
		if (hint)
			return hint;
	}
	return NULL;
}

bool is_level_word(struct span word)
{
	static const char *const levels[] = { "trace",  "debug", "dbg",     "verbose",  "fine",  "info",  "inf",
		                              "notice", "warn",  "warning", "wrn",      "error", "err",   "severe",
		                              "fatal",  "crit",  "alert",   "critical", "emerg", "panic", "log" };
	struct cursor cursor = cursor_over(word);
	(void)(consume_byte(&cursor, '[') || consume_byte(&cursor, '<'));
	const struct span name = consume_letters(&cursor);
	if (!cursor_at_end(&cursor) && !strchr("]>:|,", *cursor.at))
		return false;
	for (size_t i = 0; i < COUNT_OF(levels) && name.len >= sizeof "err" - 1; i++)
		if (lower_case(name.ptr[0]) == levels[i][0] && span_equal_folded(name, span_of(levels[i])))
			return true;
	return false;
}

const char *skip_container_name(const char *at, const char *end)
{
	const char *const name_end = find_byte(at, end, ' '), *const bar = skip_blanks(name_end, end);
	if (name_end == at || bar + 1 >= end || memcmp(bar, "| ", 2) != 0)
		return at;
	return bar + 2;
}

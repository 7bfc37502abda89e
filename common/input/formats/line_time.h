/* Finds the time in a line of a log. All lines are padded.
 *
 * The *shape* of a time tells its spelling from others: its first runs of digits, letters and spaces and its marks,
 * up to the first colon. 28 Apr 2026 11:30:29 has the shape "0 a 0 0:", which is kept as the bytes of a word. */
#pragma once

#include "base/mask.h"
#include "input/format.h"
#include "time/reader.h"

/* One thread's caches. Zero it, and call time_finder_start before each use. */
struct time_finder {
	const struct time_form *form;
	struct time_reader *reader;
	char last_match[32]; /* the latest text that had the shape sought, as far as the shape goes */
	size_t last_match_len;
};

static inline struct time_finder *time_finder_start(struct time_finder *finder, const struct time_form *form)
{
	finder->form = form;
	if (!finder->reader)
		finder->reader = time_reader_new(form);
	return finder;
}

void time_finder_release(struct time_finder *finder);

/* The length of the time, bare or in [], that the text starts with; or 0. It may be one that cannot be accepted. */
ALWAYS_INLINE size_t measure_time(struct time_finder *finder, struct span text)
{
	size_t len;
	(void)time_reader_measure(finder->reader, text, &len);
	return len;
}

/* The length of a date and time in any spelling, readable or not, that the text starts with; or 0. It takes words
 * that have a digit or name a month or day, and then h:m:s. */
size_t measure_any_spelling(struct span text);

bool has_clock(struct span text); /* h:m:s */
uint64_t time_shape(struct span time);

/* Each gives the first such time in the line, or no pointer. One that is part of a name does not count. */
struct span find_time(const struct time_form *form, struct span line); /* slow */
struct span find_time_of_shape(struct time_finder *finder, struct span line, uint64_t shape);
struct span find_unix_time(struct span line, size_t digits); /* with so many digits before its point; 0 is 10 or more */

const char *hint_for_line(const struct time_form *form, struct span line); /* a -F for a time in it, or NULL; slow */

bool is_level_word(struct span word); /* INFO, [error], warn: */

static inline bool is_blank_byte(char byte)
{
	return byte == ' ' || byte == '\t';
}

static inline const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && is_blank_byte(*at))
		at++;
	return at;
}

static inline struct span trim_blanks(const char *at, const char *end)
{
	while (end > at && is_blank_byte(end[-1]))
		end--;
	return span_between(skip_blanks(at, end), end);
}

/* The first word of the text from *at on, which moves past it. It is empty if there is none. */
static inline struct span next_word(const char **at, const char *end)
{
	const char *const start = skip_blanks(*at, end);
	for (*at = start; *at < end && !is_blank_byte(**at);)
		++*at;
	return span_between(start, *at);
}

/* What follows the `name |` that docker compose puts before a line, or else `at`. */
const char *skip_container_name(const char *at, const char *end);

/* libc's matcher takes far longer than a row may, so it is asked as seldom as can be. Plain text that a match must
 * hold is looked for first. Then bytes that the pattern cannot tell apart are made the same, which leaves a log
 * with few different lines, and the answer for each is remembered. */
#include "regex/regex.h"

#include "base/fail.h"
#include "base/keymap.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>

/* What any match of one top-level alternative holds. */
struct clues {
	struct span start, end, within;
	enum { PARTLY_PLAIN, PLAIN, PLAIN_WHOLE } kind; /* if plain, the clues are all there is to it */
};

struct answer {
	bool known, matches;
	uint32_t start, len;
};

struct regex {
	regex_t regex;
	LIST(struct clues) alternatives;
	unsigned char stand_in[256]; /* for each byte, the first that the pattern takes for the same */
	struct arena memory;
	struct keymap answers;
	size_t remembered_bytes;
	struct buf generalized;
};

static const char *class_for(char letter)
{
	const char lower = lower_case(letter);
	return lower == 'd' ? "0-9" : lower == 's' ? "[:space:]" : lower == 'w' ? "[:alnum:]_" : NULL;
}

/* The offset just past the bracket expression that starts at `at`. */
static size_t bracket_end(struct span source, size_t at)
{
	at += at + 1 < source.len && source.ptr[at + 1] == '^' ? 2 : 1;
	for (const size_t first = at; at < source.len && (at == first || source.ptr[at] != ']'); at++) {
		if (source.ptr[at] != '[' || at + 1 == source.len || !strchr(":.=", source.ptr[at + 1]))
			continue;
		const char closing[] = { source.ptr[at + 1], ']' };
		const char *const found = span_find(span_after(source, at + 2), (struct span){ closing, 2 });
		at = found ? (size_t)(found - source.ptr) + 1 : at;
	}
	return MIN(at + 1, source.len);
}

static void translate(struct span source, struct buf *posix)
{
	for (size_t at = 0, in_brackets_until = 0; at < source.len; at++) {
		const bool in_brackets = at < in_brackets_until;
		const char c = source.ptr[at], next = (char)(at + 1 < source.len ? source.ptr[at + 1] : '\0');
		const bool is_upper = next != lower_case(next);
		if (c == '[' && !in_brackets)
			in_brackets_until = bracket_end(source, at);
		if (c != '\\' || (in_brackets && !class_for(next))) {
			buf_add_byte(posix, c);
			continue;
		}
		/* Each libc has other ideas about the escapes that POSIX leaves open. */
		if (class_for(next) ? in_brackets && is_upper : !next || is_letter(next) || is_digit(next))
			fail(EXIT_USAGE, "regex \"%s\": \"%s\" has no meaning here (\\d, \\s and \\w have)",
			     show(source).text, show((struct span){ source.ptr + at, next ? 2 : 1 }).text);
		if (!class_for(next))
			buf_printf(posix, "%s%c", strchr("^.[$()|*+?{\\", next) ? "\\" : "", next);
		else if (in_brackets)
			buf_printf(posix, "%s", class_for(next));
		else
			buf_printf(posix, "[%s%s]", is_upper ? "^" : "", class_for(next));
		at++;
	}
}

/* The offset just past the atom that starts at `at`. */
static size_t atom_end(struct span posix, size_t at)
{
	size_t depth = 0;
	do {
		const char c = posix.ptr[at];
		depth += c == '(';
		depth -= c == ')' && depth > 0;
		const char *const brace = c == '{' ? memchr(posix.ptr + at, '}', posix.len - at) : NULL;
		at = c == '[' ? bracket_end(posix, at) : brace ? (size_t)(brace - posix.ptr) + 1 : at + 1 + (c == '\\');
	} while (depth > 0 && at < posix.len);
	return at;
}

static void add_clue(struct clues *clues, struct span run, bool at_start, bool at_end)
{
	if (at_start)
		clues->start = run;
	else if (at_end)
		clues->end = run;
	else if (run.len > clues->within.len)
		clues->within = run;
}

/* Takes one alternative from *at on. */
static struct clues find_clues(struct span posix, size_t *at, struct arena *arena)
{
	struct clues clues = { EMPTY_SPAN, EMPTY_SPAN, EMPTY_SPAN, PLAIN };
	bool at_start = *at < posix.len && posix.ptr[*at] == '^', at_end = false;
	char *to = arena_alloc(arena, posix.len);
	struct span run = { to, 0 };
	for (*at += at_start; *at < posix.len && posix.ptr[*at] != '|';) {
		const char c = posix.ptr[*at];
		const size_t end = atom_end(posix, *at);
		const bool is_last = end == posix.len || posix.ptr[end] == '|';
		*at = end;
		if (c == '$' && is_last) {
			at_end = true;
		} else if (!strchr("^.[$()*+?{", c) && (is_last || !strchr("*+?{", posix.ptr[end]))) {
			*to++ = posix.ptr[end - 1];
			run.len++;
		} else {
			add_clue(&clues, run, at_start, false);
			clues.kind = PARTLY_PLAIN;
			at_start = false;
			run = (struct span){ to, 0 };
		}
	}
	add_clue(&clues, run, at_start, at_end);
	if (at_start && at_end)
		clues.kind = PLAIN_WHOLE;
	return clues;
}

static void compile(regex_t *regex, struct span posix, struct span source)
{
	struct buf terminated = { 0 };
	buf_add(&terminated, posix.len > 0 ? posix : SPAN("^"));
	const int error = regcomp(regex, buf_string(&terminated), REG_EXTENDED);
	buf_free(&terminated);
	if (error == 0)
		return;
	char problem[128];
	regerror(error, regex, problem, sizeof problem);
	fail(error == REG_ESPACE ? EXIT_DATA : EXIT_USAGE, "regex \"%s\": %s", show(source).text, problem);
}

static bool run_regex(const regex_t *regex, const char *text, size_t wanted, regmatch_t *found)
{
	errno = 0;
	const int result = regexec(regex, text, wanted, found, 0);
	/* glibc reports a lack of memory as no match. */
	if (result != 0 && (result != REG_NOMATCH || errno == ENOMEM))
		fail(EXIT_DATA, "out of memory");
	return result == 0;
}

/* Splits every class of bytes by whether they match one byte or bracket expression of the pattern. */
static void tell_apart(struct regex *pattern, struct span atom, bool is_bracket, struct span source)
{
	regex_t bracket;
	if (is_bracket)
		compile(&bracket, atom, source);
	unsigned char first[256][2] = { { 0 } };
	for (size_t byte = 1; byte < 256; byte++) {
		const char text[] = { (char)byte, '\0' };
		const bool matches = is_bracket ? run_regex(&bracket, text, 0, NULL) : text[0] == span_end(atom)[-1];
		unsigned char *const stand_in = &first[pattern->stand_in[byte]][matches];
		pattern->stand_in[byte] = *stand_in ? *stand_in : (*stand_in = (unsigned char)byte);
	}
	if (is_bracket)
		regfree(&bracket);
}

struct regex *regex_new(struct span source)
{
	struct regex *const pattern = NEW(struct regex, 1);
	pattern->answers.value_size = sizeof(struct answer);
	struct buf translated = { 0 };
	translate(source, &translated);
	const struct span posix = buf_span(&translated);
	compile(&pattern->regex, posix, source);
	for (size_t at = 0; at <= posix.len; at++) {
		const struct clues clues = find_clues(posix, &at, &pattern->memory);
		LIST_ADD(pattern->alternatives, clues);
	}
	/* regexec would stop at a NUL, so it passes for the next control character. */
	memset(pattern->stand_in, 1, sizeof pattern->stand_in);
	for (size_t at = 0, end; at < posix.len; at = end) {
		end = posix.ptr[at] == '[' ? bracket_end(posix, at) : at + 1 + (posix.ptr[at] == '\\');
		tell_apart(pattern, span_between(posix.ptr + at, posix.ptr + end), posix.ptr[at] == '[', source);
	}
	buf_free(&translated);
	return pattern;
}

void regex_free(struct regex *pattern)
{
	if (!pattern)
		return;
	regfree(&pattern->regex);
	free(pattern->alternatives.at);
	arena_free(&pattern->memory);
	keymap_free(&pattern->answers);
	buf_free(&pattern->generalized);
	free(pattern);
}

/* Both are padded. */
ALWAYS_INLINE bool begins_with(const char *text, struct span start)
{
	const size_t head = MIN(start.len, 8);
	return load_first(text, head) == load_first(start.ptr, head) &&
	       (start.len <= 8 || memcmp(text, start.ptr, start.len) == 0);
}

ALWAYS_INLINE bool has_clues(const struct clues *clues, struct span text)
{
	const size_t least = clues->start.len + clues->end.len;
	if (text.len < least || (clues->kind == PLAIN_WHOLE && text.len > least))
		return false;
	const bool starts = begins_with(text.ptr, clues->start),
	           ends = begins_with(span_end(text) - clues->end.len, clues->end);
	return (starts & ends) && (clues->within.len == 0 || span_find(text, clues->within));
}

static NEVER_INLINE struct answer ask_libc(struct regex *pattern, struct span text, bool capturing)
{
	enum { REMEMBERED_BYTES_MAX = 4 << 20, BYTES_FOR_ENTRY = 48 };
	if (pattern->remembered_bytes > REMEMBERED_BYTES_MAX) {
		keymap_free(&pattern->answers);
		pattern->remembered_bytes = 0;
	}
	char *const general = buf_reserve(&pattern->generalized, text.len);
	for (size_t done = 0; done < text.len; done += 8) {
#pragma GCC unroll 8
		for (size_t i = 0; i < 8; i++)
			general[done + i] = (char)pattern->stand_in[(unsigned char)text.ptr[done + i]];
	}
	general[text.len] = '\0';
	struct answer *const answer = keymap_value_of(&pattern->answers, (struct span){ general, text.len });
	if (answer->known)
		return *answer;
	pattern->remembered_bytes += text.len + BYTES_FOR_ENTRY;
	regmatch_t found[2] = { { 0 } };
	const size_t wanted = capturing ? 1 + (pattern->regex.re_nsub > 0) : 0;
	*answer = (struct answer){ .known = true, .matches = run_regex(&pattern->regex, general, wanted, found) };
	const regmatch_t part = found[wanted > 1];
	if (answer->matches && part.rm_so >= 0) {
		answer->start = (uint32_t)part.rm_so;
		answer->len = (uint32_t)(part.rm_eo - part.rm_so);
	}
	return *answer;
}

ALWAYS_INLINE struct answer answer_for(struct regex *pattern, struct span text, bool capturing)
{
	for (size_t i = 0; i < pattern->alternatives.count; i++) {
		const struct clues *const clues = &pattern->alternatives.at[i];
		if (has_clues(clues, text))
			return clues->kind != PARTLY_PLAIN && !capturing ? (struct answer){ .matches = true }
			                                                 : ask_libc(pattern, text, capturing);
	}
	return (struct answer){ .matches = false };
}

bool regex_matches(struct regex *pattern, struct span text)
{
	return answer_for(pattern, text, false).matches;
}

struct span regex_capture(struct regex *pattern, struct span text)
{
	const struct answer answer = answer_for(pattern, text, true);
	return (struct span){ text.ptr + answer.start, answer.len };
}

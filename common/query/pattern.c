/* libc's matcher takes far longer than a row may. So plain text that a match must hold is looked for first, and
 * since logs repeat themselves, each answer is remembered. */
#include "query/pattern.h"

#include "base/fail.h"
#include "base/keymap.h"

#include <regex.h>
#include <stdlib.h>

/* What any match of one top-level alternative holds. */
struct clue {
	struct span text;
	bool at_start, at_end;
	bool is_all; /* the alternative is nothing but this */
};

struct answer {
	bool known, matches;
	uint32_t start, len;
};

struct pattern {
	regex_t regex;
	LIST(struct clue) clues;
	struct arena memory;
	struct keymap answers;
	size_t remembered_bytes;
	struct buf terminated;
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
			fail(EXIT_CALL, "regex \"%s\": \"%s\" has no meaning here (\\d, \\s and \\w have)",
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

/* Takes one alternative from *at on, and returns its longest run of plain text. */
static struct clue find_clue(struct span posix, size_t *at, struct arena *arena)
{
	const bool anchored = *at < posix.len && posix.ptr[*at] == '^';
	char *to = arena_take(arena, posix.len);
	struct clue best = { .text = EMPTY_SPAN }, run = { .text = { to, 0 }, .at_start = anchored, .is_all = true };
	for (*at += anchored; *at < posix.len && posix.ptr[*at] != '|';) {
		const char c = posix.ptr[*at];
		const size_t end = atom_end(posix, *at);
		const bool is_last = end == posix.len || posix.ptr[end] == '|';
		*at = end;
		if (c == '$' && is_last) {
			run.at_end = true;
		} else if (!strchr("^.[$()*+?{", c) && (is_last || !strchr("*+?{", posix.ptr[end]))) {
			*to++ = posix.ptr[end - 1];
			run.text.len++;
		} else {
			run.is_all = false;
			best = run.text.len > best.text.len ? run : best;
			run = (struct clue){ .text = { to, 0 } };
		}
	}
	return run.is_all || run.text.len > best.text.len ? run : best;
}

struct pattern *pattern_new(struct span source)
{
	struct pattern *const pattern = NEW(struct pattern, 1);
	pattern->answers.value_size = sizeof(struct answer);
	struct buf posix = { 0 };
	translate(source, &posix);
	const int error = regcomp(&pattern->regex, posix.len > 0 ? buf_string(&posix) : "^", REG_EXTENDED);
	if (error != 0) {
		char problem[128];
		regerror(error, &pattern->regex, problem, sizeof problem);
		fail(error == REG_ESPACE ? EXIT_DATA : EXIT_CALL, "regex \"%s\": %s", show(source).text, problem);
	}
	for (size_t at = 0; at <= posix.len; at++) {
		const struct clue clue = find_clue(buf_span(&posix), &at, &pattern->memory);
		LIST_ADD(pattern->clues, clue);
	}
	buf_free(&posix);
	return pattern;
}

void pattern_free(struct pattern *pattern)
{
	if (!pattern)
		return;
	regfree(&pattern->regex);
	free(pattern->clues.at);
	arena_free(&pattern->memory);
	keymap_free(&pattern->answers);
	buf_free(&pattern->terminated);
	free(pattern);
}

static bool has_clue(const struct clue *clue, struct span text)
{
	if (text.len < clue->text.len || (clue->at_start && clue->at_end && text.len != clue->text.len))
		return false;
	if (clue->at_start || clue->at_end)
		return span_starts(span_after(text, clue->at_start ? 0 : text.len - clue->text.len), clue->text);
	return clue->text.len == 0 || span_find(text, clue->text);
}

static struct answer ask_libc(struct pattern *pattern, struct span text, bool capturing)
{
	pattern->terminated.len = 0;
	buf_add(&pattern->terminated, text);
	/* regexec would stop at a NUL, so another control character stands in for it. */
	for (char *nul; (nul = memchr(pattern->terminated.ptr, '\0', text.len));)
		for (; nul < pattern->terminated.ptr + text.len; nul++)
			*nul = (char)(*nul ? *nul : 1);
	regmatch_t found[2] = { { 0 } };
	const size_t wanted = capturing ? 1 + (pattern->regex.re_nsub > 0) : 0;
	const int result = regexec(&pattern->regex, buf_string(&pattern->terminated), wanted, found, 0);
	if (result != 0 && result != REG_NOMATCH)
		fail(EXIT_DATA, "out of memory");
	const regmatch_t part = found[wanted > 1];
	if (result != 0 || part.rm_so < 0)
		return (struct answer){ true, result == 0, 0, 0 };
	return (struct answer){ true, true, (uint32_t)part.rm_so, (uint32_t)(part.rm_eo - part.rm_so) };
}

static struct answer answer_for(struct pattern *pattern, struct span text, bool capturing)
{
	enum { REMEMBERED_BYTES_MAX = 8 << 20, BYTES_FOR_ENTRY = 48 };
	bool possible = false;
	for (size_t i = 0; i < pattern->clues.count; i++) {
		if (!has_clue(&pattern->clues.at[i], text))
			continue;
		if (pattern->clues.at[i].is_all && !capturing)
			return (struct answer){ .matches = true };
		possible = true;
	}
	if (!possible)
		return (struct answer){ .matches = false };
	if (pattern->remembered_bytes > REMEMBERED_BYTES_MAX) {
		keymap_free(&pattern->answers);
		pattern->remembered_bytes = 0;
	}
	struct answer *const answer = keymap_value_of(&pattern->answers, text);
	if (!answer->known) {
		*answer = ask_libc(pattern, text, capturing);
		pattern->remembered_bytes += text.len + BYTES_FOR_ENTRY;
	}
	return *answer;
}

bool pattern_matches(struct pattern *pattern, struct span text)
{
	return answer_for(pattern, text, false).matches;
}

struct span pattern_capture(struct pattern *pattern, struct span text)
{
	const struct answer answer = answer_for(pattern, text, true);
	return (struct span){ text.ptr + answer.start, answer.len };
}

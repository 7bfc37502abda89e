/* tokens.c tells what varies by its shape, and names.c what does by the word before it. This file walks the message,
 * and adds the rest: units, the words of dates, names in quotes, and the length of a list. */
#include "expr/template/template.h"

#include "base/mask.h"
#include "expr/template/names.h"
#include "expr/template/tokens.h"

struct rewriter {
	const char *at, *end; /* what is left of the message */
	char *start, *to;
	char *after_star; /* the end of the last * that was written, or NULL */
};

/* What belongs to the number before it. */
static const listed_word units[] = {
	"ns",      "us",     "ms",      "s",    "m",     "h",    "nsec",     "usec",     "usecs",    "msec",
	"msecs",   "millis", "sec",     "secs", "min",   "mins", "nanoseco", "microsec", "millisec", "second",
	"seconds", "minute", "minutes", "hour", "hours", "day",  "days",     "b",        "k",        "kb",
	"mb",      "gb",     "tb",      "kib",  "mib",   "gib",  "tib",      "byte",     "bytes",    "kbps",
	"mbps",    "gbps",   "khz",     "mhz",  "ghz",   "am",   "pm",       "utc",      "gmt",      "bst",
	"cet",     "cest",   "est",     "edt",  "cst",   "cdt",  "mst",      "mdt",      "pst",      "pdt",
};

/* What belongs to a number on either side. */
static const listed_word date_words[] = {
	"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct",
	"nov", "dec", "mon", "tue", "wed", "thu", "fri", "sat", "sun",
};

static bool is_blank(char c)
{
	return (unsigned char)c <= ' ';
}

static struct span unread(const struct rewriter *t)
{
	return span_between(t->at, t->end);
}

static struct span written(const struct rewriter *t)
{
	return span_between(t->start, t->to);
}

ALWAYS_INLINE bool wrote(const struct rewriter *t, struct span ending)
{
	return span_ends(written(t), ending);
}

ALWAYS_INLINE void copy_up_to(struct rewriter *t, const char *end)
{
	t->to = copy_padded(t->to, span_between(t->at, end));
	t->at = end;
}

static bool is_date_word(struct span word)
{
	return word.len == 3 && word.ptr[0] < 'a' && WORD_IS_AMONG(word, date_words);
}

/* Takes back "Jun " or "Mon, ". */
static bool unwrite_date_word(struct rewriter *t)
{
	if (!wrote(t, SPAN(" ")))
		return false;
	const size_t len = wrote(t, SPAN(", ")) ? sizeof "Mon, " - 1 : sizeof "Jun " - 1;
	if ((size_t)(t->to - t->start) < len)
		return false;
	char *const word = t->to - len;
	if (!is_date_word((struct span){ word, 3 }) || (word > t->start && byte_traits[(unsigned char)word[-1]]))
		return false;
	t->to = word;
	return true;
}

/* Whether nothing but the punctuation of a list has been written since the last *. */
static bool continues_list(const struct rewriter *t)
{
	if (!t->after_star)
		return false;
	for (const char *at = t->to; at > t->after_star; at--)
		if (at[-1] != ' ' && at[-1] != ',' && at[-1] != ':' && at[-1] != '|' && at[-1] != '#')
			return false;
	return true;
}

/* Variables in a row share one *, since lists differ in length and dates in layout. */
static void put_star(struct rewriter *t, const char *variable_end)
{
	t->at = variable_end;
	if (!continues_list(t)) {
		*t->to++ = '*';
		t->after_star = t->to;
	}
	t->to = t->after_star;
}

/* A bracket with nothing constant in it restates the variable before it, and is often optional: 2048 (2 KB). */
static void put_closing_bracket(struct rewriter *t)
{
	const char opening = *t->at == ')' ? '(' : '[';
	char *at = t->to == t->after_star ? t->to - 1 : t->to;
	if (at > t->start && *--at == opening) {
		at -= at > t->start && at[-1] == ' ';
		if (at > t->start && at[-1] == '*') {
			t->to = t->after_star = at;
			t->at++;
			return;
		}
	}
	*t->to++ = *t->at++;
}

/* The end of the unit that follows a number at `at`, or else `at`. */
static const char *skip_unit(const char *at, const char *end)
{
	const char *const start = at + (at < end && *at == ' ');
	if (span_starts(span_between(start, end), SPAN("\u00b5s")))
		return start + SPAN("\u00b5s").len;
	const char *stop = start;
	while (stop < end && is_letter(*stop))
		stop++;
	const struct span word = span_between(start, stop);
	if (word.len == 0 || !(WORD_IS_AMONG(word, units) || is_date_word(word)))
		return at;
	if (span_starts(span_between(stop, end), SPAN("/s")))
		return span_end(token_at(stop, end).text);
	const bool is_other_word = stop < end && (*stop == '=' || byte_traits[(unsigned char)*stop] & ~HAS_DOT);
	return is_other_word ? at : stop;
}

/* Where a URL or a path ends that may hold any punctuation. */
static const char *url_end(const char *at, const char *end)
{
	while (at < end && !is_blank(*at) && !strchr("\"'<>)]", *at))
		at++;
	while (at[-1] == ',' || at[-1] == '.' || at[-1] == ':' || at[-1] == ';')
		at--;
	return at;
}

/* A path goes on through letters outside ASCII, and through a query. */
static const char *path_end(struct span path, const char *end)
{
	const char *const at = span_end(path);
	return at < end && ((unsigned char)*at >= 0x80 || memchr(path.ptr, '?', path.len)) ? url_end(at, end) : at;
}

/* Without the punctuation that ends a clause. */
static struct token trimmed(struct token token)
{
	const char *end = span_end(token.text);
	while (end > token.text.ptr && (end[-1] == '.' || end[-1] == '!'))
		end--;
	return end == span_end(token.text) ? token : token_at(token.text.ptr, end);
}

static void put_variable(struct rewriter *t, struct span variable, unsigned traits)
{
	copy_up_to(t, variable.ptr);
	const char *end = span_end(variable);
	if (traits & HAS_SLASH)
		end = path_end(variable, t->end);
	if (wrote(t, SPAN(" ::")) || wrote(t, SPAN("[::")))
		t->to -= 2;
	if (is_digit(end[-1])) {
		end = skip_unit(end, t->end);
		if (unwrite_date_word(t))
			unwrite_date_word(t);
		if (end > span_end(variable) && wrote(t, SPAN(" <"))) /* as in <1 sec */
			t->to--;
	}
	put_star(t, end);
}

static void put_plain_word(struct rewriter *t, struct span word)
{
	copy_up_to(t, span_end(word));
	const char *const name_start = name_after(word, written(t), unread(t));
	if (!name_start)
		return;
	const struct span name = trimmed(token_at(name_start, t->end)).text;
	if (name.len > 0) {
		copy_up_to(t, name_start);
		put_star(t, span_end(name));
	}
}

/* The ff of a dump such as 48 8b ff, or the letters of an address such as ab:0c:ff or fd00::beef. */
static bool is_hex_group(const struct rewriter *t, struct token token)
{
	enum { GROUP_MAX = 4 };
	if (token.traits != HAS_HEX_LETTER || token.text.len > GROUP_MAX)
		return false;
	if (continues_list(t) && (token.text.len == 2 || wrote(t, SPAN(":"))))
		return true;
	const char *const colon = span_end(token.text);
	if (colon == t->end || *colon != ':')
		return false;
	const struct token next = token_at(colon + 1, t->end);
	return !(next.traits & HAS_WORD_BYTE) &&
	       (wrote(t, SPAN("::")) || span_starts(span_between(span_end(next.text), t->end), SPAN(":")));
}

/* After the scheme of a URL, or the letter of a drive. */
static bool starts_url(struct span rest)
{
	return span_starts(rest, SPAN("://")) || span_starts(rest, SPAN(":\\"));
}

/* The word of enabled.....1, or else the whole token. */
static struct token before_leader(struct token token)
{
	if (!(token.traits & HAS_DOT) || token.traits & HAS_SLASH || !is_letter(token.text.ptr[0]))
		return token;
	const char *const leader = span_find(token.text, SPAN(".."));
	return leader ? token_at(token.text.ptr, leader) : token;
}

static void put_token(struct rewriter *t)
{
	const struct token whole = token_at(t->at, t->end);
	const char *const after = span_end(whole.text);
	if (UNLIKELY(*after == ':') && starts_url(span_between(after, t->end))) {
		put_star(t, url_end(after, t->end));
		return;
	}
	if (token_is_plain_word(whole)) {
		put_plain_word(t, whole.text);
		return;
	}
	const struct token token = trimmed(before_leader(whole));
	const struct span variable = is_hex_group(t, token) ? token.text : token_variable_part(token);
	if (variable.len > 0)
		put_variable(t, variable, token.traits);
	else
		copy_up_to(t, token.text.len > 0 ? span_end(token.text) : after);
}

/* One word in quotes within a sentence or after SQL's = is a name, as in: relation "orders" does not exist. After a key
 * it may be what tells the kind, as in: event="login". */
static void put_quote(struct rewriter *t)
{
	const bool follows_word = t->to - t->start >= 2 && t->to[-1] == ' ' && is_letter(t->to[-2]);
	const bool in_sentence = follows_word || (*t->at == '\'' && (wrote(t, SPAN(" = ")) || wrote(t, SPAN("'@"))));
	const char quote = *t->to++ = *t->at++;
	if (!in_sentence)
		return;
	const char *end = t->at;
	while (end < t->end && *end != quote && !is_blank(*end))
		end++;
	if (end > t->at && end < t->end && *end == quote)
		put_star(t, end);
}

/* Blanks in a row are one space, since they often pad numbers. The frames of a stack trace are left out: one fault
 * is reached by many calls. */
ALWAYS_INLINE void put_blanks(struct rewriter *t)
{
	bool starts_line = false;
	while (t->at < t->end && is_blank(*t->at))
		starts_line |= *t->at++ == '\n';
	if (starts_line && t->at[-1] != '\n' &&
	    (span_starts(unread(t), SPAN("at ")) || span_starts(unread(t), SPAN("... "))))
		t->at = find_byte(t->at, t->end, '\n');
	else if (t->to > t->start && t->at < t->end)
		*t->to++ = ' ';
}

ALWAYS_INLINE uint64_t mask32_between(const char *at, char lowest, char highest)
{
	return mask16_between(at, lowest, highest) | mask16_between(at + 16, lowest, highest) << 16;
}

/* Copies at once the words ahead that put_token would only copy, each with the single space after it. That leaves out
 * words of hex letters alone, and those that end in r, as "for" and "user" do. */
ALWAYS_INLINE void copy_simple_words(struct rewriter *t)
{
	const char *const at = t->at;
	const uint64_t spaces = mask32_between(at, ' ', ' '), blanks = mask32_between(at, 0, ' ');
	const uint64_t hex = mask32_between(at, 'a', 'f') | mask32_between(at, 'A', 'F');
	const uint64_t letters = mask32_between(at, 'a', 'z') | mask32_between(at, 'A', 'Z');
	/* Adding a word's first bit carries it to the first byte that is no hex letter. */
	const uint64_t after_hex = hex + ((spaces << 1 | 1) & hex);
	const uint64_t odd_spaces = spaces & (after_hex | mask32_between(at, 'r', 'r') << 1 | blanks >> 1);
	const uint64_t last_byte = UINT64_C(1) << (MIN(t->end - at, 32) - 1);
	const uint64_t stops = ~(letters | spaces) | odd_spaces | last_byte;
	const uint64_t passed = spaces & (stops - 1) & ~stops;
	copy_up_to(t, at + 63 - __builtin_clzll(passed << 1 | 1));
}

char *template_write(char *to, struct span message)
{
	struct rewriter t = { .at = message.ptr, .end = span_end(message) };
	t.start = t.to = to;
	while (t.at < t.end) {
		if (is_letter(*t.at))
			copy_simple_words(&t);
		const char c = *t.at;
		if (byte_traits[(unsigned char)c])
			put_token(&t);
		else if (is_blank(c))
			put_blanks(&t);
		else if (c == '"' || c == '\'' || c == '`')
			put_quote(&t);
		else if (c == ')' || c == ']')
			put_closing_bracket(&t);
		else
			*t.to++ = *t.at++;
	}
	return t.to;
}

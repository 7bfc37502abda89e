/* differential SEED PATTERNS: tries random regexes on random texts, and exits 1 at the first wrong answer.
 *
 * There are two judges. libc's regexec tells where the first match lies. Its groups are not always POSIX's
 * (glibc prefers the first alternative to the longest, and keeps groups from earlier rounds), so the other judge is
 * POSIX's rule itself, applied by brute force to the tree that the pattern was printed from. */
#include "base/buf.h"
#include "regex/regex.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

enum { TERMS_MAX = 256, TEXT_MAX = 40, COUNT_MAX = 3, ANY_COUNT = -1, TEXTS_FOR_PATTERN = 12 };

static const char alphabet[] = "abA1 \n";

/* Each as we spell it, as POSIX does, and the bytes of the alphabet that it matches without and with (?i). */
static const struct atom {
	const char *ours, *posix, *bytes[2];
} atoms[] = {
	{ "a", "a", { "a", "aA" } },
	{ "a", "a", { "a", "aA" } },
	{ "a", "a", { "a", "aA" } },
	{ "b", "b", { "b", "b" } },
	{ "b", "b", { "b", "b" } },
	{ "A", "A", { "A", "aA" } },
	{ " ", " ", { " ", " " } },
	{ "\\n", "\n", { "\n", "\n" } },
	{ ".", ".", { alphabet, alphabet } },
	{ "[a-b]", "[a-b]", { "ab", "abA" } },
	{ "[^a]", "[^a]", { "bA1 \n", "b1 \n" } },
	{ "[^\\n\\d]", "[^\n0-9]", { "abA ", "abA " } },
	{ "\\d", "[0-9]", { "1", "1" } },
	{ "\\w", "[[:alnum:]_]", { "abA1", "abA1" } },
	{ "\\S", "[^[:space:]]", { "abA1", "abA1" } },
	{ "[][:blank:]b]", "[][:blank:]b]", { " b", " b" } },
};

static const char *const assertions[] = { "^", "$", "\\b", "\\<", "\\>" };

struct term {
	enum { ATOM, ASSERTION, PAIR, EITHER, REPEAT, GROUP } kind;
	const struct term *left, *right;
	const struct atom *atom;
	char assertion;
	int least, most;
	size_t group; /* 0 for (?:...) */
};

static struct trial {
	struct term terms[TERMS_MAX];
	size_t term_count, group_count;
	struct buf ours, posix;
	bool ignores_case;
	bool libc_can_judge;    /* \b is not POSIX, and glibc loses track of ^ and $ within a regex */
	bool libc_knows_groups; /* all of them capture, none is repeated, and there are no alternatives */
	char text[TEXT_MAX + PADDING];
	int len;
} trial;

static uint64_t random_state;

static int random_below(size_t limit)
{
	random_state = random_state * 6364136223846793005U + 1442695040888963407U;
	return (int)((random_state >> 33) % limit);
}

static void print_both(const char *ours, const char *posix)
{
	buf_add(&trial.ours, span_of(ours));
	buf_add(&trial.posix, span_of(posix));
}

static const struct term *add_term(struct term term)
{
	trial.terms[trial.term_count] = term;
	return &trial.terms[trial.term_count++];
}

static const struct term *add_assertion(const char *spelling)
{
	print_both(spelling, spelling);
	return add_term((struct term){ ASSERTION, .assertion = spelling[strlen(spelling) - 1] });
}

static const struct term *random_choice(int depth);

static const struct term *random_atom(int depth)
{
	if (depth == 0 || trial.term_count > TERMS_MAX / 8 || random_below(3) > 0) {
		const struct atom *const atom = &atoms[random_below(COUNT_OF(atoms))];
		print_both(atom->ours, atom->posix);
		return add_term((struct term){ ATOM, .atom = atom });
	}
	const size_t group = random_below(4) > 0 ? ++trial.group_count : 0;
	trial.libc_knows_groups &= group > 0;
	print_both(group > 0 ? "(" : "(?:", "(");
	const struct term *const inner = random_choice(depth - 1);
	print_both(")", ")");
	return add_term((struct term){ GROUP, inner, .group = group });
}

static const struct term *random_piece(int depth)
{
	static const struct {
		const char *spelling;
		int least, most;
	} counts[] = { { "*", 0, ANY_COUNT },    { "+", 1, ANY_COUNT }, { "?", 0, 1 },
		       { "*", 0, ANY_COUNT },    { "+", 1, ANY_COUNT }, { "{2}", 2, 2 },
		       { "{2,}", 2, ANY_COUNT }, { "{0,2}", 0, 2 },     { "{1,3}", 1, 3 },
		       { "{0}", 0, 0 } };
	if (random_below(16) == 0) {
		trial.libc_can_judge = false;
		return add_assertion(assertions[random_below(COUNT_OF(assertions))]);
	}
	const struct term *const atom = random_atom(depth);
	if (random_below(5) >= 2)
		return atom;
	const int i = random_below(COUNT_OF(counts));
	trial.libc_knows_groups &= atom->kind == ATOM;
#ifndef __GLIBC__
	/* musl finds matches that do not exist for some counted repeats. */
	trial.libc_can_judge &= counts[i].spelling[0] != '{';
#endif
	print_both(counts[i].spelling, counts[i].spelling);
	return add_term((struct term){ REPEAT, atom, .least = counts[i].least, .most = counts[i].most });
}

static const struct term *random_sequence(int depth, int pieces)
{
	const struct term *const first = random_piece(depth);
	return pieces == 1 ? first
	                   : add_term((struct term){ PAIR, first, .right = random_sequence(depth, pieces - 1) });
}

static const struct term *random_choice(int depth)
{
	const struct term *const first = random_sequence(depth, 1 + random_below(3));
	if (trial.term_count > TERMS_MAX / 8 || random_below(3) > 0)
		return first;
	print_both("|", "|");
	trial.libc_knows_groups = false;
	return add_term((struct term){ EITHER, first, .right = random_choice(depth) });
}

static const struct term *random_regex(void)
{
	trial.term_count = trial.group_count = trial.ours.len = trial.posix.len = 0;
	trial.libc_can_judge = trial.libc_knows_groups = true;
	trial.ignores_case = random_below(8) == 0;
	print_both(trial.ignores_case ? "(?i)" : "", "");
	if (random_below(2) == 0)
		return random_choice(3);
	const struct term *const start = random_below(3) == 0 ? add_assertion("^") : NULL;
	const struct term *whole = random_sequence(2, 1 + random_below(5));
	if (start)
		whole = add_term((struct term){ PAIR, start, .right = whole });
	if (random_below(3) == 0)
		whole = add_term((struct term){ PAIR, whole, .right = add_assertion("$") });
	return whole;
}

static bool is_word_at(int at)
{
	return at >= 0 && at < trial.len && strchr("abA1", trial.text[at]);
}

static bool holds(char assertion, int at)
{
	if (assertion == '^' || assertion == '$')
		return at == (assertion == '^' ? 0 : trial.len);
	const bool before = is_word_at(at - 1), after = is_word_at(at);
	return before != after && assertion != (before ? '<' : '>');
}

/* For each term, start, and number of rounds done: a bit for each place where a match can end. */
static uint64_t ends[TERMS_MAX][TEXT_MAX + 1][COUNT_MAX + 1];

static uint64_t ends_of(const struct term *term, int from, int rounds)
{
	return ends[term - trial.terms][from][MIN(rounds, COUNT_MAX)];
}

static bool has_bit(uint64_t bits, int at)
{
	return bits >> at & 1;
}

static uint64_t ends_after(const struct term *first, int from, const struct term *second, int rounds)
{
	uint64_t found = 0;
	for (uint64_t middles = ends_of(first, from, 0); middles; middles &= middles - 1)
		found |= ends_of(second, __builtin_ctzll(middles), rounds);
	return found;
}

static uint64_t work_out_ends(const struct term *term, int from, int rounds)
{
	switch (term->kind) {
	case ATOM:
		return (uint64_t)(from < trial.len && strchr(term->atom->bytes[trial.ignores_case], trial.text[from]))
		       << (from + 1);
	case ASSERTION:
		return (uint64_t)holds(term->assertion, from) << from;
	case PAIR:
		return ends_after(term->left, from, term->right, 0);
	case EITHER:
		return ends_of(term->left, from, 0) | ends_of(term->right, from, 0);
	case GROUP:
		return ends_of(term->left, from, 0);
	default: {
		const bool may_go_on = term->most == ANY_COUNT || rounds < term->most;
		return (uint64_t)(rounds >= term->least) << from |
		       (may_go_on ? ends_after(term->left, from, term, rounds + 1) : 0);
	}
	}
}

/* A term comes after its parts, so all that an entry needs is filled before it. */
static void fill_ends(void)
{
	memset(ends, 0, trial.term_count * sizeof *ends);
	for (size_t i = 0; i < trial.term_count; i++)
		for (int from = trial.len; from >= 0; from--)
			for (int rounds = trial.terms[i].kind == REPEAT ? COUNT_MAX : 0; rounds >= 0; rounds--)
				ends[i][from][rounds] = work_out_ends(&trial.terms[i], from, rounds);
}

/* The latest end of `first` from which `second` reaches `to`. */
static int latest_middle(const struct term *first, int from, const struct term *second, int rounds, int to)
{
	int middle = to;
	while (!has_bit(ends_of(first, from, 0), middle) || !has_bit(ends_of(second, middle, rounds), to))
		middle--;
	return middle;
}

static void assign_groups(const struct term *term, int from, int to, struct span *groups)
{
	if (term->kind == GROUP) {
		if (term->group > 0)
			groups[term->group] = span_between(trial.text + from, trial.text + to);
		assign_groups(term->left, from, to, groups);
	} else if (term->kind == EITHER) {
		assign_groups(has_bit(ends_of(term->left, from, 0), to) ? term->left : term->right, from, to, groups);
	} else if (term->kind == PAIR) {
		const int middle = latest_middle(term->left, from, term->right, 0, to);
		assign_groups(term->left, from, middle, groups);
		assign_groups(term->right, middle, to, groups);
	} else if (term->kind == REPEAT && from < to) {
		int last_start = from;
		for (int rounds = 0; from < to || rounds < term->least; rounds++) {
			last_start = from;
			from = latest_middle(term->left, from, term, rounds + 1, to);
		}
		assign_groups(term->left, last_start, to, groups);
	}
}

static void expect(bool claim, const char *what)
{
	if (claim)
		return;
	printf("regex \"%s\" on \"%s\": wrong %s\n", buf_string(&trial.ours), trial.text, what);
	exit(1);
}

static size_t matches_checked, groups_checked, libc_checked;

/* An empty group is NULL to users, wherever it lies. */
static void expect_group(struct regex *regex, size_t group, struct span wanted, const char *what)
{
	const struct span got = regex_group(regex, group);
	expect(got.len == wanted.len && (got.len == 0 || got.ptr == wanted.ptr), what);
	groups_checked += group > 0 && got.len > 0;
}

static void check_match(struct regex *regex, const struct term *whole, int from, int to)
{
	struct span groups[TERMS_MAX] = { span_between(trial.text + from, trial.text + to) };
	assign_groups(whole, from, to, groups);
	expect(regex_match(regex).ptr == groups[0].ptr, "start");
	for (size_t i = 0; i <= trial.group_count; i++)
		expect_group(regex, i, groups[i], "group");
	matches_checked++;
}

static void check_by_rule(struct regex *regex, const struct term *whole, struct span text)
{
	fill_ends();
	bool found = regex_find_first(regex, text);
	uint8_t matches = 1;
	regex_test(regex, &text, 1, &matches);
	expect(matches == found, "answer");
	int last_end = -1;
	for (int from = 0; from <= trial.len; from++) {
		const uint64_t all_ends = ends_of(whole, from, 0);
		const int to = all_ends ? 63 - __builtin_clzll(all_ends) : -1;
		if (from < last_end || to <= last_end)
			continue;
		expect(found, "lack of a match");
		check_match(regex, whole, from, to);
		last_end = to;
		found = regex_find_next(regex);
	}
	expect(!found, "extra match");
}

static void check_by_libc(struct regex *regex, const regex_t *libc, struct span text)
{
	regmatch_t groups[TERMS_MAX];
	const size_t count = trial.libc_knows_groups ? 1 + trial.group_count : 1;
	const bool found = regexec(libc, text.ptr, count, groups, 0) == 0;
	expect(regex_find_first(regex, text) == found, "answer, says libc");
	expect(!found || regex_match(regex).ptr == text.ptr + groups[0].rm_so, "start, says libc");
	for (size_t i = 0; found && i < count; i++)
		expect_group(regex, i, span_between(text.ptr + groups[i].rm_so, text.ptr + groups[i].rm_eo),
		             "group, says libc");
	libc_checked++;
}

/* Some texts use only the first letters, so that long matches are common. The padding is not blank. */
static struct span random_text(void)
{
	const size_t letters = 1 + (size_t)random_below(strlen(alphabet));
	for (size_t i = 0; i < sizeof trial.text; i++)
		trial.text[i] = alphabet[random_below(letters)];
	trial.len = random_below(random_below(4) == 0 ? TEXT_MAX + 1 : 9);
	trial.text[trial.len] = '\0';
	return span_of(trial.text);
}

static void check_regex(void)
{
	const struct term *const whole = random_regex();
	struct regex *const regex = regex_new(buf_span(&trial.ours));
	expect(regex_group_count(regex) == trial.group_count, "number of groups");
	regex_t libc;
	if (trial.libc_can_judge)
		expect(regcomp(&libc, buf_string(&trial.posix), REG_EXTENDED | (trial.ignores_case ? REG_ICASE : 0)) ==
		               0,
		       "syntax, says libc");
	for (int i = 0; i < TEXTS_FOR_PATTERN; i++) {
		const struct span text = random_text();
		check_by_rule(regex, whole, text);
		if (trial.libc_can_judge)
			check_by_libc(regex, &libc, text);
	}
	if (trial.libc_can_judge)
		regfree(&libc);
	regex_free(regex);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	random_state = strtoull(argv[1], NULL, 10);
	for (unsigned long left = strtoul(argv[2], NULL, 10); left > 0; left--)
		check_regex();
	printf("%zu %zu %zu\n", matches_checked, groups_checked, libc_checked);
	return 0;
}

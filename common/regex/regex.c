/* Chooses how to search. The prefilter or a backward scan tells where matches start, and a forward scan from there
 * tells where they end. */
#include "regex/regex.h"

#include "base/mask.h"
#include "regex/affixes.h"
#include "regex/captures.h"
#include "regex/prefilter.h"

#include <stdlib.h>

/* A start that the prefilter gives in vain may cost a scan to the end of the text. After this many, one backward
 * scan finds the true ones. */
enum { FALSE_STARTS_MAX = 4 };

struct regex {
	struct arena memory;
	struct node *tree;
	struct nfa nfa;
	struct dfa dfa;
	struct affixes affixes;
	struct prefilter filter;
	bool starts_at_edge, ends_at_edge; /* every match does */
	bool tests_backward;

	/* The search in the current text. */
	struct stretch match;
	struct prefilter_window window;
	size_t false_starts;
	bool starts_are_marked;
	struct buf marks;
	struct dead_ends dead_ends;
	struct capture_scratch capture_scratch;
};

/* Whether every match starts with ^, or ends with $. */
static bool is_anchored(const struct node *node, unsigned anchor)
{
	switch (node->kind) {
	case NODE_ASSERTION:
		return node->assertion == anchor;
	case NODE_SEQUENCE:
	case NODE_GROUP:
		return node->part_count > 0 &&
		       is_anchored(node->parts[anchor == AT_START ? 0 : node->part_count - 1], anchor);
	case NODE_CHOICE:
		for (size_t i = 0; i < node->part_count; i++)
			if (!is_anchored(node->parts[i], anchor))
				return false;
		return true;
	default:
		return false;
	}
}

/* As in \.png$, where the last bytes rule out most texts; unlike .*$. */
static bool has_bounded_end(const struct node *tree)
{
	return tree->kind == NODE_SEQUENCE && tree->part_count > 1 &&
	       tree->parts[tree->part_count - 2]->longest != UNBOUNDED;
}

struct regex *regex_new(struct span source)
{
	struct regex *const regex = NEW(struct regex, 1);
	regex->tree = tree_parse(source, &regex->memory);
	captures_prepare(regex->tree);
	regex->nfa = nfa_compile(regex->tree, &regex->memory);
	dfa_init(&regex->dfa, &regex->nfa);
	regex->affixes = affixes_of(regex->tree);
	prefilter_init(&regex->filter, regex->tree);
	regex->starts_at_edge = is_anchored(regex->tree, AT_START);
	regex->ends_at_edge = is_anchored(regex->tree, AT_END);
	regex->tests_backward = regex->ends_at_edge && has_bounded_end(regex->tree);
	/* There is only one start to try, and the DFA tells soonest whether the needle is there. */
	if (regex->starts_at_edge && regex->filter.finds_starts)
		regex->filter.needle_count = 0;
	return regex;
}

void regex_free(struct regex *regex)
{
	if (!regex)
		return;
	arena_free(&regex->memory);
	nfa_free(&regex->nfa);
	dfa_free(&regex->dfa);
	buf_free(&regex->marks);
	free(regex->dead_ends.sets.at);
	capture_scratch_free(&regex->capture_scratch);
	free(regex);
}

size_t regex_group_count(const struct regex *regex)
{
	return regex->tree->group_count;
}

/* No match starts from `from` up to the result, which is NO_MATCH if none starts later either. */
ALWAYS_INLINE size_t earliest_start(const struct regex *regex, struct span text, size_t from,
                                    struct prefilter_window *window)
{
	if (regex->filter.needle_count == 0)
		return from;
	const size_t found = prefilter_find(&regex->filter, text, from, window);
	return found < text.len ? found : NO_MATCH;
}

static bool has_match(struct regex *regex, struct span text)
{
	const struct nfa *const nfa = &regex->nfa;
	if (regex->tests_backward)
		return dfa_finds_backward(&regex->dfa, nfa->anchored[BACKWARD], &(struct stretch){ text, 0, text.len });
	const size_t from = earliest_start(regex, text, 0, &(struct prefilter_window){ 0 });
	const uint32_t fragment = regex->starts_at_edge ? nfa->anchored[FORWARD] : nfa->unanchored[FORWARD];
	return from != NO_MATCH && dfa_finds_forward(&regex->dfa, fragment, &(struct stretch){ text, from, text.len });
}

/* Listing the texts that fit the affixes, and then going through the list, spares a branch that cannot be predicted. */
void regex_test(struct regex *regex, const struct span *texts, size_t count, uint8_t *matches)
{
	enum { LIST_MAX = 256 };
	const struct affixes affixes = regex->affixes;
	for (size_t first = 0; first < count; first += LIST_MAX) {
		size_t fitting[LIST_MAX], fitting_count = 0;
		for (size_t i = first; i < MIN(first + LIST_MAX, count); i++) {
			const bool fits = matches[i] & affixes_fit(&affixes, texts[i]);
			matches[i] = fits;
			fitting[fitting_count] = i;
			fitting_count += fits;
		}
		for (size_t i = 0; i < fitting_count && !affixes.are_all; i++)
			matches[fitting[i]] = has_match(regex, texts[fitting[i]]);
	}
}

/* The first place from `from` on where a match may start, or NO_MATCH. */
static size_t next_start(struct regex *regex, struct span text, size_t from)
{
	if (regex->starts_at_edge)
		return from == 0 ? earliest_start(regex, text, 0, &regex->window) : NO_MATCH;
	if (!regex->starts_are_marked) {
		from = earliest_start(regex, text, from, &regex->window);
		if (from == NO_MATCH || (regex->filter.needle_count > 0 && regex->false_starts < FALSE_STARTS_MAX))
			return from;
		const uint32_t *const fragments = regex->ends_at_edge ? regex->nfa.anchored : regex->nfa.unanchored;
		dfa_mark_starts(&regex->dfa, fragments[BACKWARD], &(struct stretch){ text, from, text.len },
		                &regex->marks);
		regex->starts_are_marked = true;
	}
	const char *const marks = regex->marks.ptr, *const end = marks + text.len + 1;
	const char *const found = find_byte(marks + from, end, 1);
	return found < end ? (size_t)(found - marks) : NO_MATCH;
}

static bool find_from(struct regex *regex, size_t from)
{
	const struct span text = regex->match.text;
	for (; from <= text.len; from++) {
		from = next_start(regex, text, from);
		if (from == NO_MATCH)
			break;
		const size_t end = dfa_longest(&regex->dfa, regex->nfa.anchored[FORWARD],
		                               &(struct stretch){ text, from, text.len }, &regex->dead_ends);
		if (end != NO_MATCH) {
			regex->match.from = from;
			regex->match.to = end;
			return true;
		}
		regex->false_starts++;
	}
	return false;
}

bool regex_find_first(struct regex *regex, struct span text)
{
	regex->match.text = text;
	regex->window.to = 0;
	regex->false_starts = 0;
	regex->starts_are_marked = false;
	dead_ends_reset(&regex->dead_ends, &regex->dfa, &(struct stretch){ text, 0, text.len });
	return find_from(regex, 0);
}

bool regex_find_next(struct regex *regex)
{
	const size_t last_end = regex->match.to;
	if (regex->match.from < last_end) {
		if (!find_from(regex, last_end))
			return false;
		if (regex->match.to > last_end)
			return true;
	}
	return find_from(regex, last_end + 1);
}

struct span regex_match(const struct regex *regex)
{
	return (struct span){ regex->match.text.ptr + regex->match.from, regex->match.to - regex->match.from };
}

struct span regex_group(struct regex *regex, size_t group)
{
	return captures_find(regex->tree, group, &regex->match, &regex->dfa, &regex->capture_scratch);
}

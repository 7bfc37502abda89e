/* The search goes down the tree to the one group that is wanted. Each narrow_ function is given the text that its
 * node matched, and cuts it down to what one of the node's parts did. */
#include "regex/captures.h"

#include <stdlib.h>

static bool has_fixed_width(const struct node *node)
{
	return node->shortest == node->longest;
}

static bool has_group(const struct node *node, size_t group)
{
	return group >= node->first_group && group < node->first_group + node->group_count;
}

/* Whether a match of the node can start with a byte of the set. */
static bool may_start_with(const struct node *node, const struct byte_set *set)
{
	if (node->kind == NODE_BYTE) {
		for (size_t i = 0; i < COUNT_OF(set->bits); i++)
			if (node->bytes.bits[i] & set->bits[i])
				return true;
	}
	for (size_t i = 0; i < node->part_count; i++) {
		if (may_start_with(node->parts[i], set))
			return true;
		if (node->kind == NODE_SEQUENCE && node->parts[i]->shortest > 0)
			break;
	}
	return false;
}

void captures_prepare(struct node *tree)
{
	if (tree->group_count == 0)
		return;
	const struct node *next = NULL;
	size_t width_after = 0;
	for (size_t i = tree->part_count; i-- > 0;) {
		struct node *const part = tree->parts[i];
		captures_prepare(part);
		part->width_after = width_after;
		part->stops_at_next = next && next->shortest > 0 && !may_start_with(next, &part->bytes);
		width_after =
		        width_after != UNBOUNDED && has_fixed_width(part) ? width_after + part->longest : UNBOUNDED;
		next = part;
	}
}

/* Where a step ends that starts the stretch: as late as it can, with the steps after it taking the rest. */
static size_t step_end(const struct node *part, uint32_t rest, const struct stretch *stretch, struct dfa *dfa,
                       struct capture_scratch *scratch)
{
	if (has_fixed_width(part))
		return stretch->from + part->longest;
	if (part->stops_at_next)
		return dfa_longest(dfa, part->forward, stretch, NULL);
	dfa_mark_starts(dfa, rest, stretch, &scratch->marks);
	return dfa_longest_marked(dfa, part->forward, stretch, &scratch->marks, NULL);
}

static const struct node *narrow_sequence(const struct node *sequence, size_t group, struct stretch *stretch,
                                          struct dfa *dfa, struct capture_scratch *scratch)
{
	for (size_t i = 0;; i++) {
		const struct node *const part = sequence->parts[i];
		const size_t end = part->width_after != UNBOUNDED
		                           ? stretch->to - part->width_after
		                           : step_end(part, sequence->rests[i], stretch, dfa, scratch);
		if (has_group(part, group)) {
			stretch->to = end;
			return part;
		}
		stretch->from = end;
	}
}

/* The first alternative that matches all of the stretch. */
static const struct node *narrow_choice(const struct node *choice, struct stretch stretch, struct dfa *dfa)
{
	for (size_t i = 0; i + 1 < choice->part_count; i++)
		if (dfa_longest(dfa, choice->parts[i]->forward, &stretch, NULL) == stretch.to)
			return choice->parts[i];
	return choice->parts[choice->part_count - 1];
}

/* Where the last round starts, in a stretch that the part matches any number of times. */
static size_t last_round_start(const struct node *repeat, struct stretch stretch, struct dfa *dfa,
                               struct capture_scratch *scratch)
{
	dfa_mark_starts(dfa, repeat->loop, &stretch, &scratch->marks);
	dead_ends_reset(&scratch->dead_ends, dfa, &stretch);
	for (;;) {
		const size_t end = dfa_longest_marked(dfa, repeat->parts[0]->forward, &stretch, &scratch->marks,
		                                      &scratch->dead_ends);
		if (end == stretch.to)
			return stretch.from;
		stretch.from = end;
	}
}

/* A round matches empty text only where the least count needs it. */
static const struct node *narrow_repeat(const struct node *repeat, struct stretch *stretch, struct dfa *dfa,
                                        struct capture_scratch *scratch)
{
	const struct node *const part = repeat->parts[0];
	if (has_fixed_width(part)) {
		stretch->from = stretch->to - part->longest;
		return part;
	}
	for (size_t copy = 0; copy + 1 < repeat_copies(repeat); copy++) {
		const size_t end = step_end(part, repeat->rests[copy], stretch, dfa, scratch);
		if (end == stretch->to && copy + 1 >= repeat->least)
			return part;
		stretch->from = end;
	}
	if (repeat->most == UNBOUNDED)
		stretch->from = last_round_start(repeat, *stretch, dfa, scratch);
	return part;
}

struct span captures_find(const struct node *tree, size_t group, const struct stretch *whole, struct dfa *dfa,
                          struct capture_scratch *scratch)
{
	const struct node *node = tree;
	struct stretch match = *whole;
	while (group > 0 && match.from < match.to) {
		if (!has_group(node, group))
			return EMPTY_SPAN;
		if (node->kind == NODE_SEQUENCE)
			node = narrow_sequence(node, group, &match, dfa, scratch);
		else if (node->kind == NODE_CHOICE)
			node = narrow_choice(node, match, dfa);
		else if (node->kind == NODE_REPEAT)
			node = narrow_repeat(node, &match, dfa, scratch);
		else if (node->first_group != group)
			node = node->parts[0];
		else
			break;
	}
	return (struct span){ match.text.ptr + match.from, match.to - match.from };
}

void capture_scratch_free(struct capture_scratch *scratch)
{
	buf_free(&scratch->marks);
	free(scratch->dead_ends.sets.at);
}

/* Each compile_ function is given the state that follows its node, and returns the state that enters it. */
#include "regex/nfa.h"

#include <stdlib.h>

struct compiler {
	struct nfa *nfa;
	struct arena *arena;
	enum direction direction;
};

static uint32_t add_state(struct nfa *nfa, struct nfa_state state)
{
	LIST_ADD(nfa->states, state);
	return (uint32_t)nfa->states.count - 1;
}

static uint32_t add_fork(struct nfa *nfa, uint32_t next, uint32_t other)
{
	return add_state(nfa, (struct nfa_state){ .kind = NFA_FORK, .next = next, .other = other });
}

static uint32_t add_fragment(struct nfa *nfa, uint32_t entry, uint32_t goal)
{
	LIST_ADD(nfa->fragments, (struct fragment){ entry, goal });
	return (uint32_t)nfa->fragments.count - 1;
}

static unsigned mirrored(unsigned assertion)
{
	unsigned mirror = 0;
	for (unsigned left = 0; left < SIDE_COUNT; left++)
		for (unsigned right = 0; right < SIDE_COUNT; right++)
			if (assertion & BETWEEN(left, right))
				mirror |= BETWEEN(right, left);
	return mirror;
}

static uint32_t compile_node(const struct compiler *compiler, struct node *node, uint32_t next);

/* The last copy in an unbounded repeat. */
static uint32_t compile_loop(const struct compiler *compiler, struct node *repeat, uint32_t next)
{
	struct nfa *const nfa = compiler->nfa;
	const uint32_t fork = add_fork(nfa, next, next);
	const uint32_t part = compile_node(compiler, repeat->parts[0], fork);
	nfa->states.at[fork].other = part;
	if (compiler->direction == BACKWARD)
		repeat->loop = add_fragment(nfa, fork, next);
	return repeat->least == 0 ? fork : part;
}

/* A copy that may be left out goes on to `skip` then. */
static uint32_t compile_step(const struct compiler *compiler, struct node *node, size_t step, uint32_t next,
                             uint32_t skip)
{
	if (node->kind == NODE_SEQUENCE)
		return compile_node(compiler, node->parts[step], next);
	if (node->most == UNBOUNDED && step + 1 == repeat_copies(node))
		return compile_loop(compiler, node, next);
	const uint32_t part = compile_node(compiler, node->parts[0], next);
	return step < node->least ? part : add_fork(compiler->nfa, part, skip);
}

/* Leaving out one copy of a repeat leaves out all that are optional, which keeps few states active at once. */
static uint32_t compile_steps(const struct compiler *compiler, struct node *node, size_t count, uint32_t next)
{
	uint32_t skip = next;
	for (size_t i = 0; i < count; i++) {
		const size_t step = compiler->direction == FORWARD ? count - 1 - i : i;
		next = compile_step(compiler, node, step, next, skip);
		if (step < node->least)
			skip = next;
	}
	return next;
}

/* Backward, and such that every way through passes the entry of each step, where a fragment can end. */
static uint32_t compile_steps_with_rests(const struct compiler *compiler, struct node *node, size_t count,
                                         uint32_t next)
{
	node->rests = arena_alloc(compiler->arena, count * sizeof *node->rests);
	for (size_t step = 0; step < count; step++)
		next = node->rests[step] = compile_step(compiler, node, step, next, next);
	for (size_t step = 0; step < count; step++)
		node->rests[step] = add_fragment(compiler->nfa, next, node->rests[step]);
	return next;
}

static uint32_t compile_choice(const struct compiler *compiler, struct node *choice, uint32_t next)
{
	uint32_t entry = compile_node(compiler, choice->parts[0], next);
	for (size_t i = 1; i < choice->part_count; i++)
		entry = add_fork(compiler->nfa, entry, compile_node(compiler, choice->parts[i], next));
	return entry;
}

static uint32_t compile_by_kind(const struct compiler *compiler, struct node *node, uint32_t next)
{
	const bool is_backward = compiler->direction == BACKWARD;
	switch (node->kind) {
	case NODE_BYTE:
		return add_state(compiler->nfa, (struct nfa_state){ NFA_BYTE, next, .bytes = &node->bytes });
	case NODE_ASSERTION: {
		const unsigned assertion = is_backward ? mirrored(node->assertion) : node->assertion;
		return add_state(compiler->nfa, (struct nfa_state){ NFA_ASSERTION, next, .assertion = assertion });
	}
	case NODE_CHOICE:
		return compile_choice(compiler, node, next);
	case NODE_GROUP:
		return compile_node(compiler, node->parts[0], next);
	default: {
		const size_t steps = node->kind == NODE_REPEAT ? repeat_copies(node) : node->part_count;
		if (is_backward && node->group_count > 0)
			return compile_steps_with_rests(compiler, node, steps, next);
		return compile_steps(compiler, node, steps, next);
	}
	}
}

/* A node within a counted repeat is compiled once for each copy. They all match alike, and it keeps the last. */
static uint32_t compile_node(const struct compiler *compiler, struct node *node, uint32_t next)
{
	const uint32_t entry = compile_by_kind(compiler, node, next);
	if (compiler->direction == FORWARD)
		node->forward = add_fragment(compiler->nfa, entry, next);
	return entry;
}

struct nfa nfa_compile(struct node *tree, struct arena *arena)
{
	static const struct byte_set any_byte = { { UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX } };
	struct nfa nfa = { 0 };
	const uint32_t end = add_state(&nfa, (struct nfa_state){ .kind = NFA_END });
	for (enum direction direction = FORWARD; direction <= BACKWARD; direction++) {
		const uint32_t entry = compile_node(&(struct compiler){ &nfa, arena, direction }, tree, end);
		const uint32_t fork = add_fork(&nfa, entry, entry);
		const uint32_t any = add_state(&nfa, (struct nfa_state){ NFA_BYTE, fork, .bytes = &any_byte });
		nfa.states.at[fork].other = any;
		nfa.anchored[direction] = add_fragment(&nfa, entry, end);
		nfa.unanchored[direction] = add_fragment(&nfa, fork, end);
	}
	return nfa;
}

void nfa_free(struct nfa *nfa)
{
	free(nfa->states.at);
	free(nfa->fragments.at);
}

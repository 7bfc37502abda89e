#include "regex/dfa.h"

#include "base/mask.h"

#include <stdlib.h>

/* The room grows with the NFA, so that a long list of words, which needs a state for each of its bytes, fits.
 * Tests build with less. */
#ifndef DFA_BYTES_MAX
#define DFA_BYTES_MAX(nfa_states) ((2 << 20) + 256 * (nfa_states))
#endif

/* Marks each byte that the set treats unlike the byte below it. */
static void mark_borders(struct byte_set *borders, const struct byte_set *set)
{
	uint64_t carry = 0;
	for (size_t i = 0; i < COUNT_OF(set->bits); i++) {
		borders->bits[i] |= set->bits[i] ^ (set->bits[i] << 1 | carry);
		carry = set->bits[i] >> 63;
	}
}

static void find_classes(struct dfa *dfa)
{
	struct byte_set borders = { 0 }, word_bytes = { 0 };
	bool words_matter = false;
	for (size_t i = 0; i < dfa->nfa->states.count; i++) {
		const struct nfa_state *const state = &dfa->nfa->states.at[i];
		if (state->kind == NFA_BYTE)
			mark_borders(&borders, state->bytes);
		dfa->has_assertions |= state->kind == NFA_ASSERTION;
		if (state->kind == NFA_ASSERTION && state->assertion != AT_START && state->assertion != AT_END)
			words_matter = true;
	}
	for (unsigned byte = 0; byte < 256; byte++)
		if (words_matter && is_word_byte((char)byte))
			byte_set_add(&word_bytes, byte);
	mark_borders(&borders, &word_bytes);

	uint8_t class = 0;
	for (unsigned byte = 0; byte < 256; byte++) {
		if (byte > 0 && byte_set_has(&borders, byte))
			class ++;
		dfa->class_of[byte] = class;
		dfa->byte_of_class[class] = (uint8_t)byte;
		dfa->side_of_class[class] = byte_set_has(&word_bytes, byte) ? SIDE_WORD : SIDE_OTHER;
	}
	dfa->edge_class = (size_t) class + 1;
	dfa->side_of_class[dfa->edge_class] = SIDE_EDGE;
}

void dfa_init(struct dfa *dfa, const struct nfa *nfa)
{
	const size_t set_words = nfa->states.count / 64 + 1;
	*dfa = (struct dfa){ .nfa = nfa,
		             .starts = NEW(struct dfa_state *, nfa->fragments.count * SIDE_COUNT),
		             .states.value_size = sizeof(struct dfa_state *),
		             .set_words = set_words,
		             .visited = NEW(uint64_t, set_words),
		             .reached = NEW(uint64_t, set_words),
		             .stack = NEW(uint32_t, nfa->states.count) };
	find_classes(dfa);
}

void dfa_free(struct dfa *dfa)
{
	free(dfa->starts);
	keymap_free(&dfa->states);
	arena_free(&dfa->memory);
	free(dfa->visited);
	free(dfa->reached);
	free(dfa->stack);
	buf_free(&dfa->key);
}

/* True if it dropped the states. */
static bool make_room(struct dfa *dfa)
{
	if (dfa->bytes_used <= DFA_BYTES_MAX(dfa->nfa->states.count))
		return false;
	memset(dfa->starts, 0, dfa->nfa->fragments.count * SIDE_COUNT * sizeof *dfa->starts);
	keymap_free(&dfa->states);
	arena_reset(&dfa->memory);
	dfa->bytes_used = 0;
	return true;
}

/* The state with this head whose members are dfa->reached, which it empties. */
static struct dfa_state *find_or_add(struct dfa *dfa, struct dfa_head head)
{
	enum { BYTES_IN_KEYMAP = 48 };
	size_t member_count = 0;
	dfa->key.len = 0;
	buf_add(&dfa->key, (struct span){ (const char *)&head, sizeof head });
	for (size_t word = 0; word < dfa->set_words; word++) {
		for (uint64_t bits = dfa->reached[word]; bits; bits &= bits - 1) {
			const uint32_t member = (uint32_t)(word * 64 + first_bit(bits));
			buf_add(&dfa->key, (struct span){ (const char *)&member, sizeof member });
			member_count++;
		}
		dfa->reached[word] = 0;
	}

	const size_t id = keymap_add(&dfa->states, buf_span(&dfa->key));
	struct dfa_state **const known = keymap_value(&dfa->states, id);
	if (*known)
		return *known;
	const size_t size = sizeof(struct dfa_state) + (dfa->edge_class + 1) * sizeof(struct dfa_state *);
	struct dfa_state *const state = *known = memset(arena_alloc(&dfa->memory, size), 0, size);
	state->head = head;
	state->member_count = member_count;
	state->members = (const void *)(dfa->states.keys.at[id].ptr + sizeof head);
	dfa->bytes_used += size + dfa->key.len + BYTES_IN_KEYMAP;
	return state;
}

struct dfa_state *dfa_make_start(struct dfa *dfa, uint32_t fragment, enum side behind)
{
	const struct fragment ends = dfa->nfa->fragments.at[fragment];
	make_room(dfa);
	state_set_add(dfa->reached, ends.entry);
	struct dfa_state *const start = find_or_add(dfa, (struct dfa_head){ ends.goal, (uint16_t)behind, false });
	dfa->starts[fragment * SIDE_COUNT + behind] = start;
	return start;
}

static void visit(struct dfa *dfa, uint32_t state, size_t *depth)
{
	if (state_set_add(dfa->visited, state))
		dfa->stack[(*depth)++] = state;
}

/* Follows forks and assertions from the members, and then one byte of the class into dfa->reached. True if the goal
 * is met before the byte. */
static bool step_members(struct dfa *dfa, const struct dfa_state *from, size_t class)
{
	const unsigned place = BETWEEN(from->head.behind, dfa->side_of_class[class]);
	bool accepts = false;
	size_t depth = 0;
	memset(dfa->visited, 0, dfa->set_words * sizeof *dfa->visited);
	for (size_t i = 0; i < from->member_count; i++)
		visit(dfa, from->members[i], &depth);
	while (depth > 0) {
		const uint32_t id = dfa->stack[--depth];
		const struct nfa_state *const state = &dfa->nfa->states.at[id];
		if (id == from->head.goal) {
			accepts = true;
		} else if (state->kind == NFA_FORK) {
			visit(dfa, state->next, &depth);
			visit(dfa, state->other, &depth);
		} else if (state->kind == NFA_ASSERTION) {
			if (state->assertion & place)
				visit(dfa, state->next, &depth);
		} else if (class != dfa->edge_class && byte_set_has(state->bytes, dfa->byte_of_class[class])) {
			state_set_add(dfa->reached, state->next);
		}
	}
	return accepts;
}

struct dfa_state *dfa_make_next(struct dfa *dfa, struct dfa_state *state, size_t class)
{
	const struct dfa_head head = { state->head.goal, dfa->side_of_class[class], step_members(dfa, state, class) };
	const bool state_is_gone = make_room(dfa);
	struct dfa_state *const next = find_or_add(dfa, head);
	if (!state_is_gone)
		state->next[class] = next;
	return next;
}

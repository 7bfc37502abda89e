#include "regex/dfa_scan.h"

/* Tests build with less. */
#ifndef CHECKPOINT_SPACING
#define CHECKPOINT_SPACING(set_bytes) MAX(set_bytes, 256)
#endif

ALWAYS_INLINE size_t class_at(const struct dfa *dfa, struct span text, size_t at)
{
	return dfa->class_of[(unsigned char)text.ptr[at]];
}

ALWAYS_INLINE size_t class_before(const struct dfa *dfa, struct span text, size_t place)
{
	return place > 0 ? class_at(dfa, text, place - 1) : dfa->edge_class;
}

ALWAYS_INLINE size_t class_after(const struct dfa *dfa, struct span text, size_t place)
{
	return place < text.len ? class_at(dfa, text, place) : dfa->edge_class;
}

/* Without assertions any side will do, and the scan need not wait to learn it. */
ALWAYS_INLINE struct dfa_state *forward_start(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch)
{
	if (!dfa->has_assertions)
		return dfa_start(dfa, fragment, SIDE_EDGE);
	return dfa_start(dfa, fragment, dfa->side_of_class[class_before(dfa, stretch->text, stretch->from)]);
}

ALWAYS_INLINE struct dfa_state *backward_start(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch)
{
	return dfa_start(dfa, fragment, dfa->side_of_class[class_after(dfa, stretch->text, stretch->to)]);
}

bool dfa_finds_forward(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch)
{
	const struct span text = stretch->text;
	struct dfa_state *state = forward_start(dfa, fragment, stretch);
	for (size_t at = stretch->from; at < stretch->to; at++) {
		state = dfa_next(dfa, state, class_at(dfa, text, at));
		if (state->head.accepts || state->member_count == 0)
			return state->head.accepts;
	}
	return dfa_next(dfa, state, class_after(dfa, text, stretch->to))->head.accepts;
}

bool dfa_finds_backward(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch)
{
	const struct span text = stretch->text;
	struct dfa_state *state = backward_start(dfa, fragment, stretch);
	for (size_t at = stretch->to; at > stretch->from; at--) {
		state = dfa_next(dfa, state, class_at(dfa, text, at - 1));
		if (state->head.accepts || state->member_count == 0)
			return state->head.accepts;
	}
	return dfa_next(dfa, state, class_before(dfa, text, stretch->from))->head.accepts;
}

void dfa_mark_starts(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, struct buf *marks)
{
	const struct span text = stretch->text;
	char *const is_start = buf_reserve(marks, stretch->to + 1);
	struct dfa_state *state = backward_start(dfa, fragment, stretch);
	for (size_t at = stretch->to; at > stretch->from; at--) {
		state = dfa_next(dfa, state, class_at(dfa, text, at - 1));
		is_start[at] = (char)state->head.accepts;
		if (state->member_count == 0) {
			memset(is_start + stretch->from, 0, at - stretch->from);
			return;
		}
	}
	is_start[stretch->from] = (char)dfa_next(dfa, state, class_before(dfa, text, stretch->from))->head.accepts;
}

void dead_ends_reset(struct dead_ends *dead_ends, const struct dfa *dfa, const struct stretch *stretch)
{
	dead_ends->origin = stretch->from;
	dead_ends->spacing = CHECKPOINT_SPACING(dfa->set_words * sizeof(uint64_t));
	dead_ends->sets.count = 0;
	if (LIKELY(stretch->to - stretch->from <= dead_ends->spacing))
		return;
	const size_t words = (stretch->to - stretch->from) / dead_ends->spacing * dfa->set_words;
	LIST_RESERVE(dead_ends->sets, words);
	memset(dead_ends->sets.at, 0, words * sizeof(uint64_t));
	dead_ends->sets.count = words;
}

/* The first checkpoint after `at`, or else `to`. */
ALWAYS_INLINE size_t next_stop(const struct dead_ends *dead_ends, size_t at, size_t to)
{
	if (LIKELY(!dead_ends || dead_ends->sets.count == 0))
		return to;
	const size_t checkpoint = at + dead_ends->spacing - (at - dead_ends->origin) % dead_ends->spacing;
	return MIN(checkpoint, to);
}

/* Notes the state's members at the checkpoint. False if all of them have been there before. */
static bool pass_checkpoint(struct dead_ends *dead_ends, const struct dfa *dfa, const struct dfa_state *state,
                            size_t at)
{
	uint64_t *const set = dead_ends->sets.at + ((at - dead_ends->origin) / dead_ends->spacing - 1) * dfa->set_words;
	bool any_is_new = false;
	for (size_t i = 0; i < state->member_count; i++)
		any_is_new |= state_set_add(set, state->members[i]);
	return any_is_new;
}

ALWAYS_INLINE size_t longest(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, const char *may_end,
                             struct dead_ends *dead_ends)
{
	const struct span text = stretch->text;
	struct dfa_state *state = forward_start(dfa, fragment, stretch);
	size_t end = NO_MATCH, at = stretch->from;
	for (;;) {
		for (const size_t stop = next_stop(dead_ends, at, stretch->to); at < stop; at++) {
			state = dfa_next(dfa, state, class_at(dfa, text, at));
			const bool ends_here = state->head.accepts & (!may_end || may_end[at]);
			end = ends_here ? at : end;
			if (state->member_count == 0)
				return end;
		}
		if (at == stretch->to)
			break;
		if (!pass_checkpoint(dead_ends, dfa, state, at))
			return end;
	}
	state = dfa_next(dfa, state, class_after(dfa, text, at));
	return state->head.accepts && (!may_end || may_end[at]) ? at : end;
}

size_t dfa_longest(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, struct dead_ends *optional)
{
	return longest(dfa, fragment, stretch, NULL, optional);
}

size_t dfa_longest_marked(struct dfa *dfa, uint32_t fragment, const struct stretch *stretch, const struct buf *marks,
                          struct dead_ends *optional)
{
	return longest(dfa, fragment, stretch, marks->ptr, optional);
}

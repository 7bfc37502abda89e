/* What each reading of one counter adds, given resets, jitter, glitches and wraps. Readings come in time order, and
 * are not negative. */
#pragma once

#include "value/number.h"

/* Has no reading when zeroed. Its numbers point wherever those of the readings did. */
struct counter_state {
	struct number base;        /* the next rise is measured from it */
	struct number before_zero; /* the base before a fall to zero, until another reading tells what that fall was */
};

struct counter_step {
	struct number rise;
	enum {
		STEP_RISE,
		STEP_JITTER,
		STEP_RESET,
		STEP_WRAP,
		STEP_AFTER_GLITCH, /* the fall to zero that passed for a reset or a wrap was neither */
	} kind;
	bool is_from_top_of_32_bits; /* of a reset or a glitch: a 32-bit counter that wraps would fall so too */
};

/* The usual step, which counter_step would give too: false unless the reading is a plain rise at the base's scale. */
static inline bool counter_just_rises(const struct counter_state *state, struct number reading)
{
	return state->before_zero.kind == NUMBER_NULL && state->base.kind == NUMBER_SMALL &&
	       reading.kind == NUMBER_SMALL && reading.scale == state->base.scale &&
	       reading.digits >= state->base.digits;
}

/* The state must have a base. `wrap_bits` is 32, 64, or 0 for a counter that does not wrap. */
struct counter_step counter_step(struct counter_state *state, struct number reading, int wrap_bits,
                                 struct arena *arena);

/* A fall to zero adds nothing at first, since it may be a glitch. If it was a wrap, the next other reading adds the
 * rest of the range too. A caller that knows that reading, or that there is none (NULL), can have the rest at once,
 * for the window of the zero. Returns it, or 0. */
struct number counter_resolve_wrap(struct counter_state *state, struct number next, int wrap_bits, struct arena *arena);

/* As `BASE`, or `0/BEFORE_ZERO`; nothing for a state with no reading. */
void counter_state_write(struct buf *out, const struct counter_state *state);
struct counter_state counter_state_parse(struct span text, struct arena *arena);

#include "agg/series/counter.h"

#include "value/arithmetic.h"

static const struct number zero = { .kind = NUMBER_SMALL };

static struct number two_to(int power, struct arena *arena)
{
	return number_wide((int128)1 << power, 0, arena);
}

static bool is_in_upper_half(struct number base, int bits, struct arena *arena)
{
	return bits > 0 && number_compare(base, two_to(bits - 1, arena)) >= 0 &&
	       number_compare(base, two_to(bits, arena)) < 0;
}

static struct number rest_of_range(struct number base, int bits, struct arena *arena)
{
	return number_subtract(two_to(bits, arena), base, arena);
}

/* At the old base, or up to 1% above it. */
static bool ends_glitch(struct number old_base, struct number reading, struct arena *arena)
{
	return number_compare(reading, old_base) >= 0 &&
	       number_compare(reading, number_multiply(old_base, number_small(101, 2), arena)) <= 0;
}

static NEVER_INLINE struct counter_step step_after_zero(struct counter_state *state, struct number reading,
                                                        int wrap_bits, struct arena *arena)
{
	const struct number old_base = state->before_zero;
	if (number_sign(reading) == 0)
		return (struct counter_step){ .rise = zero };
	*state = (struct counter_state){ .base = reading };
	if (ends_glitch(old_base, reading, arena))
		return (struct counter_step){ number_subtract(reading, old_base, arena), STEP_AFTER_GLITCH,
			                      is_in_upper_half(old_base, 32, arena) };
	if (is_in_upper_half(old_base, wrap_bits, arena))
		reading = number_add(reading, rest_of_range(old_base, wrap_bits, arena), arena);
	return (struct counter_step){ .rise = reading };
}

static NEVER_INLINE struct counter_step step_down(struct counter_state *state, struct number reading, int wrap_bits,
                                                  struct arena *arena)
{
	enum { LOWEST_BASE_OF_GLITCH = 100 };
	const struct number old_base = state->base;
	if (number_compare(reading, number_multiply(old_base, number_small(9, 1), arena)) > 0)
		return (struct counter_step){ .rise = zero, .kind = STEP_JITTER };
	state->base = reading;
	const bool may_be_glitch =
	        number_sign(reading) == 0 && number_compare(old_base, number_small(LOWEST_BASE_OF_GLITCH, 0)) >= 0;
	if (may_be_glitch)
		state->before_zero = old_base;
	if (!is_in_upper_half(old_base, wrap_bits, arena))
		return (struct counter_step){ reading, STEP_RESET, is_in_upper_half(old_base, 32, arena) };
	if (!may_be_glitch)
		reading = number_add(reading, rest_of_range(old_base, wrap_bits, arena), arena);
	return (struct counter_step){ .rise = reading, .kind = STEP_WRAP };
}

struct counter_step counter_step(struct counter_state *state, struct number reading, int wrap_bits, struct arena *arena)
{
	if (UNLIKELY(state->before_zero.kind != NUMBER_NULL))
		return step_after_zero(state, reading, wrap_bits, arena);
	const struct number rise = number_subtract(reading, state->base, arena);
	if (UNLIKELY(number_is_negative(rise)))
		return step_down(state, reading, wrap_bits, arena);
	state->base = reading;
	return (struct counter_step){ .rise = rise };
}

struct number counter_resolve_wrap(struct counter_state *state, struct number next, int wrap_bits, struct arena *arena)
{
	const struct number old_base = state->before_zero;
	if (!is_in_upper_half(old_base, wrap_bits, arena) || ends_glitch(old_base, next, arena))
		return zero;
	*state = (struct counter_state){ .base = state->base };
	return rest_of_range(old_base, wrap_bits, arena);
}

void counter_state_write(struct buf *out, const struct counter_state *state)
{
	number_write(out, state->base);
	if (state->before_zero.kind == NUMBER_NULL)
		return;
	buf_add_byte(out, '/');
	number_write(out, state->before_zero);
}

struct counter_state counter_state_parse(struct span text, struct arena *arena)
{
	struct counter_state state = { 0 };
	struct span part;
	if (span_split(&text, '/', &part))
		(void)number_parse(part, LIMITS_OF_SUMS, arena, &state.base);
	if (span_split(&text, '/', &part))
		(void)number_parse(part, LIMITS_OF_SUMS, arena, &state.before_zero);
	/* Stores of the first release may hold negative readings. */
	return number_is_negative(state.base) ? (struct counter_state){ 0 } : state;
}

/* The states of one group, slot by slot. */
#include "agg/plan.h"

void plan_merge(const struct plan *plan, char *into, const char *from)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		slot->ops->merge(slot, into + slot->offset, from + slot->offset);
	}
}

void plan_release(const struct plan *plan, char *states)
{
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->ops->release)
			plan->slots.at[i]->ops->release(states + plan->slots.at[i]->offset);
}

size_t plan_heap_bytes(const struct plan *plan, const char *states)
{
	size_t bytes = 0;
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->ops->heap_bytes)
			bytes += plan->slots.at[i]->ops->heap_bytes(states + plan->slots.at[i]->offset);
	return bytes;
}

static void plan_save(const struct plan *plan, const char *states, struct buf *out)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		slot->ops->save(slot, states + slot->offset, out);
	}
}

void plan_save_group(const struct plan *plan, struct span key, instant window, const char *states, struct buf *out)
{
	encode_text(out, key);
	encode_wide(out, window);
	plan_save(plan, states, out);
}

void plan_load(const struct plan *plan, char *zeroed_states, struct decoder *in)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		slot->ops->load(slot, zeroed_states + slot->offset, in);
	}
}

static struct overflow **overflow_in(const struct agg_slot *slot, const char *states)
{
	return (struct overflow **)(void *)(states + slot->offset);
}

void plan_shed(const struct plan *plan, char *states, size_t if_over_bytes)
{
	enum { WORTH_A_PAGE = 1024 };
	if (!plan->states_shed || plan_heap_bytes(plan, states) <= if_over_bytes)
		return;
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		if (slot->ops->shed && slot->ops->heap_bytes(states + slot->offset) >= WORTH_A_PAGE)
			slot->ops->shed(slot, states + slot->offset);
	}
}

uint64_t plan_shed_bytes(const struct plan *plan, const char *states)
{
	uint64_t bytes = 0;
	for (size_t i = 0; plan->states_shed && i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		if (slot->ops->shed && *overflow_in(slot, states))
			bytes += (*overflow_in(slot, states))->bytes;
	}
	return bytes;
}

/* The address of an overflow that the part owns, or 0. */
static void save_overflow(const struct overflow *overflow, struct buf *out)
{
	struct overflow *own = NULL;
	if (UNLIKELY(overflow))
		overflow_share(&own, overflow);
	encode_uint(out, (uintptr_t)own);
}

static void load_overflow(struct overflow **into, struct decoder *in)
{
	struct overflow *const own = (struct overflow *)(uintptr_t)decode_uint(in); // NOLINT(performance-no-int-to-ptr)
	if (LIKELY(!own))
		return;
	overflow_share(into, own);
	overflow_free(own);
}

void plan_save_part(const struct plan *plan, const char *states, struct buf *out)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		if (slot->ops->shed) {
			slot->ops->save_held(states + slot->offset, out);
			save_overflow(*overflow_in(slot, states), out);
		} else {
			slot->ops->save(slot, states + slot->offset, out);
		}
	}
}

void plan_load_part(const struct plan *plan, char *zeroed_states, struct decoder *in)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		slot->ops->load(slot, zeroed_states + slot->offset, in);
		if (slot->ops->shed)
			load_overflow(overflow_in(slot, zeroed_states), in);
	}
}

static void combine(const void *plan, char *into, char *from)
{
	plan_merge(plan, into, from);
	plan_release(plan, from);
}

static void save(const void *plan, const char *states, struct buf *out)
{
	plan_save_part(plan, states, out);
}

static void load(const void *plan, char *states, struct decoder *in)
{
	plan_load_part(plan, states, in);
}

static void release(const void *plan, char *states)
{
	plan_release(plan, states);
}

static size_t heap_bytes(const void *plan, const char *states)
{
	return plan_heap_bytes(plan, states);
}

/* The merge holds a record of each run, so those must be short. */
static uint64_t shed(const void *plan, char *states)
{
	plan_shed(plan, states, 2 * (size_t)PAGE_BYTES);
	return plan_shed_bytes(plan, states);
}

static bool only_appends(const struct plan *plan)
{
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->ops->grows && !plan->slots.at[i]->ops->only_appends)
			return false;
	return plan->states_grow;
}

struct state_ops plan_state_ops(const struct plan *plan)
{
	return (struct state_ops){ plan->state_size,
		                   plan,
		                   combine,
		                   save,
		                   load,
		                   release,
		                   .heap_bytes = plan->states_have_heap ? heap_bytes : NULL,
		                   .shed = plan->states_shed ? shed : NULL,
		                   .only_appends = only_appends(plan) };
}

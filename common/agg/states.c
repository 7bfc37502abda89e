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

void plan_save(const struct plan *plan, const char *states, struct buf *out)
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

static void combine(const void *plan, char *into, char *from)
{
	plan_merge(plan, into, from);
	plan_release(plan, from);
}

static void save(const void *plan, const char *states, struct buf *out)
{
	plan_save(plan, states, out);
}

static void load(const void *plan, char *states, struct decoder *in)
{
	plan_load(plan, states, in);
}

static void release(const void *plan, char *states)
{
	plan_release(plan, states);
}

static size_t heap_bytes(const void *plan, const char *states)
{
	return plan_heap_bytes(plan, states);
}

struct state_ops plan_state_ops(const struct plan *plan)
{
	return (struct state_ops){ plan->state_size,
		                   plan,
		                   combine,
		                   save,
		                   load,
		                   release,
		                   .heap_bytes = plan->states_have_heap ? heap_bytes : NULL };
}

#include "agg/windows/sweep.h"

#include "agg/windows/active_keys.h"
#include "agg/windows/candidates.h"
#include "agg/windows/window_queue.h"

#include <stdlib.h>

/* The rows of one key that are alive. Their states follow it. */
struct live_rows {
	size_t count;
	struct window_ticket window;    /* while there are any */
	struct candidates candidates[]; /* for each slot that cannot remove a row */
};

struct sweep {
	const struct plan *plan;
	struct sweep_slots slots;
	struct events events;
	const struct record *start, *end; /* the next of each */
	struct window_queue *queue;
	struct keymap keys; /* of struct live_rows */
	size_t active_keys, states_offset;
	struct candidate_pool *pools; /* as many as a key has candidates */
};

struct sweep_slots sweep_slots_of(const struct plan *plan)
{
	struct sweep_slots slots = { NEW(const struct agg_slot *, plan->slots.count), 0, 0 };
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->ops->apply_saved)
			slots.at[slots.count++] = plan->slots.at[i];
	slots.removable = slots.count;
	for (size_t i = 0; i < plan->slots.count; i++)
		if (!plan->slots.at[i]->ops->apply_saved)
			slots.at[slots.count++] = plan->slots.at[i];
	return slots;
}

static size_t extreme_count(const struct sweep *sweep)
{
	return sweep->slots.count - sweep->slots.removable;
}

static char *states_of(const struct sweep *sweep, struct live_rows *rows)
{
	return (char *)rows + sweep->states_offset;
}

ALWAYS_INLINE void apply(const struct sweep *sweep, char *states, struct decoder *saved, int sign)
{
	for (size_t i = 0; i < sweep->slots.removable; i++)
		sweep->slots.at[i]->ops->apply_saved(states + sweep->slots.at[i]->offset, saved, sign);
}

static void start_row(struct sweep *sweep, struct live_rows *rows)
{
	struct decoder saved = decoder_of(sweep->start->payload);
	rows->count++;
	apply(sweep, states_of(sweep, rows), &saved, 1);
	if (extreme_count(sweep) > 0) {
		const instant end = decode_wide(&saved);
		for (size_t i = 0; i < extreme_count(sweep); i++)
			candidates_add(&rows->candidates[i], &sweep->pools[i], sweep->start->time, end, &saved);
	}
	sweep->start = spill_next(sweep->events.starts);
}

static void end_row(struct sweep *sweep, struct live_rows *rows)
{
	struct decoder saved = decoder_of(sweep->end->payload);
	rows->count--;
	apply(sweep, states_of(sweep, rows), &saved, -1);
	sweep->end = spill_next(sweep->events.ends);
}

static void open_window(struct sweep *sweep, struct span key, struct live_rows *rows, instant now)
{
	window_queue_open(sweep->queue, key, now, &rows->window);
	for (size_t i = 0; i < sweep->slots.removable; i++) {
		const struct agg_slot *const slot = sweep->slots.at[i];
		slot->ops->merge(slot, rows->window.states + slot->offset, states_of(sweep, rows) + slot->offset);
	}
	for (size_t i = 0; i < extreme_count(sweep); i++) {
		const struct agg_slot *const slot = sweep->pools[i].slot;
		const void *const best = candidates_best(&rows->candidates[i], &sweep->pools[i], now);
		if (best)
			slot->ops->merge(slot, rows->window.states + slot->offset, best);
	}
}

static bool is_at(const struct record *event, instant time, struct span key)
{
	return event && event->time == time && text_compare(event->key, key) == 0;
}

/* Takes all events with the time and key of this one. */
static void step(struct sweep *sweep, const struct record *event)
{
	const instant now = event->time;
	const size_t id = sweep->plan->keys.count > 0 ? keymap_add(&sweep->keys, event->key) : 0;
	const struct span key = sweep->keys.keys.at[id];
	struct live_rows *const rows = keymap_value(&sweep->keys, id);
	if (rows->count > 0) {
		window_queue_close(sweep->queue, key, &rows->window, now);
		sweep->active_keys--;
	}
	while (is_at(sweep->start, now, key))
		start_row(sweep, rows);
	while (is_at(sweep->end, now, key))
		end_row(sweep, rows);
	if (rows->count > 0) {
		open_window(sweep, key, rows, now);
		sweep->active_keys++;
	}
}

static void release_rows(struct sweep *sweep, struct live_rows *rows)
{
	plan_release(sweep->plan, states_of(sweep, rows));
	for (size_t i = 0; i < extreme_count(sweep); i++)
		candidates_release(&rows->candidates[i], &sweep->pools[i]);
}

static bool keep_active(void *sweep, void *value)
{
	struct live_rows *const rows = value;
	if (rows->count == 0)
		release_rows(sweep, rows);
	return rows->count > 0;
}

static void end_all_rows(struct sweep *sweep)
{
	for (size_t id = 0; id < sweep->keys.keys.count; id++) {
		struct live_rows *const rows = keymap_value(&sweep->keys, id);
		if (rows->count > 0)
			window_queue_close(sweep->queue, sweep->keys.keys.at[id], &rows->window, sweep->events.latest);
		release_rows(sweep, rows);
	}
}

static const struct record *next_event(const struct sweep *sweep)
{
	if (!sweep->start || !sweep->end)
		return sweep->start ? sweep->start : sweep->end;
	return record_compare(sweep->start, sweep->end) <= 0 ? sweep->start : sweep->end;
}

static bool take_steps(void *context)
{
	enum { STEPS = 256 };
	struct sweep *const sweep = context;
	for (size_t i = 0; i < STEPS; i++) {
		const struct record *const event = next_event(sweep);
		if (!event || event->time == sweep->events.latest) {
			end_all_rows(sweep);
			return false;
		}
		step(sweep, event);
	}
	if (active_keys_are_few(&sweep->keys, sweep->active_keys))
		keymap_retain(&sweep->keys, keep_active, sweep);
	return true;
}

void sweep_events(const struct plan *plan, struct run *run, struct events events, struct results *results)
{
	struct sweep sweep = { plan,
		               sweep_slots_of(plan),
		               events,
		               spill_next(events.starts),
		               spill_next(events.ends),
		               .queue = window_queue_new(plan, run, results) };
	const size_t extremes = extreme_count(&sweep);
	sweep.states_offset = sizeof(struct live_rows) + extremes * sizeof(struct candidates);
	sweep.keys.value_size = sweep.states_offset + plan->state_size;
	keymap_add(&sweep.keys, EMPTY_SPAN);
	sweep.pools = NEW(struct candidate_pool, extremes);
	for (size_t i = 0; i < extremes; i++)
		sweep.pools[i].slot = sweep.slots.at[sweep.slots.removable + i];

	window_queue_run(sweep.queue, take_steps, &sweep);

	window_queue_free(sweep.queue);
	keymap_free(&sweep.keys);
	for (size_t i = 0; i < extremes; i++)
		candidate_pool_release(&sweep.pools[i]);
	free(sweep.pools);
	free(sweep.slots.at);
}

/* Keys are swept together, in time order. Once those that are alive fill their share of the memory, the events of all
 * others are put off, and swept afterwards one key at a time. */
#include "agg/windows/sweep.h"

#include "agg/windows/active_keys.h"
#include "agg/windows/candidates.h"
#include "agg/windows/events.h"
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
	struct event_stream starts, ends;
	instant latest;
	size_t memory;
	enum { TAKING_ALL_KEYS, TAKING_KNOWN_KEYS, TAKING_EACH_KEY } phase;
	size_t last_id; /* of the key of the last step, or NO_KEY */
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
	struct decoder saved = decoder_of(sweep->starts.next->payload);
	rows->count++;
	apply(sweep, states_of(sweep, rows), &saved, 1);
	if (extreme_count(sweep) > 0) {
		const instant end = decode_wide(&saved);
		for (size_t i = 0; i < extreme_count(sweep); i++)
			candidates_add(&rows->candidates[i], &sweep->pools[i], sweep->starts.next->time, end, &saved);
	}
	event_stream_advance(&sweep->starts);
}

static void end_row(struct sweep *sweep, struct live_rows *rows)
{
	struct decoder saved = decoder_of(sweep->ends.next->payload);
	rows->count--;
	apply(sweep, states_of(sweep, rows), &saved, -1);
	event_stream_advance(&sweep->ends);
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

static void release_rows(struct sweep *sweep, struct live_rows *rows)
{
	plan_release(sweep->plan, states_of(sweep, rows));
	for (size_t i = 0; i < extreme_count(sweep); i++)
		candidates_release(&rows->candidates[i], &sweep->pools[i]);
	memset(rows, 0, sweep->keys.value_size);
}

static void close_window(struct sweep *sweep, size_t id, instant now)
{
	const struct live_rows *const rows = keymap_value(&sweep->keys, id);
	if (rows->count == 0)
		return;
	window_queue_close(sweep->queue, sweep->keys.keys.at[id], &rows->window, now);
	sweep->active_keys--;
}

/* After a key's last event, any rows that are left are open ones. */
static void end_key(struct sweep *sweep, size_t id)
{
	close_window(sweep, id, sweep->latest);
	release_rows(sweep, keymap_value(&sweep->keys, id));
}

static void end_all_keys(struct sweep *sweep)
{
	for (size_t id = 0; id < sweep->keys.keys.count; id++)
		end_key(sweep, id);
	keymap_free(&sweep->keys);
}

static bool is_at(const struct record *event, instant time, struct span key)
{
	return event && event->time == time && text_compare(event->key, key) == 0;
}

/* Takes all events of the key at this time. */
static void step(struct sweep *sweep, size_t id, instant now)
{
	const struct span key = sweep->keys.keys.at[id];
	struct live_rows *const rows = keymap_value(&sweep->keys, id);
	close_window(sweep, id, now);
	while (is_at(sweep->starts.next, now, key))
		start_row(sweep, rows);
	while (is_at(sweep->ends.next, now, key))
		end_row(sweep, rows);
	if (UNLIKELY(now == sweep->latest))
		release_rows(sweep, rows);
	if (rows->count > 0) {
		open_window(sweep, key, rows, now);
		sweep->active_keys++;
	}
}

/* NULL after the last event. */
static struct event_stream *stream_with_next_event(struct sweep *sweep)
{
	const struct record *const start = sweep->starts.next, *const end = sweep->ends.next;
	if (!end)
		return start ? &sweep->starts : NULL;
	if (!start)
		return &sweep->ends;
	int order = sweep->phase == TAKING_EACH_KEY ? text_compare(start->key, end->key) : 0;
	if (order == 0)
		order = record_compare(start, end);
	return order <= 0 ? &sweep->starts : &sweep->ends;
}

/* NO_KEY if its events are to be put off. */
static size_t find_key(struct sweep *sweep, struct span key)
{
	if (sweep->plan->keys.count == 0)
		return 0;
	if (sweep->phase == TAKING_KNOWN_KEYS)
		return keymap_find(&sweep->keys, key);
	const size_t id = keymap_add(&sweep->keys, key);
	if (sweep->phase == TAKING_EACH_KEY && sweep->last_id != NO_KEY && id != sweep->last_id)
		end_key(sweep, sweep->last_id);
	sweep->last_id = id;
	return id;
}

static bool keep_active(void *sweep, void *value)
{
	struct live_rows *const rows = value;
	if (rows->count == 0)
		release_rows(sweep, rows);
	return rows->count > 0;
}

static void trim_keys(struct sweep *sweep)
{
	if (active_keys_are_few(&sweep->keys, sweep->active_keys)) {
		keymap_retain(&sweep->keys, keep_active, sweep);
		/* Taken one at a time, only the last key can be active. */
		sweep->last_id = sweep->active_keys > 0 ? 0 : NO_KEY;
	}
	size_t bytes = keymap_bytes(&sweep->keys);
	for (size_t i = 0; i < extreme_count(sweep); i++)
		bytes += sweep->pools[i].memory.bytes;
	if (sweep->phase == TAKING_ALL_KEYS && sweep->active_keys > 1 && bytes > sweep->memory) {
		sweep->phase = TAKING_KNOWN_KEYS;
		window_queue_allow_any_order(sweep->queue);
	}
}

/* False if there is none. */
static bool start_next_phase(struct sweep *sweep)
{
	end_all_keys(sweep);
	if (sweep->phase != TAKING_KNOWN_KEYS)
		return false;
	sweep->phase = TAKING_EACH_KEY;
	sweep->last_id = NO_KEY;
	event_stream_go_by_key(&sweep->starts);
	event_stream_go_by_key(&sweep->ends);
	return true;
}

static bool take_steps(void *context)
{
	enum { STEPS = 256 };
	struct sweep *const sweep = context;
	for (size_t i = 0; i < STEPS; i++) {
		struct event_stream *const stream = stream_with_next_event(sweep);
		if (!stream)
			return start_next_phase(sweep);
		const size_t id = find_key(sweep, stream->next->key);
		if (id == NO_KEY)
			event_stream_put_off(stream);
		else
			step(sweep, id, stream->next->time);
	}
	trim_keys(sweep);
	return true;
}

void sweep_events(const struct plan *plan, struct run *run, struct events events, struct results *results)
{
	struct sweep sweep = { .plan = plan,
		               .slots = sweep_slots_of(plan),
		               .starts = { .run = run, .by_time = events.starts },
		               .ends = { .run = run, .by_time = events.ends },
		               .latest = events.latest,
		               .memory = run_memory(run) / 4,
		               .queue = window_queue_new(plan, run, results) };
	const size_t extremes = extreme_count(&sweep);
	sweep.states_offset = sizeof(struct live_rows) + extremes * sizeof(struct candidates);
	sweep.keys.value_size = sweep.states_offset + plan->state_size;
	keymap_add(&sweep.keys, EMPTY_SPAN);
	sweep.pools = NEW(struct candidate_pool, extremes);
	for (size_t i = 0; i < extremes; i++)
		sweep.pools[i].slot = sweep.slots.at[sweep.slots.removable + i];

	event_stream_advance(&sweep.starts);
	event_stream_advance(&sweep.ends);
	window_queue_run(sweep.queue, take_steps, &sweep);

	window_queue_free(sweep.queue);
	event_stream_release(&sweep.starts);
	event_stream_release(&sweep.ends);
	for (size_t i = 0; i < extremes; i++)
		candidate_pool_release(&sweep.pools[i]);
	free(sweep.pools);
	free(sweep.slots.at);
}

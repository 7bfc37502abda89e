#include "agg/windows/snapshot.h"

#include "agg/inputs.h"
#include "agg/windows/row_ends.h"
#include "agg/windows/sweep.h"
#include "time/calendar.h"

#include <stdlib.h>

/* For each spill. Ends come in no order even if the rows do, and that must not take more memory. */
enum { SORTING_BYTES_MAX = 16 << 20 };

/* What one worker keeps. */
struct local {
	instant latest;
	int decimals; /* that its times need */
	struct buf payload;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct snapshot {
	struct stage stage;
	const struct plan *plan;
	struct run *run;
	struct sweep_slots slots;
	_Atomic enum end_kind end_kind;
	struct events events;
	struct local *locals;
};

ALWAYS_INLINE void save_slots(const struct agg_slot *const *slots, size_t count, const char *states, struct buf *out)
{
	for (size_t i = 0; i < count; i++)
		slots[i]->ops->save(slots[i], states + slots[i]->offset, out);
}

ALWAYS_INLINE void add_event(struct spill *spill, size_t thread, struct local *local, instant time, struct span key)
{
	spill_add(spill, thread, &(struct record){ time, 0, key, buf_span(&local->payload) });
	local->latest = MAX(local->latest, time);
	const uint32_t nanos = nanos_past_second(time);
	if (nanos != 0)
		local->decimals = MAX(local->decimals, decimals_needed(nanos));
}

static void add_row(const struct snapshot *snapshot, size_t thread, struct span key, struct window life,
                    const char *states)
{
	const struct sweep_slots slots = snapshot->slots;
	struct local *const local = &snapshot->locals[thread];
	local->payload.len = 0;
	save_slots(slots.at, slots.removable, states, &local->payload);
	if (life.end != END_OF_TIME)
		add_event(snapshot->events.ends, thread, local, life.end, key);
	if (slots.count > slots.removable) {
		encode_wide(&local->payload, life.end);
		save_slots(slots.at + slots.removable, slots.count - slots.removable, states, &local->payload);
	}
	add_event(snapshot->events.starts, thread, local, life.start, key);
}

/* Zeroed states for each row, and one more. */
static char **new_states(struct batch *batch, size_t state_size)
{
	const size_t count = batch->count + 1;
	char *const memory = memset(arena_alloc(&batch->scratch, count * state_size), 0, count * state_size);
	char **const states = arena_alloc(&batch->scratch, count * sizeof *states);
	for (size_t row = 0; row < count; row++)
		states[row] = memory + row * state_size;
	return states;
}

static void push(struct stage *stage, struct batch *batch)
{
	struct snapshot *const snapshot = (struct snapshot *)stage;
	const struct plan *const plan = snapshot->plan;
	const struct evaluation at = { .batch = batch };
	const struct span *const keys = keys_join(&plan->keys, at);
	const instant *const ends = row_ends_read(plan, &snapshot->end_kind, at);
	struct agg_input *const inputs = agg_inputs_read(plan, at);
	char *const *const states = new_states(batch, plan->state_size);
	agg_inputs_add(plan, inputs, batch, states, states[batch->count]);
	for (size_t row = 0; row < batch->count; row++)
		if (!batch->dropped[row])
			add_row(snapshot, batch->worker->index, keys ? span_trim(keys[row]) : EMPTY_SPAN,
			        (struct window){ batch->times[row], ends[row] }, states[row]);
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		for (size_t row = 0; slot->ops->release && row < batch->count; row++)
			slot->ops->release(states[row] + slot->offset);
	}
}

static void finish(struct stage *stage)
{
	struct snapshot *const snapshot = (struct snapshot *)stage;
	const size_t threads = run_threads(snapshot->run);
	int decimals = 0;
	for (const struct local *local = snapshot->locals; local < snapshot->locals + threads; local++) {
		decimals = MAX(decimals, local->decimals);
		snapshot->events.latest = MAX(snapshot->events.latest, local->latest);
	}
	struct results *const results = results_new(snapshot->plan, stage, threads);
	results_open(results, decimals, NULL);
	sweep_events(snapshot->plan, snapshot->run, snapshot->events, results);
	results_free(results);
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct snapshot *const snapshot = (struct snapshot *)stage;
	for (size_t thread = 0; thread < run_threads(snapshot->run); thread++)
		buf_free(&snapshot->locals[thread].payload);
	spill_free(snapshot->events.starts);
	spill_free(snapshot->events.ends);
	free(snapshot->locals);
	free(snapshot->slots.at);
}

struct stage *snapshot_stage_new(const struct plan *plan, struct run *run)
{
	static const struct stage_ops ops = { .holds_rows = true, .push = push, .finish = finish, .release = release };
	const size_t threads = run_threads(run), memory = MIN(run_memory(run) / 4, SORTING_BYTES_MAX);
	struct snapshot *const snapshot = STAGE_NEW(struct snapshot, &ops);
	snapshot->plan = plan;
	snapshot->run = run;
	snapshot->slots = sweep_slots_of(plan);
	snapshot->end_kind = row_ends_kind(plan);
	snapshot->events = (struct events){ spill_new(run_spool(run), threads, memory),
		                            spill_new(run_spool(run), threads, memory), NO_TIME };
	snapshot->locals = NEW(struct local, threads);
	for (size_t thread = 0; thread < threads; thread++)
		snapshot->locals[thread].latest = NO_TIME;
	return &snapshot->stage;
}

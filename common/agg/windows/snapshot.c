#include "agg/windows/snapshot.h"

#include "base/heap.h"
#include "time/calendar.h"
#include "value/arithmetic.h"

#include <stdlib.h>

enum { AHEAD = 16 }; /* rows, for prefetching */

enum ends { ENDS_UNKNOWN, ENDS_IN_SECONDS, ENDS_AT_TIMES };

struct snapshot {
	const struct plan *plan;
	size_t threads;

	_Atomic enum ends ends;
};

struct snapshot *snapshot_new(const struct plan *plan, size_t threads)
{
	struct snapshot *const snapshot = NEW(struct snapshot, 1);
	const bool has_times = plan->row_end && expr_typing(plan->row_end)->type == TYPE_TIME;
	*snapshot = (struct snapshot){ plan, threads, has_times ? ENDS_AT_TIMES : ENDS_UNKNOWN };
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot);
}

/* Small numbers are seconds, unless they spell dates as the starts do. */
static enum ends kind_of_ends(const struct snapshot *snapshot, struct span first, struct arena *scratch)
{
	const struct typing *const starts = snapshot->plan->input->columns.at[snapshot->plan->time.columns[0]].typing;
	struct number number;
	struct timestamp stamp;
	const bool is_time = !timestamp_parse(&expr_typing(snapshot->plan->row_end)->form, first, &stamp);
	if (number_parse(first, LIMITS_OF_INPUT, scratch, &number))
		return is_time ? ENDS_AT_TIMES : ENDS_UNKNOWN;
	if (is_time && stamp.unit == UNIT_SPELLED && starts->form.unit == UNIT_SPELLED)
		return ENDS_AT_TIMES;
	return number_compare(number, number_small(1000000000, 0)) < 0 ? ENDS_IN_SECONDS : ENDS_AT_TIMES;
}

static void await_kind_of_ends(struct snapshot *snapshot, const struct span *cells, struct batch *batch)
{
	for (size_t row = 0; snapshot->ends == ENDS_UNKNOWN && row < batch->count; row++) {
		if (is_null(expr_typing(snapshot->plan->row_end)->nulls, cells[row], TYPE_NUMBER))
			continue;
		worker_await_turn(batch->worker);
		if (snapshot->ends == ENDS_UNKNOWN)
			snapshot->ends = kind_of_ends(snapshot, cells[row], &batch->scratch);
	}
}

static void reject_end(const struct snapshot *snapshot, struct batch *batch, size_t row, const char *problem)
{
	batch_reject(batch, row,
	             (struct bad_row){ .column = expr_typing(snapshot->plan->row_end)->name,
	                               .text = batch->cells[snapshot->plan->end_column][row],
	                               .problem = problem });
}

const instant *snapshot_ends(struct snapshot *snapshot, struct evaluation at)
{
	const duration longest = DAY * 366 * 10000;
	struct batch *const batch = at.batch;
	instant *const ends = BATCH_VECTOR(batch, instant);
	if (!snapshot->plan->row_end) {
		for (size_t row = 0; row < batch->count; row++)
			ends[row] =
			        interval_add(snapshot->plan->row_length, 1, batch->times[row], snapshot->plan->zone);
		return ends;
	}
	await_kind_of_ends(snapshot, expr_cells(snapshot->plan->row_end, at), batch);
	const instant *const times = snapshot->ends != ENDS_IN_SECONDS ? expr_times(snapshot->plan->row_end, at) : NULL;
	const struct number *const seconds = times ? NULL : expr_numbers(snapshot->plan->row_end, at);
	for (size_t row = 0; row < batch->count; row++) {
		duration length = 0;
		if (times ? times[row] == NO_TIME : seconds[row].kind == NUMBER_NULL) {
			ends[row] = END_OF_TIME;
			continue;
		}
		if (!times && (!number_to_fixed(seconds[row], 9, &length) || length > longest))
			reject_end(snapshot, batch, row, "is more seconds than there are in 10,000 years");
		ends[row] = times ? times[row] : batch->times[row] + length;
		if (ends[row] < batch->times[row])
			reject_end(snapshot, batch, row, "ends before its row starts");
	}
	return ends;
}

char **snapshot_add_rows(struct groups *groups, struct batch *batch, const struct span *keys, const instant *ends)
{
	char **const states = groups_add_each(groups, batch, keys, batch->times);
	for (size_t row = 0; row < batch->count; row++)
		*window_end_in(states[row]) = ends[row];
	return states;
}

static instant *end_of(const struct group *row)
{
	return window_end_in((char *)row->state);
}

static uint64_t end_word(const void *context, const void *item, size_t depth)
{
	(void)context;
	const struct group *const row = item;
	return wide_order_word(*end_of(row), row->key, depth);
}

struct event {
	instant time;
	struct group *row;
	uint32_t key;
	uint32_t later : 31; /* how far ahead the key's next event is; 0 after its last */
	uint32_t is_end : 1;
};

static void close_open_rows(const struct group_list *rows)
{
	instant last = NO_TIME;
	bool any_open = false;
	for (size_t i = 0; i < rows->items.count; i++) {
		const struct group *const row = group_at(rows, i);
		any_open |= *end_of(row) == END_OF_TIME;
		last = MAX(last, *end_of(row) == END_OF_TIME ? group_window(row) : *end_of(row));
	}
	for (size_t i = 0; any_open && i < rows->items.count; i++)
		*end_of(group_at(rows, i)) = MIN(*end_of(group_at(rows, i)), last);
}

static bool ends_later(const struct group *ending, const struct group *starting)
{
	const instant start = group_window(starting);
	return *end_of(ending) != start ? *end_of(ending) > start : ending->key >= starting->key;
}

/* Every start and end, by time and then by key, with starts before ends. */
static struct event *list_events(const struct group_list *rows, size_t threads)
{
	const size_t count = rows->items.count;
	if (count > INT32_MAX / 2)
		fail(EXIT_DATA, "--snapshot takes at most %d rows", INT32_MAX / 2);
	struct sort_item *const by_end = reallocate(NULL, count, sizeof *by_end);
	for (size_t i = 0; i < count; i++)
		by_end[i] = rows->items.at[i];
	sort_items(by_end, count, end_word, NULL, threads);
	struct event *const events = NEW_RESIDENT(struct event, 2 * count);
	size_t *const next_of_key = NEW(size_t, rows->keys.count);
	for (size_t starts = count, ends = count, at = 2 * count; at-- > 0;) {
		const bool is_end =
		        starts == 0 || (ends > 0 && ends_later(by_end[ends - 1].item, group_at(rows, starts - 1)));
		prefetch(by_end[ends - MIN(ends, AHEAD)].item);
		struct group *const row = is_end ? by_end[--ends].item : group_at(rows, --starts);
		const size_t next = next_of_key[row->key];
		events[at] = (struct event){ is_end ? *end_of(row) : group_window(row), row, row->key,
			                     (next ? next - at : 0) & INT32_MAX, is_end };
		next_of_key[row->key] = at;
	}
	free(next_of_key);
	free(by_end);
	return events;
}

/* The rows of one key that are alive. Terms that cannot take a row out again keep a heap of rows instead. */
struct alive {
	size_t count;
	char *states;
	struct heap *heaps;
};

static bool row_beats(const void *context, const void *a, const void *b)
{
	const struct agg_slot *const slot = context;
	return slot->ops->beats(slot, ((const struct group *)a)->state + slot->offset,
	                        ((const struct group *)b)->state + slot->offset);
}

static void apply(const struct plan *plan, struct alive *alive, const struct event *event)
{
	if (!alive->states) {
		alive->states = allocate(1, plan->state_size);
		alive->heaps = NEW(struct heap, plan->slots.count);
		for (size_t i = 0; i < plan->slots.count; i++)
			alive->heaps[i] = (struct heap){ .before = row_beats, .context = plan->slots.at[i] };
	}
	alive->count += event->is_end ? (size_t)-1 : 1;
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		char *const state = alive->states + slot->offset, *const part = event->row->state + slot->offset;
		struct heap *const heap = &alive->heaps[i];
		if (slot->ops->remove && event->is_end)
			slot->ops->remove(state, part);
		else if (slot->ops->remove)
			slot->ops->merge(slot, state, part);
		else if (alive->count == 0)
			heap->items.count = 0;
		else if (!event->is_end) {
			/* A row that a better one outlasts can never be the result. */
			const struct group *const best = heap_top(heap);
			if (!best || *end_of(best) < *end_of(event->row) || !row_beats(slot, best, event->row))
				heap_push(heap, event->row);
		}
	}
}

static void copy_alive(const struct plan *plan, struct alive *alive, instant now, char *states)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		struct heap *const heap = &alive->heaps[i];
		while (heap_top(heap) && *end_of(heap_top(heap)) <= now)
			heap_pop(heap);
		const struct group *const best = heap_top(heap);
		slot->ops->merge(slot, states + slot->offset, (best ? best->state : alive->states) + slot->offset);
	}
}

static void release_alive(const struct plan *plan, struct alive *alive)
{
	plan_release(plan, alive->states);
	for (size_t i = 0; i < plan->slots.count; i++)
		free(alive->heaps[i].items.at);
	free(alive->heaps);
	free(alive->states);
}

static int decimals_for(const struct event *events, size_t count)
{
	int decimals = 0;
	for (size_t i = 0; i < count && decimals < 9; i++)
		if (i == 0 || events[i].time != events[i - 1].time)
			decimals = MAX(decimals, decimals_needed(nanos_past_second(events[i].time)));
	return decimals;
}

void snapshot_sweep(struct snapshot *snapshot, const struct group_list *rows, struct results *results)
{
	const struct plan *const plan = snapshot->plan;

	const size_t count = 2 * rows->items.count;
	close_open_rows(rows);
	struct event *const events = list_events(rows, snapshot->threads);
	results_open(results, decimals_for(events, count), NULL);
	struct alive *const keys = NEW(struct alive, rows->keys.count);
	struct group_list built = { 0 };
	for (const struct event *event = events; event < events + count; event++) {
		if (event + AHEAD < events + count)
			prefetch_group(event[AHEAD].row, plan->state_size);
		struct alive *const alive = &keys[event->key];
		apply(plan, alive, event);
		if (event->later == 0)
			release_alive(plan, alive);
		if (alive->count == 0 || event[event->later].time == event->time)
			continue;
		char *const states = group_list_add(&built, rows->keys.at[event->key], event->time, plan->state_size);
		*window_end_in(states) = event[event->later].time;
		copy_alive(plan, alive, event->time, states);
		results_emit_built(results, &built, false);
	}
	results_emit_built(results, &built, true);
	for (size_t i = 0; i < rows->items.count; i++)
		plan_release(plan, group_at(rows, i)->state);
	group_list_free(&built);
	free(keys);
	free(events);
}

#include "agg/windows/hop.h"

#include "agg/windows/active_keys.h"

#include <stdlib.h>

/* One key's panes in the window at hand, oldest first.
 *
 * Where states have a fixed size they form a queue of two stacks, so that a window costs a few merges however many
 * panes it has: each pane before `split` has the later ones up to `split` merged into it, and `back` is the merge
 * of the rest. States that grow would take quadratic memory that way, and are merged anew for each window. */
struct lane {
	struct span key;
	LIST(char) panes; /* of struct group; these three count bytes */
	size_t head, split;
	char *back;
	size_t heap_bytes; /* of the panes' states, roughly */
};

struct hop {
	const struct plan *plan;
	const struct run *run;
	struct results *results;
	size_t stride;
	bool stacks;
	size_t lane_bytes, heap_bytes; /* of the lanes themselves, and of their states */
	size_t shed_above;             /* with more heap_bytes, new panes move their values to the spool */
	struct keymap lanes_by_key;    /* of struct lane *, which is NULL once it has run empty */
	LIST(struct sort_item) lanes;
	bool has_new_lanes; /* so they are out of order */
	struct window window;
	instant written_through; /* by an earlier run */
	struct group_list built;

	/* Once it goes key by key. */
	struct group_tables *windows;
	struct spill *panes_by_key;
	uint64_t panes_set_aside;
	struct buf saved;
};

struct hop *hop_new(const struct plan *plan, const struct run *run, struct results *results)
{
	enum { VALUE_BYTES_MOST = 24 << 20 };
	struct hop *const hop = NEW(struct hop, 1);
	*hop = (struct hop){ plan,
		             run,
		             results,
		             sizeof(struct group) + plan->state_size,
		             !plan->states_grow,
		             .shed_above = MIN(run_memory(run) / 8, VALUE_BYTES_MOST),
		             .lanes_by_key.value_size = sizeof(struct lane *),
		             .written_through = NO_TIME };
	return hop;
}

void hop_resume(struct hop *hop, instant watermark)
{
	hop->written_through = watermark;
}

static struct group *pane_at(const struct lane *lane, size_t offset)
{
	return (struct group *)(void *)(lane->panes.at + offset);
}

/* Without its panes, and with its places in the map and the list. */
static size_t lane_size(const struct hop *hop, struct span key)
{
	enum { PLACES_BYTES = 160 };
	return sizeof(struct lane) + hop->plan->state_size + 2 * key.len + PADDING + PLACES_BYTES;
}

/* The lane, its merged state and its key are one allocation. */
static struct lane *new_lane(struct hop *hop, struct span key)
{
	struct lane *const lane = allocate(1, sizeof *lane + hop->plan->state_size + key.len + PADDING);
	lane->back = (char *)(lane + 1);
	lane->key = (struct span){ memcpy(lane->back + hop->plan->state_size, key.ptr, key.len), key.len };
	LIST_ADD(hop->lanes, (struct sort_item){ .item = lane });
	hop->has_new_lanes = true;
	hop->lane_bytes += lane_size(hop, key);
	return lane;
}

static void free_lane(struct hop *hop, struct lane *lane)
{
	hop->lane_bytes -= lane_size(hop, lane->key) + lane->panes.capacity;
	free(lane->panes.at);
	free(lane);
}

static void push_pane(struct hop *hop, struct span key, struct group *pane)
{
	struct lane **const found = keymap_value_of(&hop->lanes_by_key, key);
	struct lane *const lane = *found ? *found : (*found = new_lane(hop, key));
	if (lane->head > lane->panes.count / 2) {
		memmove(lane->panes.at, lane->panes.at + lane->head, lane->panes.count -= lane->head);
		lane->split -= MIN(lane->split, lane->head);
		lane->head = 0;
	}
	if (hop->plan->states_have_heap) {
		plan_shed(hop->plan, pane->state, hop->shed_above - MIN(hop->heap_bytes, hop->shed_above));
		const size_t bytes = plan_heap_bytes(hop->plan, pane->state);
		lane->heap_bytes += bytes;
		hop->heap_bytes += bytes;
	}
	hop->lane_bytes -= lane->panes.capacity;
	LIST_RESERVE(lane->panes, hop->stride + PADDING);
	hop->lane_bytes += lane->panes.capacity;
	memcpy(lane->panes.at + lane->panes.count, pane, hop->stride);
	lane->panes.count += hop->stride;
	if (hop->stacks)
		plan_merge(hop->plan, lane->back, pane->state);
}

static void drop_old_panes(struct hop *hop, struct lane *lane)
{
	for (; lane->head < lane->panes.count && group_window(pane_at(lane, lane->head)) < hop->window.start;
	     lane->head += hop->stride) {
		if (hop->stacks && lane->head == lane->split) {
			lane->split = lane->panes.count;
			for (size_t at = lane->split - hop->stride; at > lane->head + hop->stride; at -= hop->stride)
				plan_merge(hop->plan, pane_at(lane, at - hop->stride)->state, pane_at(lane, at)->state);
			plan_release(hop->plan, lane->back);
			memset(lane->back, 0, hop->plan->state_size);
		}
		if (lane->heap_bytes > 0) {
			const size_t average = lane->heap_bytes / ((lane->panes.count - lane->head) / hop->stride);
			lane->heap_bytes -= average;
			hop->heap_bytes -= average;
		}
		plan_release(hop->plan, pane_at(lane, lane->head)->state);
	}
}

static void write_lane(struct hop *hop, const struct lane *lane)
{
	char *const states = group_list_add(&hop->built, lane->key, hop->window.start, hop->plan->state_size);
	const size_t end = hop->stacks ? MIN(lane->head + 1, lane->split) : lane->panes.count;
	for (size_t at = lane->head; at < end; at += hop->stride)
		plan_merge(hop->plan, states, pane_at(lane, at)->state);
	plan_merge(hop->plan, states, lane->back);
	if (LIKELY(!hop->windows)) {
		results_emit_built(hop->results, &hop->built, false);
		return;
	}
	group_tables_write(hop->windows, 0, lane->key, hop->window.start, states);
	plan_release(hop->plan, states);
	group_list_clear(&hop->built);
}

static void write_window(struct hop *hop)
{
	if (hop->has_new_lanes)
		sort_items(hop->lanes.at, hop->lanes.count, span_order_word, NULL, 1);
	hop->has_new_lanes = false;
	size_t kept = 0;
	for (size_t i = 0; i < hop->lanes.count; i++) {
		struct lane *const lane = hop->lanes.at[i].item;
		drop_old_panes(hop, lane);
		if (lane->head < lane->panes.count) {
			if (hop->window.end > hop->written_through)
				write_lane(hop, lane);
			hop->lanes.at[kept++].item = lane;
			continue;
		}
		*(struct lane **)keymap_value_of(&hop->lanes_by_key, lane->key) = NULL;
		free_lane(hop, lane);
	}
	hop->lanes.count = kept;
	active_keys_prune(&hop->lanes_by_key, kept);
}

static void write_windows_through(struct hop *hop, instant watermark)
{
	while (hop->lanes.count > 0 && hop->window.end <= watermark) {
		write_window(hop);
		hop->window = grid_next(hop->plan->spec->grid, hop->window);
	}
}

static void add_pane(struct hop *hop, struct span key, struct group *pane)
{
	write_windows_through(hop, group_window(pane));
	if (hop->lanes.count == 0)
		hop->window = grid_first(hop->plan->spec->grid, group_window(pane));
	push_pane(hop, key, pane);
}

/* The windows of the panes at hand are written out as they are so far. The merge joins later panes to them. */
static NEVER_INLINE void start_going_by_key(struct hop *hop)
{
	const size_t memory = run_memory(hop->run);
	results_emit_built(hop->results, &hop->built, true);
	hop->windows = group_tables_new(plan_state_ops(hop->plan), 1, run_spool(hop->run), memory / 2);
	write_windows_through(hop, END_OF_TIME);
	hop->panes_by_key = spill_new(run_spool(hop->run), 1, memory / 4);
}

static void set_pane_aside(struct hop *hop, struct span key, struct group *pane)
{
	plan_shed(hop->plan, pane->state, PAGE_BYTES);
	hop->saved.len = 0;
	buf_add(&hop->saved, (struct span){ (const char *)pane, sizeof *pane });
	plan_save_part(hop->plan, pane->state, &hop->saved);
	plan_release(hop->plan, pane->state);
	spill_add(hop->panes_by_key, 0, &(struct record){ 0, hop->panes_set_aside++, key, buf_span(&hop->saved) });
}

static void finish_by_key(struct hop *hop)
{
	struct group *const pane = allocate(1, hop->stride + PADDING);
	for (const struct record *record = spill_next(hop->panes_by_key); record;
	     record = spill_next(hop->panes_by_key)) {
		if (hop->lanes.count > 0 && !span_equal(record->key, ((struct lane *)hop->lanes.at->item)->key))
			write_windows_through(hop, END_OF_TIME);
		memcpy(memset(pane, 0, hop->stride), record->payload.ptr, sizeof *pane);
		struct decoder in = decoder_of(span_after(record->payload, sizeof *pane));
		plan_load_part(hop->plan, pane->state, &in);
		add_pane(hop, record->key, pane);
	}
	free(pane);
	write_windows_through(hop, END_OF_TIME);
	if (group_tables_start_merge(hop->windows))
		results_emit_merged(hop->results, hop->windows, NULL);
}

void hop_add_panes(struct hop *hop, const struct group_list *panes, size_t count)
{
	const size_t bytes_max = hop->plan->spec->is_incremental ? SIZE_MAX : run_memory(hop->run) / 3;
	for (size_t i = 0; i < count; i++) {
		struct group *const pane = group_at(panes, i);
		if (UNLIKELY(hop->windows)) {
			set_pane_aside(hop, panes->keys.at[pane->key], pane);
			continue;
		}
		add_pane(hop, panes->keys.at[pane->key], pane);
		if (UNLIKELY(hop->lane_bytes + hop->heap_bytes > bytes_max))
			start_going_by_key(hop);
	}
}

bool hop_close_through(struct hop *hop, instant watermark)
{
	if (hop->windows) {
		finish_by_key(hop);
		return false;
	}
	write_windows_through(hop, watermark);
	results_emit_built(hop->results, &hop->built, true);
	return hop->lanes.count > 0;
}

void hop_free(struct hop *hop)
{
	if (!hop)
		return;
	hop->window.start = END_OF_TIME;
	for (size_t i = 0; i < hop->lanes.count; i++) {
		drop_old_panes(hop, hop->lanes.at[i].item);
		free_lane(hop, hop->lanes.at[i].item);
	}
	keymap_free(&hop->lanes_by_key);
	group_list_free(&hop->built);
	if (hop->windows)
		group_tables_free(hop->windows);
	spill_free(hop->panes_by_key);
	buf_free(&hop->saved);
	free(hop->lanes.at);
	free(hop);
}

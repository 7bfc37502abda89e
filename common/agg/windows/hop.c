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
};

struct hop {
	const struct plan *plan;
	struct results *results;
	size_t stride;
	bool stacks;
	size_t pane_bytes, pane_bytes_max; /* on the heap, where states can shed */
	struct keymap lanes_by_key;        /* of struct lane *, which is NULL once it has run empty */
	LIST(struct sort_item) lanes;
	bool has_new_lanes; /* so they are out of order */
	struct window window;
	instant written_through; /* by an earlier run */
	struct group_list built;
};

/* Beyond this, new panes move their values to the spool, and each window reads them from there. */
static size_t pane_bytes_max(const struct plan *plan)
{
	enum { MOST = 24 << 20 };
	size_t bytes = 0;
	for (size_t i = 0; i < plan->slots.count; i++)
		bytes += plan->slots.at[i]->ops->shed ? plan->slots.at[i]->memory : 0;
	return MIN(bytes, MOST);
}

struct hop *hop_new(const struct plan *plan, struct results *results)
{
	struct hop *const hop = NEW(struct hop, 1);
	*hop = (struct hop){ plan,
		             results,
		             sizeof(struct group) + plan->state_size,
		             !plan->states_grow,
		             .pane_bytes_max = pane_bytes_max(plan),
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

/* The lane, its merged state and its key are one allocation. */
static struct lane *new_lane(struct hop *hop, struct span key)
{
	struct lane *const lane = allocate(1, sizeof *lane + hop->plan->state_size + key.len + PADDING);
	lane->back = (char *)(lane + 1);
	lane->key = (struct span){ memcpy(lane->back + hop->plan->state_size, key.ptr, key.len), key.len };
	LIST_ADD(hop->lanes, (struct sort_item){ .item = lane });
	hop->has_new_lanes = true;
	return lane;
}

static void free_lane(struct lane *lane)
{
	free(lane->panes.at);
	free(lane);
}

static void push_pane(struct hop *hop, struct span key, struct group *pane)
{
	if (hop->plan->states_shed) {
		plan_shed(hop->plan, pane->state, hop->pane_bytes_max - MIN(hop->pane_bytes, hop->pane_bytes_max));
		hop->pane_bytes += plan_heap_bytes(hop->plan, pane->state);
	}
	struct lane **const found = keymap_value_of(&hop->lanes_by_key, key);
	struct lane *const lane = *found ? *found : (*found = new_lane(hop, key));
	if (lane->head > lane->panes.count / 2) {
		memmove(lane->panes.at, lane->panes.at + lane->head, lane->panes.count -= lane->head);
		lane->split -= MIN(lane->split, lane->head);
		lane->head = 0;
	}
	LIST_RESERVE(lane->panes, hop->stride + PADDING);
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
		if (hop->plan->states_shed)
			hop->pane_bytes -= plan_heap_bytes(hop->plan, pane_at(lane, lane->head)->state);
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
	results_emit_built(hop->results, &hop->built, false);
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
		free_lane(lane);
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

void hop_add_panes(struct hop *hop, const struct group_list *panes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct group *const pane = group_at(panes, i);
		write_windows_through(hop, group_window(pane));
		if (hop->lanes.count == 0)
			hop->window = grid_first(hop->plan->spec->grid, group_window(pane));
		push_pane(hop, panes->keys.at[pane->key], pane);
	}
}

bool hop_close_through(struct hop *hop, instant watermark)
{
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
		free_lane(hop->lanes.at[i].item);
	}
	keymap_free(&hop->lanes_by_key);
	group_list_free(&hop->built);
	free(hop->lanes.at);
	free(hop);
}

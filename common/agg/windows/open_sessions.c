#include "agg/windows/open_sessions.h"

#include "agg/windows/active_keys.h"
#include "agg/windows/session_bounds.h"
#include "base/heap.h"

#include <stdlib.h>

struct session {
	instant queued_last;   /* its place in the heap, which lags behind as rows come */
	struct session *older; /* of the same key: rows in no order may open several */
	struct span key;
	bool is_absorbed; /* by another, so that it only waits to leave the heap */
	char *states;
};

struct open_sessions {
	const struct plan *plan;
	struct results *results;
	struct keymap newest; /* of struct session *, which is NULL once the key has none */
	struct heap by_last;
	struct group_list built;
	instant watermark;
};

static bool ends_sooner(const void *context, const void *first, const void *second)
{
	(void)context;
	const struct session *const a = first, *const b = second;
	return a->queued_last != b->queued_last ? a->queued_last < b->queued_last : text_compare(a->key, b->key) < 0;
}

struct open_sessions *open_sessions_new(const struct plan *plan, struct results *results)
{
	struct open_sessions *const open = NEW(struct open_sessions, 1);
	*open = (struct open_sessions){ plan, results, .newest.value_size = sizeof(struct session *),
		                        .by_last.before = ends_sooner };
	return open;
}

void open_sessions_free(struct open_sessions *open)
{
	if (!open)
		return;
	for (size_t i = 0; i < open->by_last.items.count; i++) {
		struct session *const session = open->by_last.items.at[i];
		if (!session->is_absorbed)
			plan_release(open->plan, session->states);
		free(session);
	}
	free(open->by_last.items.at);
	keymap_free(&open->newest);
	group_list_free(&open->built);
	free(open);
}

static const struct session_bounds *bounds_of(const struct session *session)
{
	return session_bounds_in(session->states);
}

/* Takes over the states. The session, its states and its key are one allocation. */
static struct session *new_session(struct open_sessions *open, struct span key, const char *states)
{
	const size_t state_size = open->plan->state_size;
	struct session *const session = allocate(1, sizeof *session + state_size + key.len + PADDING);
	session->states = memcpy(session + 1, states, state_size);
	session->key = (struct span){ memcpy(session->states + state_size, key.ptr, key.len), key.len };
	session->queued_last = bounds_of(session)->last;
	heap_push(&open->by_last, session);
	return session;
}

/* The times at which a row would be of the pane's session. A pane with only a counter's steps has no bounds, as its
 * rows came earlier. */
static struct window reach_of(const struct group *pane, duration gap)
{
	const struct session_bounds *const bounds = session_bounds_in(pane->state);
	if (bounds->span == 0)
		return (struct window){ group_window(pane), group_window(pane) + gap };
	return (struct window){ session_first(bounds) - gap + 1, bounds->last + gap };
}

static void absorb(const struct plan *plan, struct session *session, char *states)
{
	plan_merge(plan, session->states, states);
	plan_release(plan, states);
}

static void add_pane(struct open_sessions *open, struct span key, struct group *pane)
{
	const struct window reach = reach_of(pane, open->plan->spec->session_gap);
	struct session **link = keymap_value_of(&open->newest, key);
	while (*link && session_first(bounds_of(*link)) >= reach.end)
		link = &(*link)->older;
	struct session *const session = *link;
	if (!session || bounds_of(session)->last < reach.start) {
		*link = new_session(open, key, pane->state);
		(*link)->older = session;
		return;
	}
	absorb(open->plan, session, pane->state);
	while (session->older && bounds_of(session->older)->last >= reach.start) {
		absorb(open->plan, session, session->older->states);
		session->older->is_absorbed = true;
		session->older = session->older->older;
	}
}

static void emit_session(struct open_sessions *open, const struct session *session)
{
	struct session **link = keymap_value_of(&open->newest, session->key);
	while (*link != session)
		link = &(*link)->older;
	*link = NULL;
	const size_t size = open->plan->state_size;
	memcpy(group_list_add(&open->built, session->key, session_first(bounds_of(session)), size), session->states,
	       size);
	results_emit_built(open->results, &open->built, false);
}

static instant next_due(const struct open_sessions *open)
{
	const struct session *const session = heap_top(&open->by_last);
	return session ? session->queued_last + open->plan->spec->session_gap : END_OF_TIME;
}

static void close_through(struct open_sessions *open, instant watermark)
{
	while (heap_top(&open->by_last) && next_due(open) <= watermark) {
		struct session *const session = heap_top(&open->by_last);
		heap_pop(&open->by_last);
		if (!session->is_absorbed && session->queued_last < bounds_of(session)->last) {
			session->queued_last = bounds_of(session)->last;
			heap_push(&open->by_last, session);
			continue;
		}
		if (!session->is_absorbed)
			emit_session(open, session);
		free(session);
	}
	active_keys_prune(&open->newest, open->by_last.items.count);
}

static void add_panes(void *context, const struct group_list *panes)
{
	struct open_sessions *const open = context;
	for (size_t i = 0; i < panes->items.count; i++) {
		struct group *const pane = group_at(panes, i);
		close_through(open, MIN(group_window(pane), open->watermark));
		add_pane(open, panes->keys.at[pane->key], pane);
	}
}

instant open_sessions_advance(struct open_sessions *open, struct group_tables *panes, instant watermark)
{
	open->watermark = watermark;
	group_tables_drain(panes, add_panes, open);
	close_through(open, watermark);
	results_emit_built(open->results, &open->built, true);
	return next_due(open);
}

void open_sessions_save(const struct open_sessions *open, struct buf *out)
{
	for (size_t i = 0; i < open->by_last.items.count; i++) {
		const struct session *const session = open->by_last.items.at[i];
		if (!session->is_absorbed)
			plan_save_group(open->plan, session->key,
			                grid_pane(open->plan->panes, session_first(bounds_of(session))).start,
			                session->states, out);
	}
}

#include "agg/windows/session.h"

#include "agg/windows/session_bounds.h"

#include <stdlib.h>

/* Where a key's session stands after a pane. */
struct tail {
	struct span key;
	instant start, last;
};

/* The tails of one pane, in the order of their keys. There may be more than the memory holds. */
struct tail_queue {
	instant pane;
	LIST(struct page) pages;
	size_t next_page;
	struct buf newest, oldest; /* the bytes that are in no page yet, and those of the page being read */
	struct decoder rest;
	struct tail front;
	bool has_front;
};

struct joining {
	const struct plan *plan;
	struct spool *spool;
	struct group_tables *panes, *sessions;
	pthread_mutex_t reading; /* of the panes, and the queues */
	struct tail_queue before, current;
};

static void push_tail(struct tail_queue *queue, struct spool *spool, struct tail tail)
{
	if (queue->newest.len + tail.key.len + 3 * VARINT_MAX > PAGE_BYTES && queue->newest.len > 0) {
		LIST_ADD(queue->pages, spool_put(spool, buf_span(&queue->newest)));
		queue->newest.len = 0;
	}
	encode_text(&queue->newest, tail.key);
	encode_wide(&queue->newest, tail.start - queue->pane);
	encode_wide(&queue->newest, tail.last - queue->pane);
}

/* Moves on to the next tail, or to the first after the last push. */
static void pop_tail(struct tail_queue *queue, struct spool *spool)
{
	if (queue->rest.at == queue->rest.end && queue->next_page < queue->pages.count) {
		spool_take(spool, queue->pages.at[queue->next_page++], &queue->oldest);
		queue->rest = decoder_of(buf_span(&queue->oldest));
	} else if (queue->rest.at == queue->rest.end) {
		queue->rest = decoder_of(buf_span(&queue->newest));
		queue->newest.len = 0;
	}
	queue->has_front = queue->rest.at < queue->rest.end;
	if (!queue->has_front)
		return;
	queue->front.key = decode_text(&queue->rest);
	queue->front.start = queue->pane + decode_wide(&queue->rest);
	queue->front.last = queue->pane + decode_wide(&queue->rest);
}

static void clear_tails(struct tail_queue *queue, struct spool *spool)
{
	while (queue->next_page < queue->pages.count)
		spool_drop(spool, queue->pages.at[queue->next_page++]);
	queue->pages.count = queue->next_page = queue->newest.len = 0;
	queue->rest = (struct decoder){ 0 };
}

static void release_tails(struct tail_queue *queue, struct spool *spool)
{
	clear_tails(queue, spool);
	free(queue->pages.at);
	buf_free(&queue->newest);
	buf_free(&queue->oldest);
}

static void enter_pane(struct joining *joining, instant pane)
{
	struct tail_queue spare = joining->before;
	clear_tails(&spare, joining->spool);
	spare.pane = pane;
	joining->before = joining->current;
	joining->current = spare;
	pop_tail(&joining->before, joining->spool);
}

/* The start of the session that a pane belongs to. Panes must come in order. */
static instant find_start(struct joining *joining, struct span key, const struct group *pane)
{
	if (group_window(pane) != joining->current.pane)
		enter_pane(joining, group_window(pane));
	struct tail_queue *const before = &joining->before;
	const struct session_bounds *const bounds = session_bounds_in(pane->state);
	instant start = session_first(bounds);
	while (before->has_front) {
		const int order = text_compare(before->front.key, key);
		if (order == 0 && start - before->front.last < joining->plan->spec->session_gap)
			start = before->front.start;
		if (order > 0)
			break;
		pop_tail(before, joining->spool);
	}
	push_tail(&joining->current, joining->spool, (struct tail){ key, start, bounds->last });
	return start;
}

static void add_to_session(const struct joining *joining, size_t thread, struct span key, instant start,
                           struct group *pane)
{
	char *const session = groups_find_one(group_tables_parts(joining->sessions) + thread, key, start);
	if (session_bounds_in(session)->span == 0) {
		memcpy(session, pane->state, joining->plan->state_size);
		return;
	}
	plan_merge(joining->plan, session, pane->state);
	plan_release(joining->plan, pane->state);
}

/* `starts` has that of each pane's session. If it is NULL, they are found here. */
static void add_panes(struct joining *joining, size_t thread, const struct group_list *panes, const instant *starts)
{
	size_t grown = 0;
	for (size_t i = 0; i < panes->items.count; i++) {
		struct group *const pane = group_at(panes, i);
		const struct span key = panes->keys.at[pane->key];
		if (joining->plan->states_have_heap)
			grown += plan_heap_bytes(joining->plan, pane->state);
		add_to_session(joining, thread, key, starts ? starts[i] : find_start(joining, key, pane), pane);
		if ((i + 1) % BATCH_ROWS != 0 && i + 1 < panes->items.count)
			continue;
		/* A session that is written out early only starts again, and the merge joins its parts. */
		const instant window = group_window(pane);
		group_tables_trim(joining->sessions, thread, &window, 1, grown);
		grown = 0;
	}
}

static void join_merged_panes(void *context, size_t index, size_t thread)
{
	(void)index;
	struct joining *const joining = context;
	struct group_stretch stretch = { 0 };
	struct group_list panes = { 0 };
	LIST(instant) starts = { 0 };
	do {
		pthread_mutex_lock(&joining->reading);
		group_tables_decode(joining->panes, &stretch, group_tables_read(joining->panes, &stretch), &panes);
		starts.count = 0;
		for (size_t i = 0; i < panes.items.count; i++)
			LIST_ADD(starts, find_start(joining, panes.keys.at[i], group_at(&panes, i)));
		pthread_mutex_unlock(&joining->reading);
		add_panes(joining, thread, &panes, starts.at);
	} while (starts.count > 0);
	free(starts.at);
	group_list_free(&panes);
	group_stretch_release(&stretch);
}

static void join_panes(void *joining, const struct group_list *panes)
{
	add_panes(joining, 0, panes, NULL);
}

static void emit_groups(void *results, const struct group_list *sessions)
{
	results_emit(results, sessions, sessions->items.count);
}

void sessions_emit(const struct plan *plan, struct run *run, struct group_tables *panes, struct results *results)
{
	const size_t threads = run_threads(run);
	struct joining joining = {
		.plan = plan,
		.spool = run_spool(run),
		.panes = panes,
		.sessions = group_tables_new(plan_state_ops(plan), threads, run_spool(run), run_memory(run) / 2),
		.reading = PTHREAD_MUTEX_INITIALIZER,
		.current.pane = NO_TIME,
	};
	if (group_tables_start_merge(panes))
		parallel_for(threads, threads, join_merged_panes, &joining);
	else
		group_tables_drain(panes, join_panes, &joining);
	release_tails(&joining.before, joining.spool);
	release_tails(&joining.current, joining.spool);
	if (group_tables_start_merge(joining.sessions))
		results_emit_merged(results, joining.sessions, NULL);
	else
		group_tables_drain(joining.sessions, emit_groups, results);
	group_tables_free(joining.sessions);
}

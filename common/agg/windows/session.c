#include "agg/windows/session.h"

#include "agg/windows/session_bounds.h"

#include <stdlib.h>

/* For sorting the sessions. They end in no order even if the rows have one, and that must not take more memory. */
enum { SORTING_BYTES_MAX = 32 << 20 };

/* A session that the next pane may extend. Its key follows its states. */
struct tail {
	size_t key_len;
	char states[];
};

/* The tails of one pane, in the order of their keys. There may be more than the memory holds. */
struct tail_queue {
	instant pane;
	LIST(struct page) pages;
	size_t next_page;
	struct buf newest; /* in no page yet */
	struct buf page;   /* that is being read */
	size_t read;       /* of its bytes */
	size_t heap_bytes; /* that the states own */
};

struct joining {
	const struct plan *plan;
	struct spool *spool;
	struct group_tables *panes, *sessions;
	struct tail_queue before, current;
	size_t heap_bytes_max; /* for each queue */
	size_t thread;         /* whose turn it is */

	pthread_mutex_t reading;
	size_t next_ticket;
	struct turnstile order;
};

static size_t tail_size(const struct joining *joining, size_t key_len)
{
	return sizeof(struct tail) + joining->plan->state_size + (key_len + 7) / 8 * 8;
}

static struct span key_of(const struct joining *joining, const struct tail *tail)
{
	return (struct span){ tail->states + joining->plan->state_size, tail->key_len };
}

/* Takes over the states, and returns where they are until the next call. */
static char *push_tail(struct joining *joining, struct span key, const char *states)
{
	struct tail_queue *const queue = &joining->current;
	const size_t size = tail_size(joining, key.len);
	if (queue->newest.len + size > PAGE_BYTES && queue->newest.len > 0) {
		LIST_ADD(queue->pages, spool_put(joining->spool, buf_span(&queue->newest)));
		queue->newest.len = 0;
	}
	struct tail *const tail = (void *)buf_reserve(&queue->newest, size);
	queue->newest.len += size;
	tail->key_len = key.len;
	copy_padded(tail->states + joining->plan->state_size, key);
	return memcpy(tail->states, states, joining->plan->state_size);
}

static NEVER_INLINE void turn_page(struct tail_queue *queue, struct spool *spool)
{
	queue->read = queue->page.len = 0;
	if (queue->next_page < queue->pages.count) {
		spool_take(spool, queue->pages.at[queue->next_page++], &queue->page);
		return;
	}
	const struct buf empty = queue->page;
	queue->page = queue->newest;
	queue->newest = empty;
}

/* The first of the pane before, or NULL. */
static struct tail *peek_tail(struct joining *joining)
{
	struct tail_queue *const queue = &joining->before;
	if (queue->read == queue->page.len)
		turn_page(queue, joining->spool);
	return queue->read < queue->page.len ? (void *)(queue->page.ptr + queue->read) : NULL;
}

static void pop_tail(struct joining *joining, const struct tail *tail)
{
	joining->before.read += tail_size(joining, tail->key_len);
}

/* Leaves only the bounds in the states. The merge joins the parts of a session that is written more than once. */
static void write_session(const struct joining *joining, struct span key, char *states)
{
	const struct session_bounds *const bounds = session_bounds_in(states);
	group_tables_write(joining->sessions, joining->thread, key, session_first(bounds), states);
	plan_release(joining->plan, states);
	memset(states + sizeof *bounds, 0, joining->plan->state_size - sizeof *bounds);
}

static void end_session(struct joining *joining, struct tail *tail)
{
	write_session(joining, key_of(joining, tail), tail->states);
	pop_tail(joining, tail);
}

static void enter_pane(struct joining *joining, instant pane)
{
	for (struct tail *tail = peek_tail(joining); tail; tail = peek_tail(joining))
		end_session(joining, tail);
	const struct tail_queue used = joining->before;
	joining->before = joining->current;
	joining->current = used;
	joining->current.pane = pane;
	joining->current.pages.count = joining->current.next_page = joining->current.heap_bytes = 0;
}

/* The session that a pane extends, or NULL. Those that it passes have ended. */
static struct tail *find_tail(struct joining *joining, struct span key, const struct group *pane)
{
	const instant first = session_first(session_bounds_in(pane->state));
	for (struct tail *tail = peek_tail(joining); tail; tail = peek_tail(joining)) {
		const int order = text_compare(key_of(joining, tail), key);
		if (order > 0)
			break;
		if (order == 0 && first - session_bounds_in(tail->states)->last < joining->plan->spec->session_gap)
			return tail;
		end_session(joining, tail);
	}
	return NULL;
}

static void join_pane(struct joining *joining, struct span key, struct group *pane)
{
	const struct plan *const plan = joining->plan;
	if (group_window(pane) != joining->current.pane)
		enter_pane(joining, group_window(pane));
	const struct tail *const tail = find_tail(joining, key, pane);
	char *const states = push_tail(joining, key, tail ? tail->states : pane->state);
	if (tail) {
		pop_tail(joining, tail);
		plan_merge(plan, states, pane->state);
		plan_release(plan, pane->state);
	}
	const size_t heap_bytes = plan->states_have_heap ? plan_heap_bytes(plan, states) : 0;
	if (joining->current.heap_bytes + heap_bytes > joining->heap_bytes_max)
		write_session(joining, key, states);
	else
		joining->current.heap_bytes += heap_bytes;
}

static void join_panes(void *joining, const struct group_list *panes)
{
	for (size_t i = 0; i < panes->items.count; i++)
		join_pane(joining, panes->keys.at[group_at(panes, i)->key], group_at(panes, i));
}

/* While one thread joins its panes, others read and decode the next. */
static void join_merged_panes(void *context, size_t index, size_t thread)
{
	(void)index;
	struct joining *const joining = context;
	struct group_stretch stretch = { 0 };
	struct group_list panes = { 0 };
	for (;;) {
		pthread_mutex_lock(&joining->reading);
		const size_t count = group_tables_read(joining->panes, &stretch), ticket = joining->next_ticket++;
		pthread_mutex_unlock(&joining->reading);
		if (count == 0)
			break;
		group_tables_decode(joining->panes, &stretch, count, &panes);
		turnstile_enter(&joining->order, ticket);
		joining->thread = thread;
		join_panes(joining, &panes);
		turnstile_leave(&joining->order);
	}
	group_list_free(&panes);
	group_stretch_release(&stretch);
}

static void release_queue(struct tail_queue *empty)
{
	free(empty->pages.at);
	buf_free(&empty->newest);
	buf_free(&empty->page);
}

void sessions_emit(const struct plan *plan, struct run *run, struct group_tables *panes, struct results *results)
{
	const size_t threads = run_threads(run), memory = run_memory(run);
	struct joining joining = {
		.plan = plan,
		.spool = run_spool(run),
		.panes = panes,
		.sessions = group_tables_new(plan_state_ops(plan), threads, run_spool(run),
		                             MIN(memory / 2, SORTING_BYTES_MAX)),
		.current.pane = NO_TIME,
		.heap_bytes_max = memory / 8,
		.reading = PTHREAD_MUTEX_INITIALIZER,
		.order = TURNSTILE_INIT,
	};
	if (group_tables_start_merge(panes))
		parallel_for(threads, threads, join_merged_panes, &joining);
	else
		group_tables_drain(panes, join_panes, &joining);
	/* Two panes with no rows end every session. */
	enter_pane(&joining, END_OF_TIME);
	enter_pane(&joining, END_OF_TIME);
	release_queue(&joining.before);
	release_queue(&joining.current);
	if (group_tables_start_merge(joining.sessions))
		results_emit_merged(results, joining.sessions, NULL);
	group_tables_free(joining.sessions);
}

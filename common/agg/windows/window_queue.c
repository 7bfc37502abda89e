#include "agg/windows/window_queue.h"

#include <stdlib.h>

enum { CHUNK_WINDOWS = 2048, WAITING_BYTES_MAX = 16 << 20 };

/* Windows that are emitted together. */
struct chunk {
	struct group_list windows;
	size_t open, bytes;
	struct chunk *next_spare;
};

struct window_queue {
	const struct plan *plan;
	struct run *run;
	struct results *results;
	LIST(struct chunk *) waiting; /* the oldest first */
	uint64_t oldest;              /* its number */
	size_t bytes, bytes_max;      /* of the waiting chunks but the newest */
	struct chunk *spare;
	struct chunk **claimed;       /* by each thread */
	struct group_tables *written; /* NULL until a window is written out */
	char *no_states;
	window_producer *produce;
	void *context;
	bool is_produced;
};

struct window_queue *window_queue_new(const struct plan *plan, struct run *run, struct results *results)
{
	struct window_queue *const queue = NEW(struct window_queue, 1);
	*queue = (struct window_queue){ plan,
		                        run,
		                        results,
		                        .bytes_max = MIN(run_memory(run) / 4, WAITING_BYTES_MAX),
		                        .claimed = NEW(struct chunk *, run_threads(run)),
		                        .no_states = allocate(1, plan->state_size + PADDING) };
	return queue;
}

static void recycle(struct window_queue *queue, struct chunk *chunk)
{
	if (!chunk)
		return;
	group_list_clear(&chunk->windows);
	chunk->open = chunk->bytes = 0;
	chunk->next_spare = queue->spare;
	queue->spare = chunk;
}

static void free_spares(struct window_queue *queue)
{
	while (queue->spare) {
		struct chunk *const chunk = queue->spare;
		queue->spare = chunk->next_spare;
		group_list_free(&chunk->windows);
		free(chunk);
	}
}

void window_queue_free(struct window_queue *queue)
{
	for (size_t thread = 0; thread < run_threads(queue->run); thread++)
		recycle(queue, queue->claimed[thread]);
	free_spares(queue);
	if (queue->written)
		group_tables_free(queue->written);
	free(queue->waiting.at);
	free(queue->claimed);
	free(queue->no_states);
	free(queue);
}

static NEVER_INLINE void add_chunk(struct window_queue *queue)
{
	struct chunk *const chunk = queue->spare ? queue->spare : NEW(struct chunk, 1);
	queue->spare = chunk->next_spare;
	LIST_ADD(queue->waiting, chunk);
}

static size_t bytes_of(const struct window_queue *queue, const struct chunk *chunk)
{
	const struct group_list *const windows = &chunk->windows;
	size_t bytes = windows->memory.bytes + windows->items.count * (sizeof(struct sort_item) + sizeof(struct span));
	for (size_t i = 0; queue->plan->states_have_heap && i < windows->items.count; i++)
		bytes += plan_heap_bytes(queue->plan, group_at(windows, i)->state);
	return bytes;
}

void window_queue_open(struct window_queue *queue, struct span key, instant start, struct window_ticket *ticket)
{
	struct chunk *chunk = queue->waiting.at[queue->waiting.count - 1];
	if (UNLIKELY(chunk->windows.items.count == CHUNK_WINDOWS)) {
		chunk->bytes = bytes_of(queue, chunk);
		queue->bytes += chunk->bytes;
		add_chunk(queue);
		chunk = queue->waiting.at[queue->waiting.count - 1];
	}
	chunk->open++;
	ticket->states = group_list_add(&chunk->windows, key, start, queue->plan->state_size);
	ticket->start = start;
	ticket->chunk = queue->oldest + queue->waiting.count - 1;
	*window_end_in(ticket->states) = NO_TIME;
}

void window_queue_close(struct window_queue *queue, struct span key, const struct window_ticket *ticket, instant end)
{
	if (LIKELY(ticket->chunk >= queue->oldest)) {
		*window_end_in(ticket->states) = end;
		queue->waiting.at[ticket->chunk - queue->oldest]->open--;
		return;
	}
	/* The merge joins this to the part that was written out with no end. */
	*window_end_in(queue->no_states) = end;
	group_tables_write(queue->written, 0, key, ticket->start, queue->no_states);
}

static void combine_parts(const void *plan, char *into, char *from)
{
	*window_end_in(into) = MAX(*window_end_in(into), *window_end_in(from));
	plan_merge(plan, into, from);
	plan_release(plan, from);
}

static void save_part(const void *plan, const char *states, struct buf *out)
{
	encode_wide(out, *window_end_in((char *)states));
	plan_save_part(plan, states, out);
}

static void load_part(const void *plan, char *states, struct decoder *in)
{
	*window_end_in(states) = decode_wide(in);
	plan_load_part(plan, states, in);
}

static struct chunk *take_oldest(struct window_queue *queue)
{
	struct chunk *const chunk = queue->waiting.at[0];
	memmove(queue->waiting.at, queue->waiting.at + 1, --queue->waiting.count * sizeof(struct chunk *));
	queue->oldest++;
	queue->bytes -= chunk->bytes;
	return chunk;
}

void window_queue_allow_any_order(struct window_queue *queue)
{
	if (queue->written)
		return;
	struct state_ops ops = plan_state_ops(queue->plan);
	ops.combine = combine_parts;
	ops.save = save_part;
	ops.load = load_part;
	queue->written = group_tables_new(ops, 1, run_spool(queue->run), queue->bytes_max);
}

static void write_out_oldest(struct window_queue *queue)
{
	window_queue_allow_any_order(queue);
	struct chunk *const chunk = take_oldest(queue);
	for (size_t i = 0; i < chunk->windows.items.count; i++) {
		struct group *const window = group_at(&chunk->windows, i);
		group_tables_write(queue->written, 0, chunk->windows.keys.at[i], group_window(window), window->state);
		plan_release(queue->plan, window->state);
	}
	recycle(queue, chunk);
}

static const struct group_list *claim_chunk(void *context, size_t thread)
{
	struct window_queue *const queue = context;
	recycle(queue, queue->claimed[thread]);
	queue->claimed[thread] = NULL;
	while (queue->waiting.count > 0) {
		const bool is_full = queue->waiting.count > 1 || queue->is_produced;
		const bool is_ready = is_full && queue->waiting.at[0]->open == 0;
		if (is_ready && !queue->written) {
			queue->claimed[thread] = take_oldest(queue);
			return &queue->claimed[thread]->windows;
		}
		if (is_ready || (is_full && queue->bytes > queue->bytes_max))
			write_out_oldest(queue);
		else
			queue->is_produced = !queue->produce(queue->context);
	}
	return NULL;
}

void window_queue_run(struct window_queue *queue, window_producer *produce, void *context)
{
	queue->produce = produce;
	queue->context = context;
	add_chunk(queue);
	results_emit_claimed(queue->results, claim_chunk, queue);
	free_spares(queue);
	if (queue->written && group_tables_start_merge(queue->written))
		results_emit_merged(queue->results, queue->written, NULL);
}

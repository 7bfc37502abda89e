/* Emits windows in the order in which they open, though their ends are known only later, and in any order.
 *
 * A window waits in memory until it and all before it have closed. If too many wait, they and all later ones go by
 * way of temporary files. */
#pragma once

#include "agg/results.h"

struct window_queue *window_queue_new(const struct plan *plan, struct run *run, struct results *results);
void window_queue_free(struct window_queue *queue);

/* An open window. */
struct window_ticket {
	char *states; /* zeroed at first. Fill them before the next call on the queue */
	instant start;
	uint64_t chunk;
};

/* Windows must open in the order of start and key. */
void window_queue_open(struct window_queue *queue, struct span key, instant start, struct window_ticket *ticket);
void window_queue_close(struct window_queue *queue, struct span key, const struct window_ticket *ticket, instant end);

/* From now on windows may open in any order, if none is before one that is already closed. */
void window_queue_allow_any_order(struct window_queue *queue);

/* Opens and closes some windows. False once it has closed the last. One thread calls it at a time. */
typedef bool window_producer(void *context);

/* Returns once every window is emitted. */
void window_queue_run(struct window_queue *queue, window_producer *produce, void *context);

/* Threads, and the order between them. A thread that cannot be started leaves its work to the others. */
#pragma once

#include "base/compiler.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS_MAX = 256 };

/* Empty when zeroed. */
struct thread_pool {
	pthread_t threads[THREADS_MAX];
	size_t count;
};

bool thread_pool_start(struct thread_pool *pool, void *(*work)(void *), void *argument);
void thread_pool_join(struct thread_pool *pool); /* blocks until every thread has ended */

/* Calls job for every index below `count`, starting them in order, and blocks until all have ended.
 * `thread` is below `threads`. */
typedef void parallel_job(void *context, size_t index, size_t thread);
void parallel_for(size_t threads, size_t count, parallel_job *job, void *context);

/* Lets the holders of the tickets 0, 1, 2, ... through one at a time. */
struct turnstile {
	pthread_mutex_t lock;
	pthread_cond_t turned;
	atomic_size_t turn, sleepers;
};

#define TURNSTILE_INIT \
	{ \
		.lock = PTHREAD_MUTEX_INITIALIZER, .turned = PTHREAD_COND_INITIALIZER \
	}

void turnstile_enter(struct turnstile *turnstile, size_t ticket); /* blocks until its turn; may be repeated */
void turnstile_leave(struct turnstile *turnstile);

#include "base/threads.h"

bool thread_pool_start(struct thread_pool *pool, void *(*work)(void *), void *argument)
{
	/* The default is 8 MiB of address space on glibc, and on musl too little for a deep expression. */
	enum { STACK_BYTES = 2 << 20 };
	pthread_attr_t attributes;
	if (pool->count == THREADS_MAX || pthread_attr_init(&attributes) != 0)
		return false;
	(void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
	const bool started = pthread_create(&pool->threads[pool->count], &attributes, work, argument) == 0;
	pthread_attr_destroy(&attributes);
	pool->count += started;
	return started;
}

void thread_pool_join(struct thread_pool *pool)
{
	while (pool->count > 0)
		pthread_join(pool->threads[--pool->count], NULL);
}

struct shared_loop {
	parallel_job *job;
	void *context;
	size_t count;
	atomic_size_t next_index, next_thread;
};

static void *run_jobs(void *argument)
{
	struct shared_loop *const loop = argument;
	const size_t thread = loop->next_thread++;
	for (size_t index = loop->next_index++; index < loop->count; index = loop->next_index++)
		loop->job(loop->context, index, thread);
	return NULL;
}

void parallel_for(size_t threads, size_t count, parallel_job *job, void *context)
{
	struct shared_loop loop = { .job = job, .context = context, .count = count };
	struct thread_pool pool;
	pool.count = 0;
	for (size_t running = 1; running < MIN(threads, count); running++)
		if (!thread_pool_start(&pool, run_jobs, &loop))
			break;
	run_jobs(&loop);
	thread_pool_join(&pool);
}

void turnstile_enter(struct turnstile *turnstile, size_t ticket)
{
	if (turnstile->turn == ticket)
		return;
	pthread_mutex_lock(&turnstile->lock);
	turnstile->sleepers++;
	while (turnstile->turn != ticket)
		pthread_cond_wait(&turnstile->turned, &turnstile->lock);
	turnstile->sleepers--;
	pthread_mutex_unlock(&turnstile->lock);
}

void turnstile_leave(struct turnstile *turnstile)
{
	turnstile->turn++;
	if (turnstile->sleepers == 0)
		return;
	pthread_mutex_lock(&turnstile->lock);
	pthread_cond_broadcast(&turnstile->turned);
	pthread_mutex_unlock(&turnstile->lock);
}

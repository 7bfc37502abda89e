#include "base/threads.h"

bool thread_pool_start(struct thread_pool *thread_pool, void *(*work)(void *), void *argument)
{
	/* The default is 8 MiB of address space on glibc, and too little for regcomp on musl. */
	enum { STACK_BYTES = 2 << 20 };
	pthread_attr_t attributes;
	if (thread_pool->count == THREADS_MAX || pthread_attr_init(&attributes) != 0)
		return false;
	(void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
	const bool started =
	        pthread_create(&thread_pool->threads[thread_pool->count], &attributes, work, argument) == 0;
	pthread_attr_destroy(&attributes);
	thread_pool->count += started;
	return started;
}

void thread_pool_join(struct thread_pool *thread_pool)
{
	while (thread_pool->count > 0)
		pthread_join(thread_pool->threads[--thread_pool->count], NULL);
}

struct shared_loop {
	parallel_job *job;
	void *context;
	size_t count;
	atomic_size_t next_index, next_thread;
};

static void *take_jobs(void *argument)
{
	struct shared_loop *const loop = argument;
	const size_t thread = loop->next_thread++;
	for (size_t index; (index = loop->next_index++) < loop->count;)
		loop->job(loop->context, index, thread);
	return NULL;
}

void parallel_for(size_t threads, size_t count, parallel_job *job, void *context)
{
	struct shared_loop loop = { .job = job, .context = context, .count = count };
	struct thread_pool thread_pool;
	thread_pool.count = 0;
	while (thread_pool.count + 1 < MIN(threads, count) && thread_pool_start(&thread_pool, take_jobs, &loop))
		continue;
	take_jobs(&loop);
	thread_pool_join(&thread_pool);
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

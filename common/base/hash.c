#include "base/hash.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

static struct hash_seed seed;

static void choose_seed(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	uint64_t state =
	        (uint64_t)now.tv_nsec ^ (uint64_t)now.tv_sec << 30 ^ (uint64_t)getpid() << 44 ^ (uintptr_t)&now;
	for (size_t i = 0; i < COUNT_OF(seed.word); i++) {
		state += 0x9e3779b97f4a7c15;
		seed.word[i] = hash_mix(state, state ^ 0xd6e8feb86659fd93) | 1;
	}
}

struct hash_seed hash_seed(void)
{
	static pthread_once_t chosen = PTHREAD_ONCE_INIT;
	pthread_once(&chosen, choose_seed);
	return seed;
}

#include "time/instant.h"

#include <time.h>

static instant read_clock(clockid_t clock)
{
	struct timespec now = { 0 };
	(void)clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

instant instant_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

duration monotonic_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

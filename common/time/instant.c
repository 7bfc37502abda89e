#include "time/instant.h"

static instant read_clock(clockid_t clock)
{
	struct timespec now = { 0 };
	(void)clock_gettime(clock, &now);
	return instant_of(now);
}

instant instant_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

duration monotonic_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

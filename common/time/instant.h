/* Points and lengths of time, in nanoseconds. The years 0001 to 9999 need more than 64 bits of them. */
#pragma once

#include "base/compiler.h"

#include <time.h>

typedef int128 instant; /* since 1970-01-01T00:00:00Z */
typedef int128 duration;

#define SECOND ((duration)1000000000)
#define DAY (86400 * SECOND)

/* Beyond every real time, with room to add any duration without overflow. */
#define END_OF_TIME ((instant)1 << 100)
#define NO_TIME (-END_OF_TIME)

static inline instant instant_of(struct timespec time)
{
	return time.tv_sec * SECOND + time.tv_nsec;
}

instant instant_now(void);
duration monotonic_now(void); /* for measuring a wait */

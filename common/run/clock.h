/* The clock of a live stream: the newest time among its rows, plus the time spent waiting since. It never passes
 * now, and never runs backwards. */
#pragma once

#include "time/instant.h"

struct stream_clock {
	instant reading; /* NO_TIME before the first row */
	instant newest;
	duration waited;
	instant now;
	instant early;             /* the first time from the future that now will reach, or END_OF_TIME */
	duration given_now_offset; /* from the monotonic clock, under --now */
	bool now_is_given;
};

struct stream_clock clock_start(instant now, bool now_is_given);
void clock_wait(struct stream_clock *clock, duration waited); /* call it for each block, even with no wait */
duration clock_time_until(const struct stream_clock *clock, instant due); /* END_OF_TIME if waiting cannot tell */

/* A row was kept. False if it is from the future. */
static inline bool clock_see(struct stream_clock *clock, instant time)
{
	if (time <= clock->newest)
		return true;
	if (time > clock->now) {
		clock->early = MIN(clock->early, time);
		return false;
	}
	clock->newest = time;
	clock->waited = 0;
	clock->reading = MAX(clock->reading, time);
	return true;
}

/* Makes SIGINT and SIGTERM end the input, and returns the descriptor that tells of them. */
int stop_signals_catch(void);
int stop_signal(void); /* the one that came, or 0 */

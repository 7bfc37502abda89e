/* Tells the two passes through a repeated hour apart, by the order of a file's local times.
 *
 * Times that rise into the hour and then fall within it by half an hour or more have started the later pass. */
#pragma once

#include "time/zone.h"

#define LONGEST_REPEAT (3 * 3600 * SECOND) /* no clock is set back by more */

/* An unbroken run of a file's rows in one repeated hour. Empty when zeroed. */
struct hour_visit {
	enum visit_phase {
		VISIT_NONE,
		VISIT_AT_START, /* the file starts in the hour, and has not risen yet */
		VISIT_RISING,
		VISIT_LATER,
		VISIT_UNORDERED, /* the order does not tell */
	} phase;
	instant last; /* the latest row's time, read as the earlier */
};

/* A local time that occurs twice, and the row before it. */
struct repeated_time {
	const struct zone *zone;
	instant earlier;  /* the first of its two instants */
	instant previous; /* the time of the row before it in the file, or NO_TIME */
};

/* False if it starts a new visit, whatever came before the previous row. */
bool repeated_time_may_continue(struct repeated_time time);

/* Moves the visit to that row. Returns false if the row starts a new visit. */
bool hour_visit_follow(struct hour_visit *visit, struct repeated_time time);

int repeated_time_shift(struct repeated_time time); /* the seconds from its earlier instant to its later */

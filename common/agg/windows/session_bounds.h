/* The times of the first and last rows of a session, or of a pane of one. They are the first slot of its states. */
#pragma once

#include "agg/aggregate.h"

struct session_bounds {
	instant last;  /* where window_end_in finds it */
	duration span; /* a nanosecond more than from first to last; 0 while there are no rows */
};

extern const struct agg_ops session_bounds_ops;

static inline const struct session_bounds *session_bounds_in(const char *states)
{
	return (const struct session_bounds *)(const void *)states;
}

static inline instant session_first(const struct session_bounds *bounds)
{
	return bounds->last + 1 - bounds->span;
}

/* Private: what each series function keeps for a key, and does with a reading. */
#pragma once

#include "post/series.h"
#include "post/series/history.h"
#include "table/datum_codec.h"

/* Whose result a row finally gets: its own, or that of the last row with its time, or with its key. */
enum reach { REACH_ROW, REACH_TIME, REACH_KEY };

/* A call, as one walk runs it. */
struct running_call {
	const struct series_function *function;
	const struct series_call *call;
	enum storage storage; /* of the argument */
	size_t offset;        /* of its state among those of a key */

	duration slack;           /* the start of the span never goes back by this much */
	instant time, span_start; /* for the latest reading */
	struct history_pool *pool;
	struct arena *scratch;
};

struct series_function {
	enum reach reach;
	bool has_span;
	size_t state_size; /* a state starts zeroed, and may be moved */

	/* Appends the result. `value` is the encoded argument. */
	void (*step)(const struct running_call *running, void *state, struct span value, struct buf *out);
	void (*release)(const struct running_call *running, void *state);
};

extern const struct series_function series_functions[]; /* by enum series_kind */

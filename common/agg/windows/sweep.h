/* Private: turns the starts and ends of rows, in time order, into snapshot windows. */
#pragma once

#include "agg/results.h"

/* A record has a row's key, and the time of its start or end. The payload of an end has the saved states of the slots
 * that can remove a row. That of a start has the same and, if there are other slots, the row's end and their states. */
struct events {
	struct spill *starts, *ends; /* a row that is still open has no end */
	instant latest;              /* of all times */
};

void sweep_events(const struct plan *plan, struct run *run, struct events events, struct results *results);

/* The slots that can remove a row, and then the others. The caller frees `at`. */
struct sweep_slots {
	const struct agg_slot **at;
	size_t removable, count;
};

struct sweep_slots sweep_slots_of(const struct plan *plan);

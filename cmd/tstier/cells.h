/* Respells an input's cells so that, once stored, they mean the same with no options. */
#pragma once

#include "agg/plan.h"

/* One column of the input that is stored. */
struct stored_column {
	size_t column;
	bool is_key;
	struct time_cursor *cursors; /* one for each thread */
};

/* Gives times their zone, and makes each --null an empty cell. The writer is the thread's own, and writes UTC. */
void cells_make_plain(const struct plan *plan, const struct stored_column *stored, struct time_writer *writer,
                      struct batch *batch);

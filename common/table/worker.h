/* One thread's side of a pipeline: its place in the order of the rows, and the bad rows that it has met.
 *
 * Rows are cut into numbered stretches, such as the blocks of the input. A worker takes a stretch through all stages,
 * and its *turn* comes when every earlier stretch is finished.
 * A bad row is never printed where it is found: it is recorded, and whoever drives the worker decides what follows. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "base/threads.h"
#include "time/instant.h"

enum severity {
	BAD_ROW,   /* --skip-bad can go past it */
	BAD_DATA,  /* ends the run whatever the options */
	BAD_USAGE, /* likewise, as a usage error */
};

struct bad_row {
	struct span line;   /* as it was read, in its block */
	struct span column; /* its name; no pointer if the whole row is at fault */
	struct span text;
	const char *problem, *hint; /* the problem follows the quoted text; the hint may be NULL */
	enum severity severity;
};

/* Empty when zeroed. */
struct worker {
	size_t index;            /* below the number of threads; stages keep what each thread needs under it */
	struct turnstile *order; /* of the stretches, or NULL for a worker that is alone */
	size_t ticket;           /* the number of its stretch */

	instant year_anchor; /* unless 0, it places the times of its stretch that have no year, instead of now */

	bool stops_at_bad;        /* a bad row ends its batch, so that nothing after it has any effect */
	bool stopped;             /* and one did */
	instant excused_before;   /* a bad row whose time is known to be earlier is only dropped */
	LIST(struct bad_row) bad; /* since worker_forget_bad, in no order */
	struct arena bad_texts;
};

/* Blocks until it is the worker's turn, which then lasts to the end of its stretch. What is decided in a turn
 * depends on the order of the rows alone. */
void worker_await_turn(const struct worker *worker);

void worker_reject(struct worker *worker, struct bad_row bad); /* copies the start of the text */
void worker_forget_bad(struct worker *worker);
void worker_release(struct worker *worker);

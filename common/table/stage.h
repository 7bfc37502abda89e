/* A step on the way of the rows. Every filter, engine and writer is a stage, and passes its rows to the next.
 *
 * Calls come in this order: open; any of push, flush, advance and idle; finish; free. Only push is called on several
 * threads at once. An operation that a stage leaves NULL goes to the next stage; one that it has must pass the call
 * on itself. */
#pragma once

#include "base/codec.h"
#include "table/batch.h"

struct stage {
	const struct stage_ops *ops;
	struct stage *next; /* owned; NULL after the last */
};

struct stage_ops {
	/* The stage keeps the rows that it is given, and later drives the next one with workers of its own. It opens
	 * that itself, and a flush ends here. */
	bool holds_rows;

	/* The schema of its batches is frozen. */
	void (*open)(struct stage *stage);

	/* The batch is only borrowed, and has rows. A stage that needs them in order awaits its worker's turn. */
	void (*push)(struct stage *stage, struct batch *batch);

	/* In the worker's turn, after the last batch of its stretch. */
	void (*flush)(struct stage *stage, struct worker *worker);

	/* No more rows will come for windows that end by the watermark, so their results are final. It is called
	 * between two turns. Returns the next watermark that would make more final, or END_OF_TIME. */
	instant (*advance)(struct stage *stage, instant watermark);

	/* The input kept the run waiting. Returns how soon to be told of that again, or END_OF_TIME. */
	duration (*idle)(struct stage *stage, duration waited);

	void (*finish)(struct stage *stage);

	/* For a stage that carries something from one run to the next, under --state. The run calls these on each stage
	 * in turn, so they are not passed on. The section's name and bytes are a stored format: see tsstate(5). */
	const char *section;
	void (*restore)(struct stage *stage, struct decoder *in); /* before open; the bytes outlast the stage */
	/* Before finish: passes on what is final by the watermark, and moves all else that it holds to `out`. */
	void (*save)(struct stage *stage, instant watermark, struct buf *out);

	/* Optional. Frees what the stage owns, but for itself and the next stage. */
	void (*release)(struct stage *stage);
};

/* Zeroed, for a struct whose first member is `struct stage`. */
void *stage_new(size_t size, const struct stage_ops *ops);
#define STAGE_NEW(type, ops) ((type *)stage_new(sizeof(type), ops))

/* Puts a stage after the last one of the chain at *first. A NULL stage changes nothing. */
void stage_append(struct stage **first, struct stage *stage);

/* Each does nothing for NULL. */
void stage_open(struct stage *stage);
void stage_push(struct stage *stage, struct batch *batch); /* passes over a batch with no rows */
void stage_flush(struct stage *stage, struct worker *worker);
instant stage_advance(struct stage *stage, instant watermark);
duration stage_idle(struct stage *stage, duration waited);
void stage_finish(struct stage *stage);
void stage_free(struct stage *stage); /* and all after it */

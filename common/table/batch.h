/* A batch of rows, column by column, and the bad rows met on the way. Every format yields these.
 * A fault in a row is never printed where it is found: it is recorded, and run/ decides what follows. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "base/threads.h"
#include "time/instant.h"

enum { BATCH_ROWS = 512 };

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

struct batch {
	size_t count, capacity, column_count;
	struct span **cells; /* padded, and free of tabs and line ends; NULL for a column that is not in use */
	struct span *lines;  /* as they were read, without the line end */
	struct span *rows;   /* as TSV, where whole rows are wanted; the cells in use then point into them */
	instant *times;      /* where the run reads them */
	bool *dropped;       /* rows to pass over */
	bool any_dropped;
	uint64_t position;    /* of row 0; it grows in input order, and is no line number */
	struct arena scratch; /* for whatever lasts as long as these rows */

	bool stop_at_bad; /* a bad row ends the batch, so that nothing after it has any effect */
	bool stopped;
	instant excused_before;   /* a bad row whose time is known to be earlier is only dropped */
	LIST(struct bad_row) bad; /* since batch_forget_bad, in no order */
	struct arena bad_texts;

	struct turnstile *order; /* of the blocks, or NULL in a batch that is not part of a run */
	size_t block;
};

struct batch *batch_new(size_t column_count, size_t capacity);
void batch_free(struct batch *batch); /* takes NULL too */
void batch_use_column(struct batch *batch, size_t column);
void batch_clear(struct batch *batch);
void batch_forget_bad(struct batch *batch);

#define BATCH_VECTOR(batch, type) ((type *)arena_alloc(&(batch)->scratch, (batch)->count * sizeof(type)))

static inline void batch_drop(struct batch *batch, size_t row)
{
	batch->dropped[row] = batch->any_dropped = true;
}

void batch_reject_line(struct batch *batch, struct bad_row bad);        /* for a line that gave no row */
void batch_reject(struct batch *batch, size_t row, struct bad_row bad); /* sets the line; ignores a dropped row */
void batch_remove_dropped(struct batch *batch);

/* For each row, its cell of each part, trimmed, with the separator between them. A lone part is returned as it
 * is, for a keymap that trims. */
const struct span *batch_join(struct batch *batch, const struct span *const *parts, size_t part_count, char separator);

/* Waits until every earlier block is finished. What is then decided depends on input order alone. */
void batch_await_turn(const struct batch *batch);

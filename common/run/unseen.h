/* The parts of a run's inputs that no earlier run has read. */
#pragma once

#include "base/codec.h"
#include "input/input.h"
#include "input/seen.h"

/* Empty when zeroed. */
struct unseen {
	/* For the caller to set. In CSV, a row that ends within quotes is unfinished too. */
	const struct format *format; /* NULL if it is yet to be recognised */
	const struct input_options *options;

	seen_list records;
	LIST(struct unseen_part) parts;
	LIST(struct source) sources; /* one for each part */
};

void unseen_restore(struct unseen *unseen, struct decoder *in);

/* Adds the input's new part, if it has one, and keeps it open. Blocks until a pipe has ended. An unfinished last line
 * waits if its file was changed after `fresh_after`. The path must outlast `unseen`. */
void unseen_add(struct unseen *unseen, const char *path, instant fresh_after, instant now);

/* After the parts were read. Ends the run if one of them was overwritten meanwhile. */
void unseen_save(struct unseen *unseen, instant now, struct buf *out);
void unseen_free(struct unseen *unseen);

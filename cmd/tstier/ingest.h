/* Turns the rows of an input into files, which are staged until they have been compared with the stored ones.
 *
 * A row is stored only if the engine can read all that a roll will need of it, and in a form that means the same
 * with no options: times carry their zone, and every --null is an empty cell. */
#pragma once

#include "query.h"
#include "run/run.h"

struct staged {
	const char *source;
	struct folder raw, aside; /* named like the store's own, where their files lie */
	range_set touched;        /* holds the times of the rows in `raw` */
	instant first_time;       /* of the input's first row, or NO_TIME */
	struct buf last_line;     /* of the input's last row in `raw` */
};

struct staged staged_new(const struct store *store, const char *source);
void staged_free(struct staged *staged);

/* Moves the staged files to a folder of the store. */
void staged_move(struct folder *staged, struct folder *folder);

void ingest_rows(struct store *store, struct run *run, const char *input_name, struct staged *staged);

/* Visits the rows as they would be stored, without their identities, and changes nothing. The columns must have been
 * fixed, and the run must have one thread and skip bad rows, which go unreported. */
void ingest_preview(struct store *store, struct run *run, const char *input_name, row_visitor *visit, void *context);

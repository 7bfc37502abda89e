/* Turns the rows of inputs into files of the raw tier.
 *
 * A row is stored only if the engine can read all that a roll will need of it, and in a form that means the same
 * with no options: times carry their zone, and every --null is an empty cell. */
#pragma once

#include "files.h"
#include "run/run.h"

/* Start it with only the store set. */
struct ingest {
	struct store *store;
	LIST(struct segment_writer) open_segments; /* one for each day, in their order */
	range_set touched;                         /* holds the times of the rows */
};

void ingest_read(struct ingest *ingest, struct run *run, const char *input_name);

/* Takes rows as they would be stored, in input order. The range holds their times, and lies within a day. */
typedef void row_viewer(void *context, struct window range, struct span lines);

/* Stores nothing, and shows the rows of dropped days too. The columns must have been fixed. */
void ingest_preview(struct ingest *ingest, struct run *run, const char *input_name, row_viewer *view, void *context);

const char *why_not_storable(const struct store *store, struct window range); /* or NULL */

void ingest_list_files(struct ingest *ingest); /* so that the raw tier has all rows so far */

/* Lists the files, and marks the bins that they change as pending. */
void ingest_finish(struct ingest *ingest);

/* Turns the rows of inputs into files of the raw tier.
 *
 * A row is stored only if the engine can read all that a roll will need of it, and in a form that means the same
 * with no options: times carry their zone, and every --null is an empty cell. */
#pragma once

#include "files.h"
#include "run/run.h"

/* Start it with only the store set. */
struct intake {
	struct store *store;
	LIST(struct draft) drafts; /* one for each day, in their order */
	range_set touched;         /* holds the times of the rows */
};

void intake_read(struct intake *intake, struct run *run, const char *input_name);

/* Lists the files, and marks the bins that they change as pending. */
void intake_finish(struct intake *intake);

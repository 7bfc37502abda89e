/* What tssuppress carries from one run to the next under --state: the survivors that can still suppress a row or
 * count one, and how far it has forgotten the others. */
#pragma once

#include "rows.h"

struct carried *carried_new(const struct suppress_plan *plan, struct run *run); /* free it with carried_free */
void carried_free(struct carried *carried);                                     /* takes NULL too */

void carried_restore(struct carried *carried, struct survivors *survivors, struct decoder *in);

/* Rejects the rows that are late. Threads may call it at once. */
void carried_admit(struct carried *carried, const struct suppress_rows *rows);

/* How far judging may go in this run. */
struct judging_limits {
	instant final_through; /* the highest watermark for survivors_collect */
	instant forget_before; /* the latest time for survivors_forget */
};

/* After the last row. From then on, carried_add saves to `out` what survivors_drain gives, if it is still needed. */
struct judging_limits carried_start_saving(struct carried *carried, instant watermark, struct buf *out);
void carried_add(void *context, const struct candidate *candidate);

/* Session windows, once all rows are read.
 *
 * Rows were grouped in panes as long as the gap. So the rows of a key in one pane are of one session, and only those
 * in the pane before can be of the same. */
#pragma once

#include "agg/results.h"

/* Joins the panes in the tables, whose states it uses up, and emits the sessions in the order of start and key. */
void sessions_emit(const struct plan *plan, struct run *run, struct group_tables *panes, struct results *results);

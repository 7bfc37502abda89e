/* Session windows that a watermark closes. No row may come from before the watermark, so a session is final once
 * that is the gap past its last row. They are emitted in the order of those last rows, and then of their keys. */
#pragma once

#include "agg/results.h"

struct open_sessions *open_sessions_new(const struct plan *plan, struct results *results);
void open_sessions_free(struct open_sessions *open); /* takes NULL too */

/* Empties the tables of panes into the sessions, and emits those that are final by the watermark. Returns the
 * watermark at which another may be, or END_OF_TIME. */
instant open_sessions_advance(struct open_sessions *open, struct group_tables *panes, instant watermark);

/* Writes each session as a group of its first pane: the key, the pane's start and the states. */
void open_sessions_save(const struct open_sessions *open, struct buf *out);

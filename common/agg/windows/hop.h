/* Hopping windows. Each row was added once, to its pane; this merges the panes into the windows that hold them.
 *
 * It goes window by window. If the panes of one window outgrow the memory, it goes on key by key instead, and sorts
 * the windows afterwards. A run that closes windows by a watermark cannot do that. */
#pragma once

#include "agg/results.h"

struct hop *hop_new(const struct plan *plan, const struct run *run, struct results *results);
void hop_free(struct hop *hop); /* takes NULL too */

/* Takes over the states of the first `count` panes. They must come in order, and after those of earlier calls. */
void hop_add_panes(struct hop *hop, const struct group_list *panes, size_t count);

/* Emits the windows that end by the watermark, whose panes must all have come. Returns whether later ones have any. */
bool hop_close_through(struct hop *hop, instant watermark);

void hop_resume(struct hop *hop, instant watermark); /* an earlier run wrote the windows that end by it */

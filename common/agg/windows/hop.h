/* Hopping windows. Each row was added once, to its pane; this merges the panes into the windows that hold them. */
#pragma once

#include "agg/results.h"

struct hop *hop_new(const struct plan *plan, struct results *results);
void hop_free(struct hop *hop); /* takes NULL too */

/* Takes over the states of the first `count` panes, and gives the results each window that ends by the watermark.
 * Each of those panes must lie before the end of such a window. Returns whether panes are left for later ones. */
bool hop_add_panes(struct hop *hop, const struct group_list *panes, size_t count, instant watermark);

/* --fill: holds the lines of the windows that have rows, and writes them with lines for the windows between. */
#pragma once

#include "agg/groups.h"
#include "agg/plan.h"
#include "time/writer.h"

/* The plan must be settled. */
struct fill *fill_new(const struct plan *plan, struct time_style style, void (*write)(void *context, struct span lines),
                      void *context);
void fill_free(struct fill *fill);

/* One line for each group from `from` on. */
void fill_take(struct fill *fill, const struct group_list *groups, size_t from, struct span lines);

/* Writes the windows that end by the watermark; END_OF_TIME ends the output. Returns whether a key is left to fill. */
bool fill_write_through(struct fill *fill, instant watermark);

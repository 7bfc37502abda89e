/* The window grid. Windows are half-open, and one starts at every boundary of the grid of `hop`. */
#pragma once

#include "time/interval.h"

enum { WINDOWS_FOR_ROW_MAX = 100000 };

struct window {
	instant start, end;
};

struct grid {
	struct interval length, hop;
	const struct zone *zone;
	bool hopping;    /* else each window ends where the next starts */
	instant origin;  /* as the zone's clock shows it */
	unsigned serial; /* tells grids apart in a cache */
};

/* `hop` is unset for windows that do not overlap; `origin` is an argument of --origin, or NULL.
 * Returns NULL, or a whole message about what is wrong, which lasts until the next call. */
const char *grid_init(struct grid *grid, struct interval length, struct interval hop, const char *origin,
                      const struct zone *zone, instant now);

/* The oldest window that ends after `time`. It starts after `time` too if that lies in a gap between windows. */
struct window grid_first(const struct grid *grid, instant time);
struct window grid_next(const struct grid *grid, struct window window);

/* The stretch around `time` in which no window starts or ends. Without hopping, that is the window. */
struct window grid_pane(const struct grid *grid, instant time);

/* The start of each time's pane. *last, zeroed at first, carries the latest pane from one call to the next. */
void grid_pane_starts(const struct grid *grid, struct window *last, const instant *times, size_t count,
                      instant *starts);

int grid_decimals(const struct grid *grid); /* 0, 3, 6 or 9: what its boundaries need */

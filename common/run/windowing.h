/* Puts rows in windows: the step that tsbucket, tsagg -i and tssuppress share. */
#pragma once

#include "run/run.h"
#include "time/writer.h"

struct windowing {
	const struct grid *grid;
	struct time_column time;
	size_t resolution_column;   /* or NO_COLUMN; where windows are windowed again */
	struct interval resolution; /* of every bin, where no column tells; or unset */
	char interval_text[INTERVAL_TEXT_MAX + PADDING];
	struct span interval; /* as the resolution column shows it */
};

/* What one thread remembers. Empty when zeroed. */
struct window_cursor {
	struct window pane;
	char resolution_text[INTERVAL_TEXT_MAX];
	size_t resolution_len;
	struct interval resolution;
	instant fitting_bin; /* the last start at which that resolution was found to fit */
};

/* Sets cursor->resolution from a cell of that column; it is unset for `raw`. Returns NULL, or what is wrong. */
const char *window_cursor_read_resolution(struct window_cursor *cursor, struct span cell);
instant bin_end(struct interval resolution, instant start, const struct zone *zone);

void windowing_init(struct windowing *windowing, struct run *run, const struct grid *grid);

/* For a tool that writes a bucket column: refuses an input with one of its own, and prepares to window one again.
 * `resolution` is the argument of --resolution. */
void windowing_replace_bucket(struct windowing *windowing, struct run *run, struct interval resolution);

/* The start of each row's pane. A bin that does not fit in its pane is a bad row. */
const instant *windowing_panes(const struct windowing *windowing, struct window_cursor *cursor, struct batch *batch);

struct time_style windowing_style(const struct windowing *windowing, const struct run *run);

/* A chart's time axis: where each row's window lies among the cells of a line, and the ruler below. */
#pragma once

#include "base/buf.h"
#include "time/grid.h"

struct axis {
	struct mark {
		struct window window; /* its end is NO_TIME if it is not known */
		struct span text;     /* its start, as written */
		size_t from, to;      /* the cells that it takes, one at least */
	} * marks;                    /* in order of start; the caller's */
	size_t count, cells;
};

/* Sets `cells`, to `room` at most, and each mark's place. There must be a mark. */
void axis_fit(struct axis *axis, size_t room);

/* A ruler that starts at `indent`, and labels that stay within `columns`. */
void axis_draw(const struct axis *axis, size_t indent, size_t columns, struct buf *out);

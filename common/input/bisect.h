/* Finds the part of a plain file that holds a range of times, if no row of it is much earlier than one before it. */
#pragma once

#include "input/format.h"
#include "input/source.h"

/* The times of some rows in a row. */
struct time_probe {
	instant earliest, latest; /* END_OF_TIME and NO_TIME if no row has one */
	bool is_out_of_order;
};

struct time_search {
	instant since, until; /* NO_TIME and END_OF_TIME for an open side */
	duration tolerance;   /* by which a row may be earlier than one before it */

	/* Reads the first rows of padded whole lines. `modified` is as in struct source_file. */
	struct time_probe (*probe)(void *context, struct span lines, const struct layout *layout, instant modified);
	void *context;
};

/* Each is the start of a record, or as far as the search was allowed to go. */
struct byte_range {
	off_t start, end;
};

/* Searches from file->next_offset on, with a framer that has reached the file's rows. Where it is in doubt, as after
 * seeing rows out of order, it keeps more of the file, so that a run reads and judges them. */
struct byte_range bisect_file(const struct time_search *search, const struct source_file *file, struct framer *framer);

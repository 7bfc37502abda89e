/* One input of a put: what is new in it, and which of those rows the store has already. */
#pragma once

#include "ingest.h"
#include "ledger.h"

/* What lasts from one input to the next. Free touched.at. */
struct put {
	struct store *store;
	const struct run_settings *settings;
	const char *source;
	struct ledger *ledger;
	range_set touched;      /* holds the times of the raw rows that were added or removed */
	bool has_good_rows;     /* that the raw tier has or had, whichever put brought them */
	struct buf aside_notes; /* a line for each input with rows that came too late for that */
};

void put_input(struct put *put, struct input_file *file);

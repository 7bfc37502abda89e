/* Runs tsagg's engine on what a store holds. Every file is verified before it is read, and damage ends the run. */
#pragma once

#include "agg/engine.h"
#include "files.h"
#include "output/writer.h"

struct sink sink_to_buf(struct buf *buf);
struct sink sink_to_segment(struct segment_writer *writer);
struct sink sink_to_nothing(void);

/* What to make of the rows or bins of one tier that start within a range. */
struct query {
	struct store *store;
	size_t tier;
	struct window range;
	struct interval interval;    /* of the new bins; unset for one bin for each time of the raw rows */
	struct counter_bases *bases; /* of the query before, which may spare reading; empty when zeroed. May be NULL */
	bool only_new;               /* takes only the files that are not committed yet */
	bool is_strict;              /* counters that look like mixed series end the run, as in tsagg */
	struct sink sink;
};

void query_copy(const struct query *query); /* the lines as they are */
void query_bins(const struct query *query);

/* Sorts bins that come after their header, and combines those of one key, start and resolution. */
void bins_combine(struct store *store, struct span table, struct sink sink);

/* The name under which a run on raw rows looks for windows. It fits no column, since names are trimmed. */
#define NO_BUCKET SPAN(" bucket")

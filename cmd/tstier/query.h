/* Runs on what a store holds. Every file is verified before it is read, and damage ends the run. */
#pragma once

#include "agg/engine.h"
#include "files.h"
#include "output/writer.h"

struct sink sink_to_buf(struct buf *buf);
struct sink sink_to_file(struct file_writer *writer);
struct sink sink_to_nothing(void);

/* What to make of the rows or bins of one tier that start within a range. */
struct query {
	struct store *store;
	size_t tier;
	struct window range;
	struct interval interval;    /* of the new bins; unset for one bin for each time of the raw rows */
	struct counter_bases *bases; /* of the query before, which may spare reading; empty when zeroed. May be NULL */
	bool only_new;               /* takes only the files that are not committed yet */
	bool is_strict; /* counters start with the range, and end the run if they look like mixed series, as in tsagg */
	instant now;    /* the last readings hold until then, or with 0 to the end of the range */
	struct sink sink;
};

void query_copy(const struct query *query); /* the lines as they are */
void query_bins(const struct query *query);

/* Sorts bins that come after a header, and combines those of one key, start and resolution. */
void bins_combine(struct store *store, struct span table, struct sink sink);

/* Whether the counters' steps from this time on can be found again, though earlier rows were dropped. */
bool bases_reach(const struct store *store, instant time);

/* Its texts are padded, and last only for the call. */
struct stored_row {
	instant time;
	struct span line;
	struct span identity; /* its keys and series, in a store with --unique */
};

typedef void row_visitor(void *context, const struct stored_row *row);

/* Visits every row of a folder of rows, in their order. */
void query_rows(struct store *store, struct folder *folder, row_visitor *visit, void *context);

/* The name under which a run on raw rows looks for windows. It fits no column, since names are trimmed. */
#define NO_BUCKET SPAN(" bucket")

/* One thread's readings of counters, kept by series until their steps are taken. */
#pragma once

#include "base/keymap.h"
#include "base/sort.h"
#include "table/batch.h"
#include "value/number.h"

/* Followed by its bucket, if that comes from a column. */
struct reading {
	instant time;
	struct number values[]; /* one for each counter */
};

/* Empty when zeroed, but for the first two members. */
struct readings {
	size_t counters;
	bool has_buckets;
	struct keymap series;
	struct arena memory;
	size_t count;
};

/* A batch's rows. A counter has no `values` while its type is unknown. */
struct reading_rows {
	const struct span *series;
	const struct number *const *values;
	const instant *buckets;
	instant since; /* dropped rows before this are kept too */
};

void readings_add(struct readings *readings, struct batch *batch, struct reading_rows rows);
void readings_keep_from(struct readings *readings, instant bound); /* END_OF_TIME frees everything */

typedef LIST(struct sort_item) reading_order;

/* Lists one series' readings before the bound, from every thread: by time, then by bucket. */
void readings_order(const struct readings *parts, size_t part_count, struct span series, instant bound,
                    reading_order *order);

instant reading_bucket(const struct readings *readings, const struct reading *reading);

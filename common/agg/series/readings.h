/* The readings of all series, which come in any order and are read back in time order, in bounded memory.
 * Series are dealt among partitions, which threads may read back at once. */
#pragma once

#include "base/keymap.h"
#include "run/spill.h"
#include "value/number_codec.h"

struct readings_shape {
	size_t values;    /* in a reading */
	bool has_buckets; /* each reading names its window */
	size_t threads, partitions;
	struct spool *spool;
	size_t memory;
};

struct readings *readings_new(struct readings_shape shape);
void readings_free(struct readings *readings);

struct reading_rows {
	size_t count; /* BATCH_ROWS at most */
	const struct span *series;
	const instant *times, *buckets;
	const struct number *const *values; /* a vector for each, or NULL where all are NULL */
	const bool *left_out;               /* or NULL */
};

/* Threads may call it at once, each with its own index. */
void readings_add(struct readings *readings, size_t thread, struct reading_rows rows);
size_t readings_count(const struct readings *readings);

size_t readings_partition_of(const struct readings *readings, struct span series);

/* Ends the adding for a partition, and enters its series in the map, whose ids the slabs then give. One thread at a
 * time. */
void readings_start(struct readings *readings, size_t partition, struct keymap *series);

/* Readings with one time and bucket. Those of one time follow each other, and within it those of one bucket. */
struct slab {
	instant time, bucket;
	struct decoder rest; /* for each reading: slab_next_series, then decode_number for each value */
	const uint32_t *ids;
};

bool readings_next(struct readings *readings, size_t partition, struct slab *slab); /* valid until the next call */

static inline bool slab_has_more(const struct slab *slab)
{
	return slab->rest.at < slab->rest.end;
}

static inline uint32_t slab_next_series(struct slab *slab)
{
	return slab->ids[decode_uint(&slab->rest)];
}

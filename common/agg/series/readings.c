#include "agg/series/readings.h"

#include "table/batch.h"

#include <stdlib.h>

/* A slab is one record of a spill, with its bucket for a key and its thread for a tie. Sources tend to report at
 * the same instants, so this costs far less than a record for each reading. */
enum { SLAB_BYTES_MAX = 8 << 10 };

struct open_slab {
	instant time, bucket;
	struct buf bytes;
};

/* What one thread has added. */
struct adder {
	struct keymap series;    /* of uint32_t: its partition */
	struct open_slab *slabs; /* for each partition */
	uint32_t *ids;           /* of each series, in the map of its partition */
	size_t count;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct readings {
	struct readings_shape shape;
	struct adder *adders;
	struct spill **spills; /* for each partition */
};

struct readings *readings_new(struct readings_shape shape)
{
	struct readings *const readings = NEW(struct readings, 1);
	*readings = (struct readings){ shape, NEW(struct adder, shape.threads), NEW(struct spill *, shape.partitions) };
	for (size_t thread = 0; thread < shape.threads; thread++) {
		readings->adders[thread].series = (struct keymap){ .value_size = sizeof(uint32_t), .trims = true };
		readings->adders[thread].slabs = NEW(struct open_slab, shape.partitions + 1); /* one keeps them apart */
	}
	for (size_t partition = 0; partition < shape.partitions; partition++)
		readings->spills[partition] = spill_new(shape.spool, shape.threads, shape.memory / shape.partitions);
	return readings;
}

void readings_free(struct readings *readings)
{
	for (struct adder *adder = readings->adders; adder < readings->adders + readings->shape.threads; adder++) {
		for (size_t partition = 0; partition < readings->shape.partitions; partition++)
			buf_free(&adder->slabs[partition].bytes);
		keymap_free(&adder->series);
		free(adder->slabs);
		free(adder->ids);
	}
	for (size_t partition = 0; partition < readings->shape.partitions; partition++)
		spill_free(readings->spills[partition]);
	free(readings->adders);
	free(readings->spills);
	free(readings);
}

static void close_slab(const struct readings *readings, size_t thread, size_t partition)
{
	struct open_slab *const slab = &readings->adders[thread].slabs[partition];
	if (slab->bytes.len == 0)
		return;
	char bucket[VARINT_MAX + PADDING];
	struct record record = { slab->time, thread, EMPTY_SPAN, buf_span(&slab->bytes) };
	if (readings->shape.has_buckets)
		record.key = span_between(bucket, put_wide(memset(bucket, 0, sizeof bucket), slab->bucket));
	spill_add(readings->spills[partition], thread, &record);
	slab->bytes.len = 0;
}

size_t readings_partition_of(const struct readings *readings, struct span series)
{
	const struct hash_seed seed = hash_seed();
	return (size_t)((uint64_t)hash_text(&seed, series) * readings->shape.partitions >> 32);
}

static void find_series(const struct readings *readings, struct adder *adder, struct reading_rows rows, uint32_t *ids)
{
	size_t known = adder->series.keys.count;
	keymap_add_all(&adder->series, rows.series, rows.count, ids);
	for (; known < adder->series.keys.count; known++)
		*(uint32_t *)keymap_value(&adder->series, known) =
		        (uint32_t)readings_partition_of(readings, adder->series.keys.at[known]);
}

void readings_add(struct readings *readings, size_t thread, struct reading_rows rows)
{
	struct adder *const adder = &readings->adders[thread];
	uint32_t ids[BATCH_ROWS];
	find_series(readings, adder, rows, ids);
	const uint32_t *const partitions = (const void *)adder->series.values;
	const size_t values = readings->shape.values;
	for (size_t row = 0; row < rows.count; row++) {
		if (rows.left_out && rows.left_out[row])
			continue;
		const uint32_t partition = partitions[ids[row]];
		struct open_slab *const slab = &adder->slabs[partition];
		const instant bucket = rows.buckets ? rows.buckets[row] : 0;
		if (slab->time != rows.times[row] || slab->bucket != bucket || slab->bytes.len > SLAB_BYTES_MAX) {
			close_slab(readings, thread, partition);
			slab->time = rows.times[row];
			slab->bucket = bucket;
		}
		encode_uint(&slab->bytes, ids[row]);
		for (size_t i = 0; i < values; i++)
			encode_number(&slab->bytes, rows.values[i] ? rows.values[i][row] : (struct number){ 0 });
	}
	adder->count += rows.count;
}

size_t readings_count(const struct readings *readings)
{
	size_t count = 0;
	for (size_t thread = 0; thread < readings->shape.threads; thread++)
		count += readings->adders[thread].count;
	return count;
}

void readings_start(struct readings *readings, size_t partition, struct keymap *series)
{
	for (size_t thread = 0; thread < readings->shape.threads; thread++) {
		struct adder *const adder = &readings->adders[thread];
		close_slab(readings, thread, partition);
		if (!adder->ids)
			adder->ids = NEW(uint32_t, adder->series.keys.count);
		for (size_t id = 0; id < adder->series.keys.count; id++)
			if (*(const uint32_t *)keymap_value(&adder->series, id) == partition)
				adder->ids[id] = (uint32_t)keymap_add(series, adder->series.keys.at[id]);
	}
}

bool readings_next(struct readings *readings, size_t partition, struct slab *slab)
{
	const struct record *const record = spill_next(readings->spills[partition]);
	if (!record)
		return false;
	*slab = (struct slab){ record->time, 0, decoder_of(record->payload), readings->adders[record->tie].ids };
	if (readings->shape.has_buckets) {
		struct decoder key = decoder_of(record->key);
		slab->bucket = decode_wide(&key);
	}
	return true;
}

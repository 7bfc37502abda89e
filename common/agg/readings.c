#include "agg/readings.h"

#include <stdlib.h>

/* A series' readings are a chain of chunks, newest first, so that growing never copies them. */
struct chunk {
	struct chunk *older;
	uint32_t used, size; /* in bytes */
	char bytes[];
};

static size_t stride_of(const struct readings *readings)
{
	return sizeof(struct reading) + readings->counters * sizeof(struct number) +
	       (readings->has_buckets ? sizeof(instant) : 0);
}

static struct reading *reading_at(struct chunk *chunk, size_t offset)
{
	return (struct reading *)(void *)(chunk->bytes + offset);
}

static NEVER_INLINE struct chunk *new_chunk(struct readings *readings, struct chunk *older)
{
	enum { LARGEST = 4096 };
	const size_t stride = stride_of(readings),
	             size = older ? older->size * (older->size < LARGEST ? 2 : 1) : stride;
	struct chunk *const chunk = arena_alloc(&readings->memory, sizeof *chunk + size);
	*chunk = (struct chunk){ older, 0, (uint32_t)size };
	return chunk;
}

ALWAYS_INLINE struct reading *append(struct readings *readings, struct chunk **newest, size_t stride)
{
	if (UNLIKELY(!*newest || (*newest)->used == (*newest)->size))
		*newest = new_chunk(readings, *newest);
	struct reading *const reading = reading_at(*newest, (*newest)->used);
	(*newest)->used += (uint32_t)stride;
	readings->count++;
	prefetch((char *)reading + 128);
	return reading;
}

ALWAYS_INLINE struct number kept_number(struct readings *readings, struct number number)
{
	return UNLIKELY(number.kind == NUMBER_BIG) ? number_copy(number, &readings->memory) : number;
}

void readings_add(struct readings *readings, struct batch *batch, struct reading_rows rows)
{
	const size_t counters = readings->counters, stride = stride_of(readings);
	uint32_t *const ids = BATCH_VECTOR(batch, uint32_t);
	readings->series.value_size = sizeof(struct chunk *);
	readings->series.trims = true;
	keymap_add_all(&readings->series, rows.series, batch->count, ids);
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row] && batch->times[row] >= rows.since)
			continue;
		struct reading *const reading = append(readings, keymap_value(&readings->series, ids[row]), stride);
		reading->time = batch->times[row];
		for (size_t i = 0; i < counters; i++)
			reading->values[i] =
			        rows.values[i] ? kept_number(readings, rows.values[i][row]) : (struct number){ 0 };
		if (readings->has_buckets)
			memcpy(&reading->values[counters], &rows.buckets[row], sizeof(instant));
	}
}

/* Appends those from `from` up to `to`, last read first. */
static void list_backwards(const struct readings *readings, size_t id, instant from, instant to, reading_order *order)
{
	const size_t stride = stride_of(readings);
	for (struct chunk *chunk = *(struct chunk **)keymap_value(&readings->series, id); chunk; chunk = chunk->older) {
		for (size_t at = chunk->used; at > 0;) {
			struct reading *const reading = reading_at(chunk, at -= stride);
			if (reading->time >= from && reading->time < to)
				LIST_ADD(*order, (struct sort_item){ .item = reading });
		}
	}
}

void readings_keep_from(struct readings *readings, instant bound)
{
	const size_t stride = stride_of(readings);
	struct readings kept = { readings->counters, readings->has_buckets,
		                 .series.value_size = sizeof(struct chunk *) };
	reading_order later = { 0 };
	for (size_t id = 0; bound != END_OF_TIME && id < readings->series.keys.count; id++) {
		list_backwards(readings, id, bound, END_OF_TIME, &later);
		struct chunk **const newest =
		        later.count > 0 ? keymap_value_of(&kept.series, readings->series.keys.at[id]) : NULL;
		while (later.count > 0) {
			struct reading *const reading =
			        memcpy(append(&kept, newest, stride), later.at[--later.count].item, stride);
			for (size_t i = 0; i < kept.counters; i++)
				reading->values[i] = kept_number(&kept, reading->values[i]);
		}
	}
	free(later.at);
	keymap_free(&readings->series);
	arena_free(&readings->memory);
	*readings = kept;
}

instant reading_bucket(const struct readings *readings, const struct reading *reading)
{
	instant bucket;
	memcpy(&bucket, &reading->values[readings->counters], sizeof bucket);
	return bucket;
}

static uint64_t reading_word(const void *context, const void *item, size_t depth)
{
	const struct readings *const readings = context;
	const struct reading *const reading = item;
	if (depth >= 2)
		return wide_order_word(reading_bucket(readings, reading), 0, depth - 2);
	return wide_order_word(reading->time, 0, depth) | readings->has_buckets;
}

void readings_order(const struct readings *parts, size_t part_count, struct span series, instant bound,
                    reading_order *order)
{
	order->count = 0;
	for (const struct readings *part = parts; part < parts + part_count; part++) {
		const size_t id = keymap_find(&part->series, series);
		if (id != NO_KEY)
			list_backwards(part, id, NO_TIME, bound, order);
	}
	reverse_items(order->at, order->count);
	sort_items(order->at, order->count, reading_word, parts, 1);
}

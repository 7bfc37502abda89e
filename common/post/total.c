#include "post/total.h"

#include "value/number_codec.h"

#include <stdlib.h>

struct total_stage {
	struct stage stage;
	const struct schema *schema;
	LIST(size_t) columns;
	struct keymap totals; /* for each key, a sum for each column */
};

static void push(struct stage *stage, struct batch *batch)
{
	struct total_stage *const own = (struct total_stage *)stage;
	const struct span *const keys = schema_join_keys(own->schema, batch);
	uint32_t *const ids = BATCH_VECTOR(batch, uint32_t);
	worker_await_turn(batch->worker);
	keymap_add_all(&own->totals, keys, batch->count, ids);
	for (size_t i = 0; i < own->columns.count; i++) {
		struct number *const values = batch->numbers[own->columns.at[i]];
		for (size_t row = 0; row < batch->count; row++) {
			struct sum *const total = (struct sum *)keymap_value(&own->totals, ids[row]) + i;
			sum_add(total, values[row]);
			values[row] = sum_count(total) > 0 ? sum_total(total, &batch->scratch) : number_small(0, 0);
		}
	}
	stage_push(stage->next, batch);
}

static void save(struct stage *stage, instant watermark, struct buf *out)
{
	(void)watermark;
	const struct total_stage *const own = (struct total_stage *)stage;
	encode_uint(out, own->totals.keys.count);
	for (size_t id = 0; id < own->totals.keys.count; id++) {
		encode_text(out, own->totals.keys.at[id]);
		for (size_t i = 0; i < own->columns.count; i++)
			encode_sum(out, (struct sum *)keymap_value(&own->totals, id) + i);
	}
}

static void restore(struct stage *stage, struct decoder *in)
{
	struct total_stage *const own = (struct total_stage *)stage;
	for (size_t left = decode_count(in); left > 0 && !in->failed; left--) {
		struct sum *const totals = keymap_value_of(&own->totals, decode_text(in));
		for (size_t i = 0; i < own->columns.count; i++)
			decode_sum(in, &totals[i]);
	}
}

static void release(struct stage *stage)
{
	struct total_stage *const own = (struct total_stage *)stage;
	for (size_t id = 0; id < own->totals.keys.count; id++)
		for (size_t i = 0; i < own->columns.count; i++)
			sum_release((struct sum *)keymap_value(&own->totals, id) + i);
	keymap_free(&own->totals);
	free(own->columns.at);
}

struct stage *total_stage_new(const struct schema *schema, const size_t *columns, size_t count)
{
	static const struct stage_ops ops = {
		.push = push, .section = "totals", .restore = restore, .save = save, .release = release
	};
	struct total_stage *const stage = STAGE_NEW(struct total_stage, &ops);
	stage->schema = schema;
	for (size_t i = 0; i < count; i++)
		LIST_ADD(stage->columns, columns[i]);
	stage->totals.value_size = count * sizeof(struct sum);
	return &stage->stage;
}

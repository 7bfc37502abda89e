#include "table/stage.h"

#include <stdlib.h>

void *stage_new(size_t size, const struct stage_ops *ops)
{
	struct stage *const stage = allocate(1, size);
	stage->ops = ops;
	return stage;
}

void stage_append(struct stage **first, struct stage *stage)
{
	while (*first)
		first = &(*first)->next;
	*first = stage;
}

void stage_open(struct stage *stage)
{
	if (stage && stage->ops->open)
		stage->ops->open(stage);
	else if (stage && !stage->ops->holds_rows)
		stage_open(stage->next);
}

void stage_push(struct stage *stage, struct batch *batch)
{
	if (stage && batch->count > 0)
		stage->ops->push(stage, batch);
}

void stage_flush(struct stage *stage, struct worker *worker)
{
	if (stage && stage->ops->flush)
		stage->ops->flush(stage, worker);
	else if (stage && !stage->ops->holds_rows)
		stage_flush(stage->next, worker);
}

instant stage_advance(struct stage *stage, instant watermark)
{
	if (!stage)
		return END_OF_TIME;
	return stage->ops->advance ? stage->ops->advance(stage, watermark) : stage_advance(stage->next, watermark);
}

duration stage_idle(struct stage *stage, duration waited)
{
	if (!stage)
		return END_OF_TIME;
	return stage->ops->idle ? stage->ops->idle(stage, waited) : stage_idle(stage->next, waited);
}

void stage_finish(struct stage *stage)
{
	if (stage && stage->ops->finish)
		stage->ops->finish(stage);
	else if (stage)
		stage_finish(stage->next);
}

void stage_free(struct stage *stage)
{
	while (stage) {
		struct stage *const next = stage->next;
		if (stage->ops->release)
			stage->ops->release(stage);
		free(stage);
		stage = next;
	}
}

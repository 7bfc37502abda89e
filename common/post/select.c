#include "post/select.h"

#include <stdlib.h>

struct select_stage {
	struct stage stage;
	struct selection selection;
	size_t *sources;
	size_t threads;
	struct batch **views; /* one for each thread */
};

void select_rows(struct selection selection, const struct batch *batch, struct batch *view)
{
	batch_clear(view);
	for (size_t column = 0; column < selection.count; column++) {
		const size_t source = selection.sources[column];
		if (source == NO_COLUMN)
			continue;
		/* Otherwise the view keeps any vector that a later stage split its rows into. */
		if (batch->cells[source])
			view->cells[column] = batch->cells[source];
		view->numbers[column] = batch->numbers[source];
		view->instants[column] = batch->instants[source];
	}
	memcpy(view->lines, batch->lines, batch->count * sizeof *view->lines);
	if (selection.row_width > 0)
		view->rows = batch->rows == batch->lines ? view->lines : batch->rows;
	view->row_width = selection.row_width;
	view->count = batch->count;
	view->position = batch->position;
	view->times = batch->times;
	view->time_shifts = batch->time_shifts;
	view->shifted_typing = batch->shifted_typing;
	view->worker = batch->worker;
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct select_stage *const own = (struct select_stage *)stage;
	struct batch **const view = &own->views[batch->worker->index];
	if (!*view)
		*view = batch_new(own->selection.count, batch->capacity, batch->worker);
	batch_remove_dropped(batch);
	select_rows(own->selection, batch, *view);
	stage_push(stage->next, *view);
}

static void release(struct stage *stage)
{
	struct select_stage *const own = (struct select_stage *)stage;
	for (size_t thread = 0; thread < own->threads; thread++)
		batch_free(own->views[thread]);
	free(own->views);
	free(own->sources);
}

struct stage *select_stage_new(struct selection selection, size_t threads)
{
	static const struct stage_ops ops = { .push = push, .release = release };
	struct select_stage *const stage = STAGE_NEW(struct select_stage, &ops);
	stage->sources = NEW(size_t, selection.count);
	for (size_t column = 0; column < selection.count; column++)
		stage->sources[column] = selection.sources[column];
	stage->selection = selection;
	stage->selection.sources = stage->sources;
	stage->threads = threads;
	stage->views = NEW(struct batch *, threads);
	return &stage->stage;
}

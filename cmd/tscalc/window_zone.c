#include "window_zone.h"

#define UTC_OFFSET "+00:00"

struct offset_watch {
	struct stage stage;
	size_t column;
	struct span name;
	const struct time_form *form;
	char offset[sizeof UTC_OFFSET];
};

/* As the tools write it at the end of a time. */
static struct span offset_of(struct span cell)
{
	cell = span_trim(cell);
	if (cell.len <= sizeof UTC_OFFSET)
		return SPAN(UTC_OFFSET);
	const struct span end = span_after(cell, cell.len - strlen(UTC_OFFSET));
	return (end.ptr[0] == '+' || end.ptr[0] == '-') && end.ptr[3] == ':' ? end : SPAN(UTC_OFFSET);
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct offset_watch *const own = (struct offset_watch *)stage;
	const struct span *const cells = batch->cells[own->column];
	for (size_t row = 0; row < batch->count; row++) {
		if (LIKELY(memcmp(offset_of(cells[row]).ptr, own->offset, strlen(UTC_OFFSET)) == 0))
			continue;
		struct timestamp stamp;
		if (timestamp_parse(own->form, cells[row], &stamp))
			continue; /* a bad row, which the next stage reports */
		batch_reject(batch, row,
		             (struct bad_row){
		                     .column = own->name,
		                     .text = cells[row],
		                     .problem = "has another offset than the first window, so days differ in length",
		                     .hint = "-z names the zone of the windows",
		                     .severity = BAD_USAGE });
	}
	stage_push(stage->next, batch);
}

const struct zone *window_zone_bind(struct run *run, size_t column)
{
	static const struct stage_ops ops = { .push = push };
	struct offset_watch *const watch = STAGE_NEW(struct offset_watch, &ops);
	const struct batch *const sample = run_await_sample(run, 1);
	watch->column = column;
	watch->name = run_schema(run)->columns.at[column].name;
	watch->form = &run_schema(run)->form;
	memcpy(watch->offset, offset_of(sample->count > 0 ? sample->cells[column][0] : EMPTY_SPAN).ptr,
	       strlen(UTC_OFFSET));
	run_add_filter(run, &watch->stage);
	const struct zone *const zone = zone_open(watch->offset);
	return zone ? zone : zone_utc();
}

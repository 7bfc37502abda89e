/* An input that is resumed in a repeated hour needs the order of the rows before it, which no earlier run keeps. So
 * those are read again, for their times alone. That happens in two hours of the year. */
#include "input/parser.h"
#include "run/internal.h"
#include "run/time_order.h"

static void follow_cell(struct file_order *order, const struct time_form *form, struct span cell)
{
	struct timestamp stamp;
	if (timestamp_parse(form, cell, &stamp))
		return;
	const struct repeated_time time = { stamp.zone, stamp.time, order->previous };
	order->previous = stamp.time;
	if (!stamp.repeated)
		return;
	hour_visit_follow(&order->visit, time);
	if (order->visit.phase == VISIT_LATER)
		order->previous += repeated_time_shift(time) * SECOND;
}

static struct file_order follow_rows(struct input *input, const struct time_column *time, const struct time_form *form)
{
	struct file_order order = { .previous = NO_TIME };
	struct worker worker = { 0 };
	struct parser *const parser = input_new_parser(input);
	struct batch *const batch = batch_new(input_schema(input)->columns.count, batch_capacity(time->count), &worker);
	struct block block = { 0 };
	while (input_next(input, &block, NO_TIMEOUT)) {
		/* Its warnings and bad rows were reported when it was first read. */
		if (block.status != EXIT_OK)
			block_report(&block);
		parser_start(parser, block.text, block.layout);
		while (!parser_is_done(parser) && !worker.stopped) {
			batch_clear(batch);
			parser_fill(parser, batch);
			worker_forget_bad(&worker);
			const struct span *const cells = batch->count > 0 ? time_column_cells(time, batch) : NULL;
			for (size_t row = 0; row < batch->count; row++)
				follow_cell(&order, form, cells[row]);
		}
	}
	block_free(&block);
	batch_free(batch);
	parser_free(parser);
	worker_release(&worker);
	return order;
}

/* The run's time column in another input of the same file, or none. */
static struct time_column same_time_column(const struct run *run, struct input *input)
{
	struct time_column time = run->time;
	for (size_t i = 0; i < time.count; i++) {
		time.columns[i] = schema_find(input_schema(input), run->schema->columns.at[time.columns[i]].name);
		if (time.columns[i] == NO_COLUMN)
			return (struct time_column){ .count = 0 };
		projection_add(input_projection(input), time.columns[i]);
	}
	return time;
}

struct file_order order_of_skipped_rows(const struct run *run, const struct source *source,
                                        const struct time_form *form)
{
	struct file_order order = { .previous = NO_TIME };
	if (source->resume_at == 0 || source->size == 0)
		return order;
	const struct source skipped = { .path = source->path, .fd = source->fd, .size = source->resume_at };
	struct input_options options = run->settings->input;
	options.sources = &skipped;
	options.source_count = 1;
	options.end_fd = -1;
	options.timeout = NULL;
	struct input *const input = input_open(&options);
	const struct time_column time = same_time_column(run, input);
	if (time.count > 0)
		order = follow_rows(input, &time, form);
	input_close(input);
	return order;
}

#include "base/cell_text.h"
#include "input/error_line.h"
#include "output/format.h"
#include "output/guard.h"
#include "output/stdout.h"

#include <stdlib.h>

static bool is_tsv(const struct writer *writer)
{
	return writer->options.format == &tsv_output;
}

static bool is_guarded(const struct writer *writer)
{
	return !writer->options.format->is_for_people && !writer->options.sink.write;
}

static void write_out(const struct writer *writer, struct span text)
{
	const struct sink sink = writer->options.sink;
	if (text.len == 0)
		return;
	if (sink.write)
		sink.write(sink.target, text);
	else if (is_guarded(writer))
		guard_write(text);
	else
		stdout_write(text);
}

static void deliver(struct writer *writer, struct span text)
{
	if (text.len == 0)
		return;
	if (!writer->has_written)
		write_out(writer, buf_span(&writer->header));
	writer->has_written = true;
	write_out(writer, text);
}

void writer_drain(struct writer *writer, struct buf *out)
{
	deliver(writer, buf_span(out));
	out->len = 0;
}

/* A stage that multiplies rows may make far more of one stretch than should be held. */
static void drain_if_full(struct writer *writer, const struct worker *worker)
{
	enum { FULL = 512 << 10 };
	struct buf *const out = &writer->locals[worker->index].out;
	if (out->len < FULL)
		return;
	worker_await_turn(worker);
	writer_drain(writer, out);
}

static void start_guard(const struct writer *writer)
{
	struct buf line = { 0 };
	if (writer->options.format->error_line)
		writer->options.format->error_line(writer, &line);
	else
		error_line_make(&line, tool_name, writer->shown.count, '\t');
	guard_begin(buf_span(&line));
	buf_free(&line);
}

static void open_writer(struct stage *stage)
{
	struct writer *const writer = (struct writer *)stage;
	for (size_t column = 0; column < writer->schema->columns.count; column++)
		if (writer->schema->columns.at[column].role != COLUMN_HIDDEN)
			LIST_ADD(writer->shown, column);
	if (is_guarded(writer))
		start_guard(writer);
	writer->options.format->begin(writer, &writer->header);
	if (writer->options.exit_status)
		return;
	write_out(writer, buf_span(&writer->header));
	writer->header.len = 0;
}

static void push(struct stage *stage, struct batch *batch)
{
	struct writer *const writer = (struct writer *)stage;
	batch_remove_dropped(batch);
	if (batch->count == 0)
		return;
	if (!writer->has_rows)
		writer->has_rows = true;
	if (!is_tsv(writer))
		batch_split_rows(batch);
	writer->options.format->write(writer, batch, &writer->locals[batch->worker->index].out);
	drain_if_full(writer, batch->worker);
}

static void flush(struct stage *stage, struct worker *worker)
{
	struct writer *const writer = (struct writer *)stage;
	writer_drain(writer, &writer->locals[worker->index].out);
}

static duration idle(struct stage *stage, duration waited)
{
	struct writer *const writer = (struct writer *)stage;
	if (!writer->options.format->idle)
		return END_OF_TIME;
	struct buf out = { 0 };
	const duration timeout = writer->options.format->idle(writer, waited, &out);
	writer_drain(writer, &out);
	buf_free(&out);
	return timeout;
}

static void finish(struct stage *stage)
{
	struct writer *const writer = (struct writer *)stage;
	if (writer->options.format->finish)
		writer->options.format->finish(writer, &writer->locals->out);
	if (writer->has_rows || !writer->options.exit_status)
		writer_drain(writer, &writer->locals->out);
	if (is_guarded(writer))
		guard_end();
	if (!writer->options.sink.write)
		stdout_close(writer->options.exit_status && !writer->has_written ? EXIT_NO_ROWS : EXIT_OK);
}

static void release(struct stage *stage)
{
	struct writer *const writer = (struct writer *)stage;
	for (struct writer_local *local = writer->locals; local < writer->locals + writer->threads; local++) {
		buf_free(&local->out);
		buf_free(&local->lines);
		buf_free(&local->cell);
		time_writer_free(local->times);
		batch_free(local->batch);
	}
	free(writer->locals);
	free(writer->shown.at);
	buf_free(&writer->header);
	free(writer->own);
}

struct stage *writer_new(const struct output_options *options, const struct schema *schema, size_t threads)
{
	static const struct stage_ops ops = {
		.open = open_writer, .push = push, .flush = flush, .idle = idle, .finish = finish, .release = release
	};
	struct writer *const writer = STAGE_NEW(struct writer, &ops);
	writer->options = *options;
	if (!options->format)
		writer->options.format = &tsv_output;
	writer->schema = schema;
	writer->locals = NEW(struct writer_local, threads);
	writer->threads = threads;
	writer->own = allocate(1, writer->options.format->own_size);
	if (writer->options.format->check)
		writer->options.format->check(schema);
	return &writer->stage;
}

struct buf *writer_lines(struct stage *stage, const struct worker *worker)
{
	const struct writer *const writer = (struct writer *)stage;
	struct writer_local *const local = &writer->locals[worker->index];
	return is_tsv(writer) ? &local->out : &local->lines;
}

static void push_lines(struct writer *writer, struct worker *worker, struct span lines)
{
	struct writer_local *const local = &writer->locals[worker->index];
	const size_t columns = writer->schema->columns.count;
	if (!local->batch)
		local->batch = batch_new(columns, batch_capacity(columns), worker);
	struct batch *const batch = local->batch;
	batch->worker = worker;
	batch->row_width = columns;
	while (lines.len > 0) {
		batch_clear(batch);
		batch->rows = batch->lines;
		while (lines.len > 0 && batch->count < batch->capacity) {
			const char *const end = find_byte(lines.ptr, span_end(lines), '\n');
			batch->rows[batch->count++] = span_between(lines.ptr, end);
			lines = span_between(end + 1, span_end(lines));
		}
		push(&writer->stage, batch);
	}
}

void writer_commit_lines(struct stage *stage, struct worker *worker)
{
	struct writer *const writer = (struct writer *)stage;
	struct buf *const lines = &writer->locals[worker->index].lines;
	if (lines->len > 0)
		push_lines(writer, worker, buf_span(lines));
	lines->len = 0;
	drain_if_full(writer, worker);
}

static void write_lines(void *target, struct span lines)
{
	struct writer *const writer = target;
	struct worker alone = { 0 };
	if (is_tsv(writer)) {
		deliver(writer, lines);
		return;
	}
	push_lines(writer, &alone, lines);
	flush(&writer->stage, &alone);
}

struct sink writer_sink(struct stage *writer)
{
	return (struct sink){ write_lines, writer };
}

struct span writer_time_text(const struct writer *writer, const struct worker *worker, instant time)
{
	struct writer_local *const local = &writer->locals[worker->index];
	if (UNLIKELY(!local->times))
		local->times = time_writer_new(writer->schema->time_style);
	return time_writer_text(local->times, time);
}

struct span writer_made_cell(const struct writer *writer, const struct batch *batch, size_t column, size_t row)
{
	struct buf *const cell = &writer->locals[batch->worker->index].cell;
	cell->len = 0;
	writer_add_cell(writer, batch, column, row, cell);
	return buf_span(cell);
}

struct span writer_name(const struct writer *writer, size_t column, struct arena *arena)
{
	return cell_decode(writer->schema->columns.at[column].name, arena);
}

bool writer_is_numeric(const struct writer *writer, size_t column)
{
	const enum type type = writer->schema->columns.at[column].typing->type;
	return type == TYPE_NUMBER || type == TYPE_UNKNOWN;
}

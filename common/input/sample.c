#include "input/sample.h"

#include "input/parser.h"

/* A stream may come a line at a time, so a small block does not keep its large buffer. */
static void shrink(struct block *block)
{
	if (block->joined.ptr || block->text.len > block->piece.capacity / 2)
		return;
	struct buf text = { 0 };
	buf_add(&text, block->text);
	buf_free(&block->piece);
	block->piece = text;
	block->text = buf_span(&text);
	block->piece.len = 0; /* it is room, which the next block may use again */
}

bool input_hold_block(struct input *input)
{
	if (input->at_end || input->timed_out)
		return false;
	duration timeout = NO_TIMEOUT;
	if (input->options.timeout && input->rows_seen > 0)
		timeout = MAX(0, input->options.timeout(input->options.context, input));
	struct block block = { 0 };
	input->at_end = !blocks_next(input->blocks, &block, timeout);
	if (input->at_end)
		return false;
	input->timed_out = timeout != NO_TIMEOUT && block.bytes_read == 0 && block.waited >= timeout;
	input->silence = block.text.len > 0 ? 0 : input->silence + block.waited;
	input->waited += block.waited;
	shrink(&block);
	LIST_ADD(input->held, block);
	return true;
}

/* Bad rows count towards the sample, so that little is held. The first good row is looked for a while longer, since
 * nothing can be learnt without one. */
static bool may_look_further(const struct input *input)
{
	enum { BYTES_BEFORE_FIRST_ROW = 256 << 10 };
	return !input->met_fatal_line && (input->rows_seen + input->bad_rows_seen < SAMPLE_ROWS ||
	                                  (input->rows_seen == 0 && input->bad_bytes_seen < BYTES_BEFORE_FIRST_ROW));
}

void input_look_ahead(struct input *input, size_t rows)
{
	struct batch *const batch = input->explored;
	while (input->rows_seen < rows && may_look_further(input)) {
		while (parser_is_done(input->explorer)) {
			if (input->next_to_explore == input->held.count && !input_hold_block(input))
				return;
			const struct block *const block = &input->held.at[input->next_to_explore++];
			parser_start(input->explorer, block->text, block->layout);
		}
		batch_clear(batch);
		worker_forget_bad(batch->worker);
		parser_fill(input->explorer, batch);
		input->rows_seen += batch->count;
		input->bad_rows_seen += batch->worker->bad.count;
		for (size_t i = 0; i < batch->worker->bad.count; i++) {
			input->bad_bytes_seen += batch->worker->bad.at[i].line.len + 1;
			input->met_fatal_line |= batch->worker->bad.at[i].severity != BAD_ROW;
		}
	}
}

struct batch *input_parse_held(struct input *input, size_t rows, size_t only)
{
	worker_forget_bad(&input->sampling);
	struct batch *const batch =
	        batch_new(input->columns.schema.columns.count, MIN(rows, input->rows_seen), &input->sampling);
	struct parser *const parser = input_new_parser(input);
	parser->sampling = true;
	for (size_t column = 0; column < batch->column_count; column++)
		if (only == NO_COLUMN || column == only)
			batch_cells(batch, column);
	for (size_t i = 0; i < input->held.count; i++) {
		parser_start(parser, input->held.at[i].text, input->held.at[i].layout);
		while (batch->count < batch->capacity && !batch->worker->stopped && !parser_is_done(parser))
			parser_fill(parser, batch);
	}
	parser_free(parser);
	return batch;
}

struct batch *input_await_sample(struct input *input, size_t rows)
{
	if (rows > input->sample_wanted || input->sample->column_count < input->columns.schema.columns.count) {
		input_look_ahead(input, rows);
		batch_free(input->sample);
		input->sample = input_parse_held(input, rows, NO_COLUMN);
		input->sample_wanted = rows;
	}
	return input->sample;
}

struct batch *input_sample_so_far(struct input *input, duration *silence)
{
	*silence = input->silence;
	return input_parse_held(input, SAMPLE_ROWS, NO_COLUMN);
}

/* Sparse JSON may have thousands of columns, and a cell for each in every row would be far more than the text. So the
 * first few columns get a pass of their own. */
struct batch *input_await_column(struct input *input, size_t column)
{
	enum { NARROW_SAMPLES_MAX = 16, FEW_COLUMNS = 64 };
	if (input->columns.schema.columns.count <= FEW_COLUMNS || input->narrow_samples_taken == NARROW_SAMPLES_MAX)
		return input_await_sample(input, SAMPLE_ROWS);
	input->narrow_samples_taken++;
	input_look_ahead(input, SAMPLE_ROWS);
	batch_free(input->narrow_sample);
	return input->narrow_sample = input_parse_held(input, SAMPLE_ROWS, column);
}

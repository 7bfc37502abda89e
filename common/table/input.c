#include "table/input.h"

#include "table/layout.h"
#include "table/parser.h"

#include <stdlib.h>

struct input {
	struct input_call call;
	struct table table;
	struct blocks *blocks;

	LIST(struct block) held;
	atomic_size_t next_held;
	bool at_end, out_of_patience;
	duration silence; /* since the last held block */

	/* Goes through the held blocks once, counting records and finding columns. */
	struct parser *explorer;
	struct batch *explored;
	size_t next_to_explore, rows_seen, bad_rows_seen;

	struct batch *sample;
	size_t sample_wanted;
};

void block_report(const struct block *block)
{
	const int len = (int)block->message.len;
	if (block->status != EXIT_FINE)
		fail(block->status, "%s: %.*s", block->file, len, block->message.ptr);
	if (len > 0)
		note("%s: %.*s", block->file, len, block->message.ptr);
}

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

static bool hold_block(struct input *input)
{
	duration patience = NO_HURRY;
	if (input->call.patience && input->rows_seen > 0 && !input->at_end && !input->out_of_patience)
		patience = MAX(0, input->call.patience(input->call.context, input));
	struct block block = { 0 };
	input->at_end = input->at_end || (!input->out_of_patience && !blocks_next(input->blocks, &block, patience));
	if (input->at_end || input->out_of_patience)
		return false;
	input->out_of_patience = patience != NO_HURRY && block.bytes_read == 0 && block.waited >= patience;
	input->silence = block.text.len > 0 ? 0 : input->silence + block.waited;
	shrink(&block);
	LIST_ADD(input->held, block);
	return true;
}

static void look_ahead(struct input *input, size_t rows)
{
	struct batch *const batch = input->explored;
	while (input->rows_seen < rows && input->rows_seen + input->bad_rows_seen < SAMPLE_ROWS) {
		while (parser_is_done(input->explorer)) {
			if (input->next_to_explore == input->held.count && !hold_block(input))
				return;
			const struct block *const block = &input->held.at[input->next_to_explore++];
			parser_start(input->explorer, block->text, block->layout);
		}
		batch_clear(batch);
		batch_forget_bad(batch);
		parser_fill(input->explorer, batch);
		input->rows_seen += batch->count;
		input->bad_rows_seen += batch->bad.count;
		if (batch->stopped)
			input->bad_rows_seen = SAMPLE_ROWS;
	}
}

static struct batch *parse_held(const struct input *input, size_t rows)
{
	struct batch *const batch = batch_new(input->table.columns.count, MIN(rows, input->rows_seen));
	struct parser *const parser = parser_new(&input->call.settings, input_table(input));
	parser->sampling = true;
	for (size_t column = 0; column < batch->column_count; column++)
		batch_use_column(batch, column);
	for (size_t i = 0; i < input->held.count; i++) {
		parser_start(parser, input->held.at[i].text, input->held.at[i].layout);
		while (batch->count < batch->capacity && !batch->stopped && !parser_is_done(parser))
			parser_fill(parser, batch);
	}
	parser_free(parser);
	return batch;
}

struct batch *input_sample(struct input *input, size_t rows)
{
	if (rows > input->sample_wanted || input->sample->column_count < input->table.columns.count) {
		look_ahead(input, rows);
		batch_free(input->sample);
		input->sample = parse_held(input, rows);
		input->sample_wanted = rows;
	}
	return input->sample;
}

struct batch *input_sample_so_far(const struct input *input, duration *silence)
{
	*silence = input->silence;
	return parse_held(input, SAMPLE_ROWS);
}

static const struct span *sample_column(struct typing *typing, size_t *count)
{
	const struct batch *const sample = input_sample(typing->source, SAMPLE_ROWS);
	*count = sample->count;
	return sample->cells[typing->column];
}

static void add_stated_columns(struct input *input)
{
	const struct input_settings *const settings = &input->call.settings;
	for (const struct fixed_column *fixed = settings->format->columns; fixed && fixed->name; fixed++) {
		const size_t column = table_add(&input->table, span_of(fixed->name));
		typing_declare(input->table.columns.at[column].typing, fixed->type);
	}
	struct span names = settings->columns ? span_of(settings->columns) : (struct span){ 0 }, name;
	while (span_split(&names, ',', &name))
		if (names.ptr || span_trim(name).len > 0)
			table_add(&input->table, span_trim(name));
}

/* The first block that has a layout, or NULL. */
static const struct block *first_laid_out(const struct input *input)
{
	for (size_t i = 0; i < input->held.count; i++)
		if (input->held.at[i].layout)
			return &input->held.at[i];
	return NULL;
}

static void refuse_title(struct input *input, const struct layout *layout, const char *file)
{
	enum { ENOUGH_TEXT = 1 << 16 };
	struct buf rows = { 0 };
	for (size_t i = 0; i < input->held.count && rows.len < ENOUGH_TEXT; i++)
		buf_add(&rows,
		        (struct span){ input->held.at[i].text.ptr, MIN(input->held.at[i].text.len, ENOUGH_TEXT) });
	if (header_is_title(layout, buf_span(&rows), &input->table.form))
		fail(EXIT_DATA, "%s: \"%s\" looks like a title above the header (remove it, or start it with #)", file,
		     show(layout->header).text);
	buf_free(&rows);
}

/* Spreadsheets and scripts often end every line with a separator. */
static void drop_empty_last_columns(struct input *input)
{
	struct table *const table = &input->table;
	while (table->columns.count > 1 && table->columns.at[table->columns.count - 1].name.len == 0) {
		const struct batch *const sample = input_sample(input, SAMPLE_ROWS);
		for (size_t row = 0; row < sample->count; row++)
			if (span_trim(sample->cells[table->columns.count - 1][row]).len > 0)
				return;
		table->columns.count--;
	}
}

static void learn_columns(struct input *input)
{
	const struct input_settings *const settings = &input->call.settings;
	struct table *const table = &input->table;
	look_ahead(input, 1);
	const struct block *const first = first_laid_out(input);
	const struct layout *const layout = first ? first->layout : NULL;
	const char *const file = first ? first->file : NULL;
	const bool names_in_rows = settings->format->names_in_rows || (layout && layout->by_name);
	table->is_by_name = names_in_rows;
	if (layout && layout->w3c && !input->call.zone_is_given) {
		table->form.zone = zone_utc();
		for (size_t column = 0; column < table->columns.count; column++)
			table->columns.at[column].typing->form.zone = table->form.zone;
	}
	if (names_in_rows && !settings->columns)
		look_ahead(input, SAMPLE_ROWS);
	input->explorer->discovering = false;
	if (layout) {
		if (input->call.sources[0].resume_at == 0)
			refuse_title(input, layout, file);
		drop_empty_last_columns(input);
	}
	if (table->columns.count > 0)
		return;
	for (size_t i = 0; i < input->held.count; i++)
		if (input->held.at[i].status != EXIT_FINE)
			block_report(&input->held.at[i]);
	if (!names_in_rows && !settings->no_header && input->call.end_fd < 0)
		fail(EXIT_DATA, "%s: no header", input->held.at[0].file);
	table->open_ended = true;
}

struct input *input_open(const struct input_call *call)
{
	struct input *const input = NEW(struct input, 1);
	input->call = *call;
	input->table =
	        (struct table){ .nulls = call->nulls, .form = call->form, .sample = sample_column, .source = input };
	input->blocks = blocks_open(call->sources, call->source_count, &input->call.settings, &input->table);
	blocks_end_upon(input->blocks, call->end_fd);
	input->explorer = parser_new(&input->call.settings, &input->table);
	input->explorer->discovering = input->explorer->sampling = true;
	input->explored = batch_new(0, 1); /* a row at a time, so that it stops at just the last one wanted */
	add_stated_columns(input);
	learn_columns(input);
	return input;
}

void input_close(struct input *input)
{
	for (size_t i = 0; i < input->held.count; i++)
		block_free(&input->held.at[i]);
	free(input->held.at);
	parser_free(input->explorer);
	batch_free(input->explored);
	batch_free(input->sample);
	blocks_close(input->blocks);
	table_free(&input->table);
	free(input);
}

struct table *input_table(const struct input *input)
{
	return (struct table *)&input->table;
}

uint64_t input_total_bytes(const struct input *input)
{
	return blocks_total_bytes(input->blocks);
}

bool input_next(struct input *input, struct block *block, duration patience)
{
	const size_t next = input->next_held < input->held.count ? input->next_held++ : input->held.count;
	if (next >= input->held.count)
		return blocks_next(input->blocks, block, patience);
	block_free(block);
	*block = input->held.at[next];
	input->held.at[next] = (struct block){ 0 };
	return true;
}

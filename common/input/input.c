#include "input/input.h"

#include "input/parser.h"
#include "input/title.h"

#include <stdlib.h>

struct input {
	struct input_options call;
	struct table table;
	struct blocks *blocks;

	LIST(struct block) held;
	atomic_size_t next_held;
	bool at_end, timed_out;
	duration silence; /* since the last held block */

	/* Goes through the held blocks once, counting records and finding columns. */
	struct parser *explorer;
	struct batch *explored;
	size_t next_to_explore, rows_seen, bad_rows_seen, bad_bytes_seen;
	bool met_fatal_line;

	struct batch *sample;
	size_t sample_wanted;
	struct batch *narrow_sample; /* of one column */
	size_t narrow_samples_taken;
};

void block_report(const struct block *block)
{
	const int len = (int)block->message.len;
	if (block->status != EXIT_OK)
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
	duration timeout = NO_TIMEOUT;
	if (input->call.timeout && input->rows_seen > 0 && !input->at_end && !input->timed_out)
		timeout = MAX(0, input->call.timeout(input->call.context, input));
	struct block block = { 0 };
	input->at_end = input->at_end || (!input->timed_out && !blocks_next(input->blocks, &block, timeout));
	if (input->at_end || input->timed_out)
		return false;
	input->timed_out = timeout != NO_TIMEOUT && block.bytes_read == 0 && block.waited >= timeout;
	input->silence = block.text.len > 0 ? 0 : input->silence + block.waited;
	shrink(&block);
	LIST_ADD(input->held, block);
	return true;
}

/* Bad rows count, so that little is held. Without a good one nothing is learnt, so that is sought for longer. */
static bool may_look_further(const struct input *input)
{
	enum { BYTES_BEFORE_FIRST_ROW = 256 << 10 };
	return !input->met_fatal_line && (input->rows_seen + input->bad_rows_seen < SAMPLE_ROWS ||
	                                  (input->rows_seen == 0 && input->bad_bytes_seen < BYTES_BEFORE_FIRST_ROW));
}

static void look_ahead(struct input *input, size_t rows)
{
	struct batch *const batch = input->explored;
	while (input->rows_seen < rows && may_look_further(input)) {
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
		for (size_t i = 0; i < batch->bad.count; i++) {
			input->bad_bytes_seen += batch->bad.at[i].line.len + 1;
			input->met_fatal_line |= batch->bad.at[i].severity != BAD_ROW;
		}
	}
}

/* With the cells of one column, or of all for NO_COLUMN. */
static struct batch *parse_held(const struct input *input, size_t rows, size_t only)
{
	struct batch *const batch = batch_new(input->table.columns.count, MIN(rows, input->rows_seen));
	struct parser *const parser = parser_new(&input->call.settings, input_table(input));
	parser->sampling = true;
	for (size_t column = 0; column < batch->column_count; column++)
		if (only == NO_COLUMN || column == only)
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
		input->sample = parse_held(input, rows, NO_COLUMN);
		input->sample_wanted = rows;
	}
	return input->sample;
}

struct batch *input_sample_so_far(const struct input *input, duration *silence)
{
	*silence = input->silence;
	return parse_held(input, SAMPLE_ROWS, NO_COLUMN);
}

/* A cell for every row and column may be far more than sparse JSON has, while a pass for each of many columns is slow.
 */
static const struct batch *sample_with(struct input *input, size_t column)
{
	enum { NARROW_SAMPLES_MAX = 16, FEW_COLUMNS = 64 };
	if (input->table.columns.count <= FEW_COLUMNS || input->narrow_samples_taken == NARROW_SAMPLES_MAX)
		return input_sample(input, SAMPLE_ROWS);
	input->narrow_samples_taken++;
	look_ahead(input, SAMPLE_ROWS);
	batch_free(input->narrow_sample);
	return input->narrow_sample = parse_held(input, SAMPLE_ROWS, column);
}

static const struct span *sample_column(struct typing *typing, size_t *count)
{
	const struct batch *const sample = sample_with(typing->source, typing->column);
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
	enum title_verdict verdict = NEEDS_MORE_LINES;
	for (size_t i = 0; verdict == NEEDS_MORE_LINES; i++) {
		const bool at_end = rows.len == ENOUGH_TEXT || (i == input->held.count && !hold_block(input));
		const struct span text = at_end ? EMPTY_SPAN : input->held.at[i].text;
		buf_add(&rows, (struct span){ text.ptr, MIN(text.len, ENOUGH_TEXT - rows.len) });
		verdict = title_judge(layout, buf_span(&rows), at_end, &input->table.form);
	}
	if (verdict == IS_TITLE)
		fail(EXIT_DATA, "%s: \"%s\" looks like a title above the header (remove it, or start it with #)", file,
		     show(layout->header).text);
	buf_free(&rows);
}

static bool last_column_is_empty(struct input *input, size_t rows)
{
	const struct batch *const sample = input_sample(input, rows);
	return count_filled(sample->cells[input->table.columns.count - 1], sample->count) == 0;
}

/* Spreadsheets and scripts often end every line with a separator. Under -N no name is missing to show how many. */
static void drop_empty_last_columns(struct input *input, const struct layout *layout)
{
	struct table *const table = &input->table;
	if (input->call.settings.no_header && !layout->by_name && table->columns.count > 1 && input->rows_seen > 0 &&
	    last_column_is_empty(input, 1) && last_column_is_empty(input, SAMPLE_ROWS))
		table->columns.count--;
	while (table->columns.count > 1 && table->columns.at[table->columns.count - 1].name.len == 0 &&
	       last_column_is_empty(input, SAMPLE_ROWS))
		table->columns.count--;
}

/* A name of -c that the first lines lack stands for one that they have in another letter case. */
static void match_picked_columns(struct input *input)
{
	struct table *const table = &input->table;
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *const column = &table->columns.at[i];
		if (!column->is_seen)
			look_ahead(input, SAMPLE_ROWS);
		if (!column->is_seen && column->other_case.ptr)
			table_add_name(table, i, column->other_case);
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
	if (names_in_rows && settings->columns)
		match_picked_columns(input);
	else if (names_in_rows)
		look_ahead(input, SAMPLE_ROWS);
	input->explorer->discovering = false;
	if (layout) {
		if (input->call.sources[0].resume_at == 0)
			refuse_title(input, layout, file);
		drop_empty_last_columns(input, layout);
	}
	if (table->columns.count > 0)
		return;
	for (size_t i = 0; i < input->held.count; i++)
		if (input->held.at[i].status != EXIT_OK)
			block_report(&input->held.at[i]);
	if (!names_in_rows && !settings->no_header && !table->is_live)
		fail(EXIT_DATA, "%s: no header", input->held.at[0].file);
	table->open_ended = true;
}

struct input *input_open(const struct input_options *call)
{
	struct input *const input = NEW(struct input, 1);
	input->call = *call;
	input->table =
	        (struct table){ .nulls = call->nulls, .form = call->form, .sample = sample_column, .source = input };
	input->table.is_live = call->end_fd >= 0;
	input->blocks = blocks_open(call->sources, call->source_count, &input->call.settings, &input->table);
	blocks_go_live(input->blocks, call->end_fd, call->record_pause);
	input->explorer = parser_new(&input->call.settings, &input->table);
	input->explorer->discovering = input->explorer->sampling = true;
	/* A row at a time, good or bad, so that it stops at just the last one wanted, wherever the blocks end. */
	input->explored = batch_new(0, 1);
	input->explored->stop_at_bad = true;
	add_stated_columns(input);
	learn_columns(input);
	return input;
}

void input_note_missing_columns(const struct input *input)
{
	const struct table *const table = &input->table;
	if (table->open_ended && (table->whole_rows || table->takes_any))
		note("the input has no rows, and so no columns to pass on (-c names them)");
	if (!table->is_by_name || !input->call.settings.columns || input->rows_seen == 0)
		return;
	for (size_t column = 0; column < table->columns.count; column++)
		if (!table->columns.at[column].is_seen)
			note("no row has \"%s\", which -c names", show(table->columns.at[column].name).text);
}

void input_close(struct input *input)
{
	for (size_t i = 0; i < input->held.count; i++)
		block_free(&input->held.at[i]);
	free(input->held.at);
	parser_free(input->explorer);
	batch_free(input->explored);
	batch_free(input->sample);
	batch_free(input->narrow_sample);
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
	return sources_total_bytes(input->call.sources, input->call.source_count);
}

bool input_next(struct input *input, struct block *block, duration timeout)
{
	const size_t next = input->next_held < input->held.count ? input->next_held++ : input->held.count;
	if (next >= input->held.count)
		return blocks_next(input->blocks, block, timeout);
	block_free(block);
	*block = input->held.at[next];
	input->held.at[next] = (struct block){ 0 };
	return true;
}

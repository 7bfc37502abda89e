#include "input/input.h"

#include "input/decimals.h"
#include "input/formats/cells.h"
#include "input/parser.h"
#include "input/sample.h"

#include <stdlib.h>

void block_report(const struct block *block)
{
	const int len = (int)block->message.len;
	if (block->status != EXIT_OK)
		fail(block->status, "%s: %.*s", block->file, len, block->message.ptr);
	if (len > 0)
		note("%s: %.*s", block->file, len, block->message.ptr);
}

static void add_fixed_columns(struct input *input)
{
	const struct fixed_column *fixed = input->options.settings.format->columns;
	for (; fixed && fixed->name; fixed++) {
		const size_t column = schema_add(&input->columns.schema, span_of(fixed->name));
		if (fixed->type != TYPE_UNKNOWN)
			typing_declare_by_user(input->columns.schema.columns.at[column].typing, fixed->type);
	}
}

/* Those of -c. */
static void add_named_columns(struct input *input)
{
	const struct input_settings *const settings = &input->options.settings;
	struct span names = settings->columns ? span_of(settings->columns) : (struct span){ 0 }, name;
	while (span_split(&names, ',', &name))
		if (names.ptr || span_trim(name).len > 0)
			schema_add(&input->columns.schema, span_trim(name));
	while (settings->columns && input->columns.picked.count < input->columns.schema.columns.count)
		LIST_ADD(input->columns.picked, (struct picked_column){ .is_seen = false });
}

/* The first block that has a layout, or NULL. */
static const struct block *first_laid_out(const struct input *input)
{
	for (size_t i = 0; i < input->held.count; i++)
		if (input->held.at[i].layout)
			return &input->held.at[i];
	return NULL;
}

static bool last_column_is_empty(struct input *input, size_t rows)
{
	const struct batch *const sample = input_await_sample(input, rows);
	return count_filled(sample->cells[input->columns.schema.columns.count - 1], sample->count) == 0;
}

/* Spreadsheets and scripts often end every line with separators. The header shows how many by its empty names; under
 * -N one is assumed at most. */
static void drop_empty_last_columns(struct input *input, const struct layout *layout)
{
	struct schema *const schema = &input->columns.schema;
	if (input->options.settings.no_header && !layout->by_name && schema->columns.count > 1 &&
	    input->rows_seen > 0 && last_column_is_empty(input, 1) && last_column_is_empty(input, SAMPLE_ROWS))
		schema->columns.count--;
	while (schema->columns.count > 1 && schema->columns.at[schema->columns.count - 1].name.len == 0 &&
	       last_column_is_empty(input, SAMPLE_ROWS))
		schema->columns.count--;
}

/* A name of -c that the first lines lack stands for one that they have in another letter case. */
static void match_picked_columns(struct input *input)
{
	struct schema *const schema = &input->columns.schema;
	for (size_t i = 0; i < input->columns.picked.count; i++) {
		const struct picked_column *const column = &input->columns.picked.at[i];
		if (!column->is_seen)
			input_look_ahead(input, SAMPLE_ROWS);
		if (!column->is_seen && column->other_case.ptr)
			schema_add_alias(schema, i, column->other_case);
	}
}

static bool has_known_shape(const struct input *input)
{
	return input->options.shape && input->options.shape->is_known;
}

static void learn_columns(struct input *input)
{
	const struct input_settings *const settings = &input->options.settings;
	struct schema *const schema = &input->columns.schema;
	input_look_ahead(input, 1);
	const struct block *const first = first_laid_out(input);
	const struct layout *const layout = first ? first->layout : NULL;
	const bool names_in_rows = settings->format->names_in_rows || (layout && layout->by_name);
	input->is_by_name = names_in_rows;
	schema->takes_new_names = settings->format->names_in_rows && !settings->columns;
	if (names_in_rows)
		schema->hint_for_missing = "; -c can name one that the first 1,000 lines lack";
	else if (settings->format->is_text_log && settings->format->columns)
		schema->hint_for_missing = "; --pattern names other fields, and man tslogs has examples";
	if (layout && layout->w3c && !layout->directives.is_local_time && !input->options.zone_is_given) {
		schema->form.zone = zone_utc();
		schema->form.zone_is_known = true;
		for (size_t column = 0; column < schema->columns.count; column++)
			schema->columns.at[column].typing->form.zone = schema->form.zone;
	}
	if (names_in_rows && settings->columns)
		match_picked_columns(input);
	else if (names_in_rows)
		input_look_ahead(input, SAMPLE_ROWS);
	input->explorer->discovering = false;
	if (has_known_shape(input))
		input_shape_fit_columns(input->options.shape, schema, settings->no_header, first ? first->file : "");
	else if (layout)
		drop_empty_last_columns(input, layout);
	if (schema->columns.count > 0)
		return;
	for (size_t i = 0; i < input->held.count; i++)
		if (input->held.at[i].status != EXIT_OK)
			block_report(&input->held.at[i]);
	schema->open_ended = true;
}

/* Framing resolves it. With only empty files nothing does, and any format reads those. */
static void await_format(struct input *input)
{
	struct input_settings *const settings = &input->options.settings;
	while (!settings->is_resolved && input_hold_block(input))
		continue;
	if (!settings->format)
		settings->format = format_named("tsv");
}

struct input *input_open(const struct input_options *options)
{
	struct input *const input = NEW(struct input, 1);
	input->options = *options;
	input->columns.schema =
	        (struct schema){ .nulls = options->nulls, .form = options->form, .saved_types = options->saved_types };
	input->options.settings.is_live = options->end_fd >= 0;
	input->options.settings.streams = options->timeout != NULL;
	input->blocks =
	        blocks_open(options->sources, options->source_count, &input->options.settings, &input->columns.schema);
	blocks_go_live(input->blocks, options->end_fd, options->flush_timeout);
	if (has_known_shape(input))
		input_shape_apply(options->shape, &input->options.settings, &input->columns.schema);
	add_named_columns(input);
	await_format(input);
	add_fixed_columns(input);
	input->explorer = input_new_parser(input);
	input->explorer->sampling = true;
	input->explorer->discovering = !has_known_shape(input) || options->settings.columns;
	/* A row at a time, good or bad, so that it stops at just the last one wanted, wherever the blocks end. */
	input->explored = batch_new(0, 1, &input->exploring);
	input->exploring.stops_at_bad = true;
	learn_columns(input);
	if (options->shape && !options->shape->is_known)
		input_shape_record(options->shape, &input->options.settings, &input->columns.schema, input->is_by_name);
	if (options->shape && options->shape->rows_in_doubt > 0) {
		size_t *const wanted = &options->shape->rows_in_doubt;
		*wanted -= MIN(input_await_sample(input, *wanted)->count, *wanted);
	}
	return input;
}

void input_await_decimals(struct input *input)
{
	const struct input_options *const options = &input->options;
	const struct block *const first = first_laid_out(input);
	enum decimal_mark unshown = DECIMAL_UNSTATED;
	enum decimal_mark *const shown = options->decimal_shown ? options->decimal_shown : &unshown;
	const bool has_semicolons = first && first->layout->dialect.separator == ';';
	if (options->decimal == DECIMAL_UNSTATED && *shown == DECIMAL_UNSTATED && !has_semicolons)
		return;
	/* A tool that passes rows on as they come must not hold back a slow stream for long. */
	const bool streams = options->timeout && !options->settings.is_live;
	for (size_t rows = 1; rows <= SAMPLE_ROWS; rows++) {
		if (streams && input->waited >= SECOND)
			break;
		input_look_ahead(input, rows);
	}
	struct batch *const sample = input_parse_held(input, SAMPLE_ROWS, NO_COLUMN);
	input->columns.decimals = decimals_resolve(
	        &input->columns.schema,
	        (struct decimal_clues){ options->decimal, sample,
	                                options->sources[0].resume_at > 0 || has_known_shape(input), shown });
	batch_free(sample);
	input->sample_wanted = 0; /* that sample has the old spellings */
}

void input_note_missing_columns(const struct input *input)
{
	const struct schema *const schema = &input->columns.schema;
	if (schema->open_ended && (input->columns.projection.whole_rows || input->columns.projection.takes_any))
		note("the input has no rows, and so no columns to pass on (-c names them)");
	if (!input->is_by_name || input->rows_seen == 0)
		return;
	for (size_t column = 0; column < schema->columns.count; column++) {
		if (!schema->columns.at[column].is_awaited)
			continue;
		struct buf names = { 0 };
		schema_list_names(schema, &names);
		note("no row has \"%s\", so it is NULL (the columns are %s%s)",
		     show(schema->columns.at[column].name).text, buf_string(&names),
		     schema->columns.at[column].may_lack_quotes ? QUOTES_HINT : "");
		buf_free(&names);
	}
	for (size_t column = 0; column < input->columns.picked.count; column++)
		if (!input->columns.picked.at[column].is_seen)
			note("no row has \"%s\", which -c names", show(schema->columns.at[column].name).text);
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
	schema_free(&input->columns.schema);
	free(input->columns.projection.used.at);
	free(input->columns.picked.at);
	worker_release(&input->exploring);
	worker_release(&input->sampling);
	free(input);
}

struct schema *input_schema(const struct input *input)
{
	return (struct schema *)&input->columns.schema;
}

struct projection *input_projection(struct input *input)
{
	return &input->columns.projection;
}

bool input_is_by_name(const struct input *input)
{
	return input->is_by_name;
}

const struct format *input_format(const struct input *input)
{
	return input->options.settings.format;
}

struct parser *input_new_parser(struct input *input)
{
	return parser_new(&input->options.settings, &input->columns);
}

uint64_t input_total_bytes(const struct input *input)
{
	return sources_total_bytes(input->options.sources, input->options.source_count);
}

void input_search(struct input *input, const struct time_search *search)
{
	blocks_search(input->blocks, search);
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

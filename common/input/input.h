/* An input table. Its first blocks are read ahead and held, to learn the columns and to vote on their types. */
#pragma once

#include "input/blocks.h"
#include "input/shape.h"

struct input;

/* How much longer to wait for rows to learn from, given those that have come. Zero stops the waiting. */
typedef duration input_timeout(void *context, struct input *input);

struct input_options {
	struct input_settings settings;
	const struct source *sources;
	size_t source_count;
	struct nulls nulls;
	enum decimal_mark decimal;
	enum decimal_mark *decimal_shown; /* optional: see `shown` in decimals.h */
	struct time_form form;
	bool zone_is_given;     /* by --input-zone, so that #Fields: does not make it UTC */
	int end_fd;             /* see blocks_go_live; or -1 */
	duration flush_timeout; /* likewise */
	input_timeout *timeout; /* NULL waits for as long as it takes. The first row is always waited for */
	void *context;

	/* Under --state; else NULL. The input takes on a shape that is known, and fills in one that is not. */
	struct input_shape *shape;
	struct saved_types *saved_types;
};

struct input *input_open(const struct input_options *options); /* blocks until the columns are known */
void input_note_missing_columns(const struct input *input);    /* once all of it has been read */
void input_close(struct input *input);
struct schema *input_schema(const struct input *input);
struct projection *input_projection(struct input *input);
bool input_is_by_name(const struct input *input); /* rows or #fields lines name the columns, so others may come */
const struct format *input_format(const struct input *input); /* as given or recognised */
struct parser *input_new_parser(struct input *input);
uint64_t input_total_bytes(const struct input *input);

/* Settles how numbers are written, which may need the first rows. Call it once the user's types are declared. */
void input_await_decimals(struct input *input);

/* Up to the first `rows` rows with all their cells, reading ahead as needed. Valid until the next call. */
struct batch *input_await_sample(struct input *input, size_t rows);

/* The rows that vote on types, with the cells of this column at least. Valid until the next sample. */
struct batch *input_await_column(struct input *input, size_t column);

/* The rows that have come so far, for an input_timeout, which frees the batch. *silence is the time waited
 * since. */
struct batch *input_sample_so_far(struct input *input, duration *silence);

void input_search(struct input *input, const struct time_search *search); /* see blocks_search */

/* Like blocks_next, from the first block on. No sample can be taken afterwards. */
bool input_next(struct input *input, struct block *block, duration timeout);

/* Prints the block's message, if it has one, and exits if that ends the run. */
void block_report(const struct block *block);

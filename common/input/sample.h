/* Private: the first blocks of an input, which are read ahead and held. Each function may block for them. */
#pragma once

#include "input/input.h"

struct input {
	struct input_options options;
	struct input_columns columns;
	bool is_by_name;
	struct blocks *blocks;

	LIST(struct block) held;
	atomic_size_t next_held;
	bool at_end, timed_out;
	duration silence; /* since the last held block */
	duration waited;  /* for all of them */

	/* Goes through the held blocks once, counting records and finding columns. */
	struct parser *explorer;
	struct batch *explored;
	struct worker exploring;
	size_t next_to_explore, rows_seen, bad_rows_seen, bad_bytes_seen;
	bool met_fatal_line;

	struct worker sampling;
	struct batch *sample;
	size_t sample_wanted;
	struct batch *narrow_sample; /* of one column */
	size_t narrow_samples_taken;
};

/* Reads one more block ahead. False at the end of the input, and once a stream has been waited for long enough. */
bool input_hold_block(struct input *input);

void input_look_ahead(struct input *input, size_t rows); /* holds blocks until they have so many, if they come */

/* The first held rows, with the cells of one column, or of all for NO_COLUMN. The caller frees the batch. */
struct batch *input_parse_held(struct input *input, size_t rows, size_t only);

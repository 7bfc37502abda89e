/* Cuts the pieces of a file, given in order, into blocks of whole records. What goes wrong is left in the framer. */
#pragma once

#include "input/blocks.h"

/* Room before a piece, where an unfinished record of usual size is joined to it without moving the piece. */
enum { HEADROOM = 8 << 10 };

/* Empty when zeroed, but for the framer's settings and table. */
struct framing {
	struct framer framer;
	struct buf unfinished;
	bool in_rows, after_cr, past_signature, resuming;
};

void framing_start_file(struct framing *framing, const char *name, bool is_standard_input);
void framing_free(struct framing *framing);
void framing_drop_unfinished(struct framing *framing); /* the next piece starts a record elsewhere in the file */

/* Sets the block's text from the `got` bytes after the HEADROOM of its piece. With `at_end` nothing is held back. */
void framing_take(struct framing *framing, struct block *block, size_t got, bool at_end, bool drop_unfinished_line);

/* Takes what an earlier run has read off the block, and then the lines that continue its last record. */
void framing_pass_known_rows(struct framing *framing, struct block *block, bool is_known);

bool framing_holds_whole_lines(const struct framing *framing); /* of a record that may go on */

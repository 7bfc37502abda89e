/* Cuts the pieces of a file, given in order, into blocks of whole records. What goes wrong is left in the framer. */
#pragma once

#include "input/blocks.h"
#include "input/head.h"

/* Room before a piece, where an unfinished record of usual size is joined to it without moving the piece. */
enum { HEADROOM = 8 << 10 };

/* Empty when zeroed, but for the settings and the framer's schema. */
struct framing {
	struct framer framer;
	struct input_settings *settings; /* the framer's, for the first lines to complete */
	struct head head;
	struct buf unfinished; /* the start of a record, from earlier pieces */
	bool in_rows;          /* the header, and whatever else precedes the rows, has been passed */
	bool after_cr;         /* the last block ended with a CR, so an LF may follow that belongs to it */
	size_t bytes_seen;
	bool has_early_lf; /* within the first 64 KiB, so that in a log a lone CR is text */
	bool past_signature, resuming;
};

void framing_start_file(struct framing *framing, const char *name, bool is_standard_input);
void framing_free(struct framing *framing);
void framing_drop_unfinished(struct framing *framing); /* the next piece starts a record elsewhere in the file */

enum piece_end {
	PIECE_GOES_ON,
	PIECE_PAUSES,      /* the stream has been silent for framing_pause, or a live run flushes its record */
	PIECE_ENDS,        /* nothing is held back */
	PIECE_INTERRUPTED, /* likewise, but a line without its end is dropped */
};

/* Sets the block's text from the `got` bytes after the HEADROOM of its piece. */
void framing_add_piece(struct framing *framing, struct block *block, size_t got, enum piece_end end);

/* Removes from the block what an earlier run has read, and then the lines that continue its last record. */
void framing_pass_known_rows(struct framing *framing, struct block *block, bool is_known);

bool framing_holds_whole_lines(const struct framing *framing); /* of a record that may go on */

/* How long a stream may be waited for before the lines so far decide the format and the header; or NO_TIMEOUT. */
duration framing_pause(const struct framing *framing);

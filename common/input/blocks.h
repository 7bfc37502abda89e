/* Reads the files as one sequence of blocks of whole records.
 *
 * Threads read their own pieces of a regular file at once, and then take turns to frame them: each joins the
 * unfinished record before its piece to it, and hands its own on. A stream is read during that turn. */
#pragma once

#include "input/format.h"
#include "input/stream.h"

/* Empty when zeroed. One thread uses it for one block after another. */
struct block {
	size_t number; /* from 0, without gaps */
	struct span text;
	const struct layout *layout;
	const char *file;      /* safe to print */
	instant file_modified; /* see struct source_file */
	bool starts_file;
	size_t lines_before; /* that were passed over since the block before */
	size_t bytes_read;
	off_t progress;  /* the bytes of the file that they stand for, which are fewer if it is compressed */
	duration waited; /* for these bytes to arrive */

	struct buf message; /* due before the text, about the file. Unless the status is EXIT_OK, the run ends there */
	enum exit_status status;

	struct buf piece, joined;
};

struct blocks *blocks_open(const struct source *sources, size_t count, const struct input_settings *settings,
                           struct schema *schema);
void blocks_close(struct blocks *blocks);

/* The next block, or false after the last. A stream that stays silent for `timeout` gives an empty one.
 * Several threads may call it at once. */
bool blocks_next(struct blocks *blocks, struct block *block, duration timeout);
void block_free(struct block *block);

/* Once `end_fd` is readable, the input ends after its last whole line. A record that more lines could continue is
 * flushed after `flush_timeout` of silence, or a quarter second if that is more. With -1 nothing changes. */
void blocks_go_live(struct blocks *blocks, int end_fd, duration flush_timeout);

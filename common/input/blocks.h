/* Reads the files as one sequence of blocks of whole records.
 *
 * Threads read their own pieces of a regular file at once, and then take turns to frame them: each joins the
 * unfinished record before its piece to it, and hands its own on. A stream is read during that turn. */
#pragma once

#include "input/bisect.h"
#include "input/stream.h"

/* Lines of a file that were never read. They are counted only if a message needs a line number. */
struct uncounted_lines {
	struct byte_range bytes; /* empty if there are none */
	int fd;                  /* whoever takes the block closes it */
};

/* Empty when zeroed. One thread uses it for one block after another. */
struct block {
	size_t number; /* from 0, without gaps */
	struct span text;
	const struct layout *layout;
	const char *file; /* safe to print */
	const struct source *source;
	instant file_modified; /* see struct source_file */
	bool starts_file;
	bool last_line_may_grow; /* it had no line end, in a log that has just been written to */
	bool follows_seek;       /* its lines are then counted from the start of the file again */
	size_t lines_before;     /* that were skipped since the block before */
	struct uncounted_lines uncounted;
	size_t bytes_read;
	off_t progress;  /* the bytes of the file that they stand for, which are fewer if it is compressed */
	duration waited; /* for these bytes to arrive */

	struct buf message; /* due before the text, about the file. Unless the status is EXIT_OK, the run ends there */
	enum exit_status status;

	struct buf piece, joined;
};

struct blocks *blocks_open(const struct source *sources, size_t count, struct input_settings *settings,
                           struct schema *schema);
void blocks_close(struct blocks *blocks);

/* The next block, or false after the last. A stream that stays silent for `timeout` gives an empty one.
 * Several threads may call it at once. */
bool blocks_next(struct blocks *blocks, struct block *block, duration timeout);
void block_free(struct block *block);

/* Once `end_fd` is readable, the input ends after its last whole line. A record that more lines could continue is
 * flushed after `flush_timeout` of silence, or a quarter second if that is more. With -1 nothing changes. */
void blocks_go_live(struct blocks *blocks, int end_fd, duration flush_timeout);

/* From now on, only the part of each plain file that the search finds is read. The search is borrowed. */
void blocks_search(struct blocks *blocks, const struct time_search *search);

/* Private: hands out the pieces of the files, in order, to the threads that read blocks. */
#pragma once

#include "base/threads.h"
#include "input/framing.h"
#include "input/stream.h"

struct file {
	struct source_file opened; /* with no source until it is opened */
	const char *name;
	off_t start;        /* of a seekable file; not 0 in standard input that was partly read */
	off_t streamed;     /* the bytes of text that a stream has given */
	bool is_positioned; /* it has made its one seek, or will make none */
	atomic_bool ended;
};

/* The part of a file that one thread reads next. For a stream, only the file is known before the turn. */
struct piece {
	struct file *file;
	off_t offset;
	size_t len;
	bool is_last;
};

struct blocks {
	const struct source *sources;
	size_t source_count, decompressors;
	int end_fd;
	duration flush_timeout;
	const struct time_search *search; /* or NULL */

	pthread_mutex_t claiming; /* guards this paragraph */
	struct file *files;
	size_t files_started, next_number;
	struct arena names;

	struct turnstile turns; /* guards the rest */
	struct framing framing;
	struct file *framed_file;
	duration held_for;      /* how long the unfinished record has waited */
	duration deferred_wait; /* the silence that flushed a record, which the next block reports */
	atomic_bool is_over;
};

/* Numbers the block, and gives it the next piece. False after the last. It may open a file, and before a seek it blocks
 * until all earlier pieces are framed. */
bool piece_claim(struct blocks *blocks, struct block *block, struct piece *piece);

/* Of the piece at `offset`, in a file that ends at `end`. No piece has rows from both sides of resume_at. */
size_t piece_len(const struct source_file *file, off_t offset, off_t end);

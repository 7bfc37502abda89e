/* Reads a source that can only be read in order: a pipe, a terminal, or anything compressed. */
#pragma once

#include "input/source.h"

#define NO_TIMEOUT END_OF_TIME

enum { DECOMPRESSORS_MAX = 8 };

struct stream_wait {
	duration timeout;
	int end_fd;           /* interrupts the wait when it is readable; or -1 */
	size_t decompressors; /* how many may run at once, from 1 to DECOMPRESSORS_MAX */
};

enum read_outcome { READ_DONE, READ_TIMED_OUT, READ_INTERRUPTED };

struct read_result {
	enum read_outcome outcome;
	size_t len;          /* 0 with READ_DONE is the end */
	off_t progress;      /* bytes of the file itself */
	duration waited;     /* 0 where no timeout or end_fd asks for it */
	const char *error;   /* or NULL. Safe to print, and valid until the file is closed */
	const char *warning; /* likewise */
};

/* Blocks until there is text, and meanwhile decompresses the files after file->next_compressed into their backlogs.
 * `most` is at least SIGNATURE_BYTES_MAX, unless the file is known to be compressed. */
struct read_result stream_read(struct source_file *file, char *to, size_t most, struct stream_wait wait);

bool stream_is_interrupted(int end_fd); /* for those who read without waiting */

/* Where input comes from: a file, standard input or memory. Any of them may be compressed. */
#pragma once

#include "input/backlog.h"
#include "input/decompressor.h"
#include "time/instant.h"

#include <sys/stat.h>

struct source {
	const char *path; /* "-" is standard input. It is only a name where `text` or `size` is set */
	struct span text; /* if it has a pointer, this is the input */
	off_t size;       /* unless 0, the input is so many bytes from the start of `fd`, which stays open */
	int fd;
	/* The start of a line, counted in the text after any decompression. The rows before it are skipped, but the
	 * header and the line numbers hold. */
	off_t resume_at;
	uint64_t lines_before; /* the line ends before resume_at, which lets a plain file seek there; or 0 */
};

static inline bool names_standard_input(const char *path)
{
	return strcmp(path, "-") == 0;
}

bool source_stat(const struct source *source, struct stat *status);       /* of its path */
uint64_t sources_total_bytes(const struct source *sources, size_t count); /* 0 unless every one is regular */

/* An open source: plain bytes that can be read at any offset, or else a stream, which input/stream.h reads. */
struct source_file {
	const struct source *source;
	int fd, open_error;
	bool is_standard_input, is_seekable, owns_fd;
	off_t size;             /* 0 for a pipe */
	off_t next_offset, end; /* of the part that is still to be read */
	instant modified;       /* of a regular file that was last changed before it was opened; else 0 */

	/* A stream's first bytes are held until they tell whether it is compressed. */
	bool is_identified;
	char first_bytes[SIGNATURE_BYTES_MAX];
	size_t first_len;

	const char *program; /* that decompresses it, or NULL */
	struct decompressor *decompressor;
	struct backlog backlog;
	struct source_file *next_compressed; /* a later file that may be decompressed meanwhile, or NULL */
};

/* Blocks until a FIFO has a writer, unless `never_waits` leaves that to stream_read, which can be interrupted. */
struct source_file source_open(const struct source *source, bool never_waits);
void source_close(struct source_file *file); /* may be repeated */
ssize_t source_read_at(const struct source_file *file, char *to, size_t len, off_t offset);
bool source_has_changed_size(const struct source_file *file);

/* Where input comes from: a file, standard input or memory. */
#pragma once

#include "base/span.h"
#include "time/instant.h"

#include <sys/stat.h>
#include <sys/types.h>

struct source {
	const char *path; /* "-" is standard input. It is only a name where `text` or `size` is set */
	struct span text; /* if it has a pointer, this is the input */
	off_t size;       /* unless 0, the input is so many bytes from the start of `fd`, which stays open */
	int fd;
	off_t resume_at; /* a line's start; the rows before it are passed over, but its header and line numbers hold */
};

bool source_stat(const struct source *source, struct stat *status);       /* of its path */
uint64_t sources_total_bytes(const struct source *sources, size_t count); /* 0 unless every one is regular */

/* An open source. One that is not regular is a stream, which is read from `fd`. */
struct source_file {
	const struct source *source;
	int fd, open_error;
	bool is_standard_input, is_regular, is_borrowed;
	off_t next_offset, size;
	instant modified; /* of a regular file that was last changed before it was opened; else 0 */
};

/* With `never_waits`, the writer of a FIFO is waited for only in source_await, which can be told to end. */
struct source_file source_open(const struct source *source, bool never_waits);
void source_close(const struct source_file *file);
ssize_t source_read_at(const struct source_file *file, char *to, size_t len, off_t offset);
bool source_has_changed_size(const struct source_file *file);

#define NO_TIMEOUT END_OF_TIME

enum arrival { ARRIVED, SILENT, TOLD_TO_END };

/* Waits for bytes, or for `end_fd`, which may be -1, to become readable. *waited starts at 0. */
enum arrival source_await(const struct source_file *file, int end_fd, duration timeout, duration *waited);

/* The system's gzip, zstd, xz or bzip2 as a child process, started with no shell. A child that outlives this process
 * ends at its next read or write, as in any pipeline. Start decompressors from one thread at a time. */
#pragma once

#include "base/buf.h"

#include <sys/types.h>

enum { SIGNATURE_BYTES_MAX = 10 };

const char *decompressor_for(struct span start); /* the program for data that starts so, or NULL */
bool decompressor_needs_more(struct span start); /* so few bytes cannot tell */

/* Decompresses `head`, which is copied and may be empty, and then the rest of `fd`, unless that is -1. The caller keeps
 * `fd`, whose offset moves. A failure to start shows in decompressor_problem, and in the first read. */
struct decompressor *decompressor_start(const char *program, struct span head, int fd);
void decompressor_free(struct decompressor *decompressor); /* ends the child, and waits for it; takes NULL too */

/* Blocks until there is text. Returns 0 once the program has ended well, and -1 after any failure. */
ssize_t decompressor_read(struct decompressor *decompressor, char *to, size_t most);

/* Why it failed, or what a program that ended well warned of; else NULL. It is safe to print. */
const char *decompressor_problem(const struct decompressor *decompressor);

int decompressor_fd(const struct decompressor *decompressor); /* to poll; -1 if a read would not block */

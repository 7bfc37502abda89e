/* Reads, writes and locks that carry on after EINTR, EAGAIN and short counts. On failure errno says why. */
#pragma once

#include "base/span.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/types.h>

enum { PIPE_BYTES = 512 << 10 }; /* wider than the default, for fewer switches between processes */

bool write_all(int fd, struct span bytes);
bool write_at(int fd, struct span bytes, off_t offset);
ssize_t read_some(int fd, char *to, size_t most);            /* waits for one byte or more; 0 at the end */
ssize_t read_at(int fd, char *to, size_t len, off_t offset); /* fewer than `len` only at the end */

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Blocks until the process has the lock. False, with errno, if it cannot have it. */
bool await_lock(int fd, struct flock lock);

/* Text that was decompressed before its turn. It waits in a temporary file, so that it takes no memory.
 * All writes come before the first read. */
#pragma once

#include "base/buf.h"

#include <sys/types.h>

/* Empty when zeroed. */
struct backlog {
	int fd;
	bool has_file;
	off_t file_bytes, file_limit, read_bytes;
	struct buf overflow; /* what the file did not take */
};

/* Never fails: text that no file takes stays in memory, and the backlog is then full. */
void backlog_add(struct backlog *backlog, struct span text);
bool backlog_is_full(const struct backlog *backlog);
bool backlog_is_empty(const struct backlog *backlog);
ssize_t backlog_read(struct backlog *backlog, char *to, size_t most); /* unless it is empty; -1 with errno */
void backlog_free(struct backlog *backlog);

/* Pages of bytes that wait to be read. The first few stay in memory, and the rest go to an unlinked file in
 * TMPDIR. If that cannot be made or written they stay in memory too, up to a limit, past which the run fails.
 * Threads may share a spool. */
#pragma once

#include "base/buf.h"

#include <sys/types.h>

enum { PAGE_BYTES = 64 << 10 }; /* a page may be shorter; a longer one takes room that is not used again */

enum { PAGE_NEARLY_FULL = PAGE_BYTES / 4 * 3 }; /* where to end a page of records of any length */

struct page {
	char *bytes; /* if it is in memory */
	off_t offset;
	size_t len;
};

struct spool *spool_new(size_t memory_limit);
void spool_free(struct spool *spool);

struct page spool_put(struct spool *spool, struct span bytes);
void spool_read(const struct spool *spool, struct page page, struct buf *to); /* replaces its bytes */
void spool_drop(struct spool *spool, struct page page);
void spool_take(struct spool *spool, struct page page, struct buf *to); /* reads it, and drops it */

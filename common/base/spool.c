#include "base/spool.h"

#include "base/fail.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/temp_file.h"
#include "base/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* So that a small job makes no file. */
enum { KEPT_BYTES_MAX = 1 << 20 };

struct spool {
	size_t memory_limit;
	pthread_mutex_t lock; /* guards the rest */
	size_t bytes_in_memory;
	int fd, error; /* after an error nothing more is written */
	off_t end, size_limit;
	LIST(off_t) vacant; /* rooms of PAGE_BYTES, which are still in the page cache */
};

struct spool *spool_new(size_t memory_limit)
{
	struct spool *const spool = NEW(struct spool, 1);
	*spool = (struct spool){ .memory_limit = memory_limit, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1 };
	return spool;
}

void spool_free(struct spool *spool)
{
	if (spool->fd >= 0)
		(void)close(spool->fd);
	free(spool->vacant.at);
	free(spool);
}

static _Noreturn void fail_in_folder(int error)
{
	fail(EXIT_DATA, "a temporary file in %s: %s (TMPDIR names another folder, and more --memory needs less of it)",
	     show_name(temp_folder()).text, strerror(error));
}

static void open_file(struct spool *spool)
{
	spool->fd = temp_file_open(temp_folder());
	spool->error = spool->fd < 0 ? errno : 0;
	spool->size_limit = temp_file_size_limit();
}

/* Where in the file a page goes, or -1 if it is to stay in memory. Call it with the lock. */
static off_t find_room(struct spool *spool, size_t len)
{
	if (spool->bytes_in_memory + len <= MIN(KEPT_BYTES_MAX, spool->memory_limit / 16))
		return -1;
	if (spool->fd < 0 && !spool->error)
		open_file(spool);
	if (spool->error)
		return -1;
	if (len <= PAGE_BYTES && spool->vacant.count > 0)
		return spool->vacant.at[--spool->vacant.count];
	const off_t offset = spool->end;
	spool->end += (off_t)((len + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
	if (spool->end <= spool->size_limit)
		return offset;
	spool->error = EFBIG;
	return -1;
}

struct page spool_put(struct spool *spool, struct span bytes)
{
	pthread_mutex_lock(&spool->lock);
	const off_t offset = find_room(spool, bytes.len);
	if (offset >= 0) {
		pthread_mutex_unlock(&spool->lock);
		if (write_at(spool->fd, bytes, offset))
			return (struct page){ .offset = offset, .len = bytes.len };
		const int error = errno;
		pthread_mutex_lock(&spool->lock);
		spool->error = error;
	}
	spool->bytes_in_memory += bytes.len;
	if (spool->bytes_in_memory > spool->memory_limit)
		fail_in_folder(spool->error);
	pthread_mutex_unlock(&spool->lock);
	return (struct page){ .bytes = memcpy(reallocate(NULL, bytes.len, 1), bytes.ptr, bytes.len), .len = bytes.len };
}

void spool_drop(struct spool *spool, struct page page)
{
	pthread_mutex_lock(&spool->lock);
	if (page.bytes)
		spool->bytes_in_memory -= page.len;
	else
		LIST_ADD(spool->vacant, page.offset);
	pthread_mutex_unlock(&spool->lock);
	free(page.bytes);
}

void spool_read(const struct spool *spool, struct page page, struct buf *to)
{
	to->len = 0;
	char *const room = buf_reserve(to, page.len);
	if (page.bytes) {
		memcpy(room, page.bytes, page.len);
	} else {
		const ssize_t got = read_at(spool->fd, room, page.len, page.offset);
		if (got != (ssize_t)page.len)
			fail_in_folder(got < 0 ? errno : EIO);
	}
	to->len = page.len;
}

void spool_take(struct spool *spool, struct page page, struct buf *to)
{
	spool_read(spool, page, to);
	spool_drop(spool, page);
}

#include "input/backlog.h"

#include "base/io.h"
#include "base/temp_file.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A backlog only saves time, so it leaves most of the disk to those who need it. */
static off_t allowed_bytes(int fd)
{
	enum { BYTES_MAX = 1 << 30, SHARE_OF_FREE_SPACE = 8 };
	struct statvfs disk;
	if (fstatvfs(fd, &disk) != 0)
		return 0;
	const uint64_t share = (uint64_t)disk.f_bavail * disk.f_frsize / SHARE_OF_FREE_SPACE;
	return MIN((off_t)MIN(share, BYTES_MAX), temp_file_size_limit());
}

void backlog_add(struct backlog *backlog, struct span text)
{
	if (!backlog->has_file) {
		backlog->fd = temp_file_open(temp_folder());
		backlog->has_file = backlog->fd >= 0;
		backlog->file_limit = backlog->has_file ? allowed_bytes(backlog->fd) : 0;
	}
	if (backlog->file_bytes + (off_t)text.len <= backlog->file_limit && write_all(backlog->fd, text))
		backlog->file_bytes += (off_t)text.len;
	else
		buf_add(&backlog->overflow, text);
}

bool backlog_is_full(const struct backlog *backlog)
{
	return backlog->overflow.len > 0;
}

bool backlog_is_empty(const struct backlog *backlog)
{
	return backlog->read_bytes == backlog->file_bytes + (off_t)backlog->overflow.len;
}

ssize_t backlog_read(struct backlog *backlog, char *to, size_t most)
{
	const off_t offset = backlog->read_bytes;
	size_t len;
	if (offset < backlog->file_bytes) {
		len = (size_t)MIN((off_t)most, backlog->file_bytes - offset);
		errno = EIO; /* for a short read */
		if (read_at(backlog->fd, to, len, offset) != (ssize_t)len)
			return -1;
	} else {
		const struct span rest =
		        span_after(buf_span(&backlog->overflow), (size_t)(offset - backlog->file_bytes));
		len = MIN(most, rest.len);
		memcpy(to, rest.ptr, len);
	}
	backlog->read_bytes += (off_t)len;
	if (backlog_is_empty(backlog))
		backlog_free(backlog);
	return (ssize_t)len;
}

void backlog_free(struct backlog *backlog)
{
	if (backlog->has_file)
		(void)close(backlog->fd);
	buf_free(&backlog->overflow);
	*backlog = (struct backlog){ 0 };
}

#include "base/io.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* After EAGAIN it blocks until the descriptor is ready. An inherited one may be non-blocking, and other processes share
 * that flag, so it must not be cleared. */
static bool wait_to_retry(int fd, short event)
{
	if (errno == EAGAIN)
		return poll(&(struct pollfd){ fd, event, 0 }, 1, -1) >= 0 || errno == EINTR;
	return errno == EINTR;
}

bool write_all(int fd, struct span bytes)
{
	while (bytes.len > 0) {
		const ssize_t written = write(fd, bytes.ptr, bytes.len);
		if (written >= 0)
			bytes = span_after(bytes, (size_t)written);
		else if (!wait_to_retry(fd, POLLOUT))
			return false;
	}
	return true;
}

bool write_at(int fd, struct span bytes, off_t offset)
{
	while (bytes.len > 0) {
		const ssize_t written = pwrite(fd, bytes.ptr, bytes.len, offset);
		if (written < 0 && !wait_to_retry(fd, POLLOUT))
			return false;
		bytes = span_after(bytes, (size_t)MAX(written, 0));
		offset += MAX(written, 0);
	}
	return true;
}

ssize_t read_some(int fd, char *to, size_t most)
{
	for (;;) {
		const ssize_t got = read(fd, to, most);
		if (got >= 0 || !wait_to_retry(fd, POLLIN))
			return got;
	}
}

ssize_t read_at(int fd, char *to, size_t len, off_t offset)
{
	size_t done = 0;
	while (done < len) {
		const ssize_t got = pread(fd, to + done, len - done, offset + (off_t)done);
		if (got == 0)
			break;
		if (got > 0)
			done += (size_t)got;
		else if (!wait_to_retry(fd, POLLIN))
			return -1;
	}
	return (ssize_t)done;
}

bool await_lock(int fd, struct flock lock)
{
	while (fcntl(fd, F_SETLKW, &lock) != 0)
		if (errno != EINTR)
			return false;
	return true;
}

#include "input/source.h"

#include "base/io.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

static bool names_standard_input(const struct source *source)
{
	return strcmp(source->path, "-") == 0;
}

static off_t stated_size(const struct source *source)
{
	return source->text.ptr ? (off_t)source->text.len : source->size;
}

bool source_stat(const struct source *source, struct stat *status)
{
	return (names_standard_input(source) ? fstat(STDIN_FILENO, status) : stat(source->path, status)) == 0;
}

uint64_t sources_total_bytes(const struct source *sources, size_t count)
{
	uint64_t total = 0;
	for (size_t i = 0; i < count; i++) {
		struct stat status = { .st_size = stated_size(&sources[i]) };
		if (status.st_size == 0 && !(source_stat(&sources[i], &status) && S_ISREG(status.st_mode)))
			return 0;
		total += (uint64_t)status.st_size;
	}
	return total;
}

static instant past_modification_time(const struct stat *status)
{
	const instant modified = status->st_mtim.tv_sec * SECOND + status->st_mtim.tv_nsec;
	return S_ISREG(status->st_mode) && modified <= instant_now() ? modified : 0;
}

struct source_file source_open(const struct source *source, bool never_waits)
{
	struct source_file file = { .source = source, .is_standard_input = names_standard_input(source) };
	file.is_borrowed = file.is_standard_input;
	struct stat status;
	if (source->text.ptr || source->size > 0) {
		if (!source->text.ptr && fstat(source->fd, &status) == 0)
			file.modified = past_modification_time(&status);
		file.fd = source->fd;
		file.size = stated_size(source);
		file.is_regular = file.is_borrowed = true;
		return file;
	}
	file.fd = file.is_standard_input ? STDIN_FILENO : open(source->path, O_RDONLY | (never_waits ? O_NONBLOCK : 0));
	if (file.fd < 0 || fstat(file.fd, &status) != 0) {
		file.open_error = errno;
		return file;
	}
	file.modified = past_modification_time(&status);
	/* Files such as those in /proc have a size of 0, and are read as streams. */
	file.next_offset = S_ISREG(status.st_mode) ? lseek(file.fd, 0, SEEK_CUR) : -1;
	file.is_regular = file.next_offset >= 0 && file.next_offset < status.st_size;
	file.size = status.st_size;
	if (file.is_regular && file.is_standard_input)
		(void)lseek(file.fd, file.size, SEEK_SET);
	if (S_ISFIFO(status.st_mode))
		platform_widen_pipe(file.fd, PIPE_BYTES);
	return file;
}

void source_close(const struct source_file *file)
{
	if (!file->is_borrowed && file->fd >= 0)
		(void)close(file->fd);
}

ssize_t source_read_at(const struct source_file *file, char *to, size_t len, off_t offset)
{
	const struct span text = file->source->text;
	if (!text.ptr)
		return read_at(file->fd, to, len, offset);
	memcpy(to, text.ptr + offset, len);
	return (ssize_t)len;
}

bool source_has_changed_size(const struct source_file *file)
{
	struct stat status;
	return fstat(file->fd, &status) != 0 || status.st_size != file->size;
}

enum arrival source_await(const struct source_file *file, int end_fd, duration timeout, duration *waited)
{
	if (timeout == NO_TIMEOUT && end_fd < 0)
		return ARRIVED;
	const duration millisecond = SECOND / 1000, start = monotonic_now();
	struct pollfd watched[] = { { file->fd, POLLIN, 0 }, { end_fd, POLLIN, 0 } };
	int ready = poll(watched, COUNT_OF(watched), 0);
	while (ready <= 0 && *waited < timeout) {
		ready = poll(watched, COUNT_OF(watched),
		             (int)MIN((timeout - *waited + millisecond - 1) / millisecond, INT_MAX));
		*waited = monotonic_now() - start;
		if (ready < 0 && errno != EINTR)
			return ARRIVED; /* the read will tell */
	}
	return ready <= 0 ? SILENT : watched[1].revents ? TOLD_TO_END : ARRIVED;
}

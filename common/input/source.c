#include "input/source.h"

#include "base/io.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static off_t stated_size(const struct source *source)
{
	return source->text.ptr ? (off_t)source->text.len : source->size;
}

bool source_stat(const struct source *source, struct stat *status)
{
	return (names_standard_input(source->path) ? fstat(STDIN_FILENO, status) : stat(source->path, status)) == 0;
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
	const instant modified = instant_of(platform_modified(status));
	return S_ISREG(status->st_mode) && modified <= instant_now() ? modified : 0;
}

/* If a seekable file is compressed, makes it a stream. */
static void identify(struct source_file *file)
{
	const size_t len = (size_t)MIN(file->size - file->next_offset, SIGNATURE_BYTES_MAX);
	const ssize_t got = source_read_at(file, file->first_bytes, len, file->next_offset);
	if (got < 0) {
		file->open_error = errno;
		return;
	}
	file->program = decompressor_for((struct span){ file->first_bytes, (size_t)got });
	file->is_seekable = !file->program;
	file->is_identified = true;
	file->end = file->size;
}

static void open_stated(struct source_file *file)
{
	const struct source *const source = file->source;
	struct stat status;
	/* By its path, since `fd` may be a fresh copy of a pipe or of a compressed file. */
	if (!source->text.ptr && source_stat(source, &status))
		file->modified = past_modification_time(&status);
	file->fd = source->text.ptr ? -1 : source->fd;
	file->size = stated_size(source);
	identify(file);
	if (file->program && file->fd >= 0 && lseek(file->fd, 0, SEEK_SET) != 0)
		file->open_error = errno;
}

static void open_path(struct source_file *file, bool never_waits)
{
	const int flags = O_RDONLY | O_CLOEXEC | (never_waits ? O_NONBLOCK : 0);
	file->fd = file->is_standard_input ? STDIN_FILENO : open(file->source->path, flags);
	file->owns_fd = !file->is_standard_input && file->fd >= 0;
	struct stat status;
	if (file->fd < 0 || fstat(file->fd, &status) != 0) {
		file->open_error = errno;
		return;
	}
	file->modified = past_modification_time(&status);
	if (S_ISFIFO(status.st_mode))
		platform_widen_pipe(file->fd, PIPE_BYTES);
	/* Files such as those in /proc have a size of 0, and are read as streams. */
	const off_t offset = S_ISREG(status.st_mode) ? lseek(file->fd, 0, SEEK_CUR) : -1;
	if (offset < 0 || offset >= status.st_size)
		return;
	file->next_offset = offset;
	file->size = status.st_size;
	identify(file);
	/* A command that shares standard input goes on after what this one has read. */
	if (file->is_seekable && file->is_standard_input)
		(void)lseek(file->fd, file->size, SEEK_SET);
}

struct source_file source_open(const struct source *source, bool never_waits)
{
	struct source_file file = { .source = source, .is_standard_input = names_standard_input(source->path) };
	if (source->text.ptr || source->size > 0)
		open_stated(&file);
	else
		open_path(&file, never_waits);
	return file;
}

void source_close(struct source_file *file)
{
	decompressor_free(file->decompressor);
	file->decompressor = NULL;
	backlog_free(&file->backlog);
	if (file->owns_fd)
		(void)close(file->fd);
	file->owns_fd = false;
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

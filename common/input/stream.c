#include "input/stream.h"

#include "base/io.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

/* What one poll watches: the stream, the end_fd, and then the decompressors that run ahead. */
enum { OWN, END, FIRST_AHEAD };
struct watch_list {
	struct pollfd fds[FIRST_AHEAD + DECOMPRESSORS_MAX];
	struct source_file *files[FIRST_AHEAD + DECOMPRESSORS_MAX];
	nfds_t count;
};

static void start_decompressor(struct source_file *file)
{
	const struct span text = file->source->text;
	file->decompressor = decompressor_start(file->program, text.ptr ? text : EMPTY_SPAN, file->fd);
}

/* A file whose program cannot start now, say for lack of processes, is tried again in its turn. */
static bool start_ahead(struct source_file *file)
{
	start_decompressor(file);
	if (!decompressor_problem(file->decompressor))
		return true;
	decompressor_free(file->decompressor);
	file->decompressor = NULL;
	return false;
}

static void watch_later_files(struct watch_list *list, struct source_file *file, size_t decompressors)
{
	size_t running = 1;
	for (struct source_file *later = file->next_compressed; later; later = later->next_compressed) {
		if (running == decompressors)
			return;
		if (!later->decompressor && !start_ahead(later)) {
			file->next_compressed = NULL;
			return;
		}
		const int fd = decompressor_fd(later->decompressor);
		running += fd >= 0;
		if (fd < 0 || backlog_is_full(&later->backlog))
			continue;
		list->files[list->count] = later;
		list->fds[list->count++] = (struct pollfd){ fd, POLLIN, 0 };
	}
}

/* A failure stays with the decompressor until the file's turn. */
static void fill_backlogs(const struct watch_list *list, char *scratch, size_t room)
{
	for (nfds_t i = FIRST_AHEAD; i < list->count; i++) {
		if (!list->fds[i].revents)
			continue;
		const ssize_t got = decompressor_read(list->files[i]->decompressor, scratch, room);
		if (got > 0)
			backlog_add(&list->files[i]->backlog, (struct span){ scratch, (size_t)got });
	}
}

/* -1 if a read would not block. */
static int fd_to_await(const struct source_file *file)
{
	if (!file->decompressor)
		return file->fd;
	return backlog_is_empty(&file->backlog) ? decompressor_fd(file->decompressor) : -1;
}

static int poll_milliseconds(duration wait)
{
	const duration millisecond = SECOND / 1000;
	return (int)MIN(MAX(wait, 0) / millisecond + (wait % millisecond > 0), INT_MAX);
}

/* Adds to *waited. The first poll does not wait, so that text which is there already counts as no wait at all. */
static enum read_outcome await_text(struct source_file *file, struct stream_wait wait, char *scratch, size_t room,
                                    duration *waited)
{
	/* A compressed file is all there, so a slow program is no pause in the input. */
	const bool can_pause = file->size == 0;
	if (wait.timeout == NO_TIMEOUT && wait.end_fd < 0 && !file->next_compressed)
		return READ_DONE;
	const duration timeout = can_pause ? wait.timeout : NO_TIMEOUT, start = monotonic_now() - *waited;
	for (bool is_first = true;; is_first = false) {
		struct watch_list list = { .fds = { { fd_to_await(file), POLLIN, 0 }, { wait.end_fd, POLLIN, 0 } },
			                   .count = FIRST_AHEAD };
		watch_later_files(&list, file, wait.decompressors);
		const int ready = poll(list.fds, list.count, is_first ? 0 : poll_milliseconds(timeout - *waited));
		if (ready < 0 && errno != EINTR)
			return READ_DONE; /* the read reports what is wrong */
		if (can_pause && !is_first)
			*waited = monotonic_now() - start;
		if (list.fds[END].revents)
			return READ_INTERRUPTED;
		fill_backlogs(&list, scratch, room);
		if (list.fds[OWN].fd < 0 || list.fds[OWN].revents)
			return READ_DONE;
		if (*waited >= timeout)
			return READ_TIMED_OUT;
	}
}

/* How much more of a compressed regular file its program has read. They share the offset. */
static off_t compressed_progress(struct source_file *file)
{
	const off_t before = file->next_offset;
	file->next_offset = MAX(before, lseek(file->fd, 0, SEEK_CUR));
	return file->next_offset - before;
}

static void read_decompressed(struct source_file *file, char *to, size_t most, struct read_result *result)
{
	const bool has_backlog = !backlog_is_empty(&file->backlog);
	const ssize_t got =
	        has_backlog ? backlog_read(&file->backlog, to, most) : decompressor_read(file->decompressor, to, most);
	if (got < 0)
		result->error = has_backlog ? strerror(errno) : decompressor_problem(file->decompressor);
	if (got == 0)
		result->warning = decompressor_problem(file->decompressor);
	result->len = (size_t)MAX(got, 0);
	result->progress = compressed_progress(file);
}

/* False if the bytes were held back: they are compressed, or too few to tell. */
static bool read_plain(struct source_file *file, char *to, size_t most, struct read_result *result)
{
	const size_t held = file->first_len;
	memcpy(to, file->first_bytes, held);
	file->first_len = 0;
	const ssize_t got = read_some(file->fd, to + held, most - held);
	if (got < 0) {
		result->error = strerror(errno);
		return true;
	}
	const struct span bytes = { to, held + (size_t)got };
	if (!file->is_identified && got > 0 && decompressor_needs_more(bytes)) {
		memcpy(file->first_bytes, bytes.ptr, bytes.len);
		file->first_len = bytes.len;
		return false;
	}
	file->program = file->is_identified ? NULL : decompressor_for(bytes);
	file->is_identified = true;
	if (file->program) {
		file->decompressor = decompressor_start(file->program, bytes, file->fd);
		return false;
	}
	result->len = bytes.len;
	result->progress = (off_t)bytes.len;
	return true;
}

struct read_result stream_read(struct source_file *file, char *to, size_t most, struct stream_wait wait)
{
	if (file->program && !file->decompressor)
		start_decompressor(file);
	struct read_result result = { 0 };
	for (;;) {
		result.outcome = await_text(file, wait, to, most, &result.waited);
		if (result.outcome != READ_DONE)
			return result;
		if (file->decompressor) {
			read_decompressed(file, to, most, &result);
			return result;
		}
		if (read_plain(file, to, most, &result))
			return result;
	}
}

bool stream_is_interrupted(int end_fd)
{
	return end_fd >= 0 && poll(&(struct pollfd){ end_fd, POLLIN, 0 }, 1, 0) > 0;
}

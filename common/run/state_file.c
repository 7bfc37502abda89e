#include "run/state_file.h"

#include "base/checksum.h"
#include "base/fail.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAGIC "tstools state "
#define FIRST_LINE MAGIC "1\n"
enum { CHECKSUM_BYTES = 8 };

struct state_file {
	struct shown name;
	struct buf path, next_path;
	int next_fd; /* holds the lock, since the file itself is replaced and may not exist yet */
	struct buf old_bytes, new_bytes;
	struct span sections; /* of the old bytes */
};

static _Noreturn void fail_at(const char *path)
{
	const char *const cause = strerror(errno);
	fail(EXIT_DATA, "--state %s: %s", show_name(path).text, cause);
}

static _Noreturn void fail_damaged(const struct state_file *file, const char *problem)
{
	fail(EXIT_DATA, "--state %s %s (restore it, or remove it to read all input again)", file->name.text, problem);
}

static bool is_at(const char *path, const struct stat *status)
{
	struct stat there;
	return stat(path, &there) == 0 && is_same_file(&there, status);
}

bool state_file_is_new(const struct state_file *file)
{
	return file->old_bytes.len == 0;
}

bool state_file_is(const struct state_file *file, const struct stat *other)
{
	return is_at(file->path.ptr, other) || is_at(file->next_path.ptr, other);
}

static void lock(struct state_file *file)
{
	const char *const path = file->next_path.ptr;
	struct stat status;
	for (;;) {
		file->next_fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
		const struct flock whole = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
		if (file->next_fd < 0 || !await_lock(file->next_fd, whole) || fstat(file->next_fd, &status) != 0)
			fail_at(path);
		/* The run that had the lock has usually renamed this file. */
		if (is_at(path, &status))
			break;
		(void)close(file->next_fd);
	}
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || status.st_nlink != 1)
		fail(EXIT_DATA, "--state %s: %s is in the way", file->name.text, show_name(path).text);
	fail_removes(path);
}

/* False if there is no such file. */
static bool read_old_bytes(struct state_file *file)
{
	const int fd = open(file->path.ptr, O_RDONLY | O_CLOEXEC);
	struct stat status;
	if (fd < 0 && errno == ENOENT)
		return false;
	if (fd < 0 || fstat(fd, &status) != 0)
		fail_at(file->path.ptr);
	/* A log that was named by mistake may be far too large to read. */
	char *const start = buf_reserve(&file->old_bytes, sizeof MAGIC);
	ssize_t got = read_at(fd, start, strlen(MAGIC), 0);
	if (got > 0 && memcmp(start, MAGIC, (size_t)got) != 0)
		fail(EXIT_DATA, "--state %s is damaged, or is no state file", file->name.text);
	if (got >= 0)
		got = read_at(fd, buf_reserve(&file->old_bytes, (size_t)status.st_size), (size_t)status.st_size, 0);
	if (got < 0)
		fail_at(file->path.ptr);
	file->old_bytes.len = (size_t)got;
	(void)close(fd);
	return true;
}

static void put_checksum(char to[CHECKSUM_BYTES], struct span bytes)
{
	const uint64_t checksum = checksum_of(bytes);
	for (int i = 0; i < CHECKSUM_BYTES; i++)
		to[i] = (char)(checksum >> 8 * i);
}

static void find_sections(struct state_file *file)
{
	struct span bytes = buf_span(&file->old_bytes);
	if (bytes.len < strlen(FIRST_LINE) + CHECKSUM_BYTES)
		fail_damaged(file, bytes.len == 0 ? "is empty, and so damaged" : "is damaged: it is cut short");
	bytes.len -= CHECKSUM_BYTES;
	char checksum[CHECKSUM_BYTES];
	put_checksum(checksum, bytes);
	if (memcmp(checksum, span_end(bytes), CHECKSUM_BYTES) != 0)
		fail_damaged(file, "is damaged: its checksum is wrong");
	if (!span_starts(bytes, SPAN(FIRST_LINE)))
		fail(EXIT_DATA, "--state %s has a later version than this release reads", file->name.text);
	file->sections = span_after(bytes, strlen(FIRST_LINE));
}

struct state_file *state_file_open(const char *path)
{
	struct state_file *const file = NEW(struct state_file, 1);
	file->name = show_name(path);
	file->sections = EMPTY_SPAN;
	/* Renaming would replace a link, or a device such as /dev/null. */
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		fail(EXIT_DATA, "--state %s is not a regular file", file->name.text);
	char *const target = realpath(path, NULL);
	if (!target && (errno != ENOENT || lstat(path, &status) == 0))
		fail_at(path);
	buf_printf(&file->path, "%s", target ? target : path);
	buf_printf(&file->next_path, "%s.ts-new", buf_string(&file->path));
	buf_string(&file->next_path);
	free(target);
	lock(file);
	if (read_old_bytes(file))
		find_sections(file);
	buf_add(&file->new_bytes, SPAN(FIRST_LINE));
	return file;
}

void state_file_close(struct state_file *file)
{
	fail_removes(NULL);
	(void)close(file->next_fd);
	buf_free(&file->path);
	buf_free(&file->next_path);
	buf_free(&file->old_bytes);
	buf_free(&file->new_bytes);
	free(file);
}

bool state_file_find(const struct state_file *file, const char *name, struct decoder *section)
{
	struct decoder in = decoder_of(file->sections);
	while (in.at < in.end) {
		const struct span its_name = decode_text(&in);
		*section = decoder_of(decode_text(&in));
		if (!in.failed && span_equal(its_name, span_of(name)))
			return true;
	}
	state_file_check(file, &in);
	return false;
}

void state_file_check(const struct state_file *file, const struct decoder *section)
{
	if (section->failed || section->at != section->end)
		fail_damaged(file, "is damaged: what it holds does not fit this command");
}

void state_file_add(struct state_file *file, const char *name, struct span section)
{
	encode_text(&file->new_bytes, span_of(name));
	encode_text(&file->new_bytes, section);
}

/* Some file systems cannot sync a folder, and a user may be allowed to write to one but not to read it. */
static void sync_folder(const struct state_file *file)
{
	struct buf path = { 0 };
	buf_add(&path, buf_span(&file->path));
	buf_string(&path);
	const int fd = open(dirname(path.ptr), O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && platform_sync(fd) != 0 && errno != EINVAL)
		fail_at(file->path.ptr);
	if (fd >= 0)
		(void)close(fd);
	buf_free(&path);
}

void state_file_commit(struct state_file *file)
{
	char checksum[CHECKSUM_BYTES];
	put_checksum(checksum, buf_span(&file->new_bytes));
	buf_add(&file->new_bytes, (struct span){ checksum, CHECKSUM_BYTES });
	const int fd = file->next_fd;
	if (ftruncate(fd, 0) != 0 || !write_all(fd, buf_span(&file->new_bytes)) || platform_sync(fd) != 0)
		fail_at(file->path.ptr);
	/* Once it is renamed, its old name belongs to the next run. */
	fail_removes(NULL);
	if (rename(file->next_path.ptr, file->path.ptr) != 0)
		fail_at(file->path.ptr);
	sync_folder(file);
}

#include "input/decompressor.h"

#include "base/escape.h"
#include "base/io.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* A ? stands for any byte. */
static const struct {
	const char *program, *signature;
} formats[] = {
	{ "gzip", "\x1f\x8b" },
	{ "zstd", "\x28\xb5\x2f\xfd" },
	{ "zstd", "\x50\x2a\x4d\x18" }, /* the skippable frame that pzstd starts with */
	{ "xz", "\3757zXZ" },
	{ "bzip2", "BZh?1AY&SY" },
	{ "bzip2", "BZh?\x17\x72\x45\x38\x50\x90" }, /* of an empty file */
};

/* A thread that copies to the program what it cannot read for itself. It may be blocked in a read for ever, so nobody
 * waits for it, and the last of its two owners frees it. */
struct feeder {
	struct buf bytes;
	int from, to;
	atomic_int read_error, owners;
};

struct decompressor {
	const char *program;
	pid_t child; /* 0 once it has been waited for */
	int output, messages;
	struct feeder *feeder; /* or NULL */
	struct buf problem;
	bool has_failed;
};

static bool agrees_so_far(struct span start, const char *signature)
{
	for (size_t i = 0; i < start.len && signature[i]; i++)
		if (signature[i] != '?' && signature[i] != start.ptr[i])
			return false;
	return true;
}

const char *decompressor_for(struct span start)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (start.len >= strlen(formats[i].signature) && agrees_so_far(start, formats[i].signature))
			return formats[i].program;
	return NULL;
}

bool decompressor_needs_more(struct span start)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (start.len < strlen(formats[i].signature) && agrees_so_far(start, formats[i].signature))
			return true;
	return false;
}

static void close_if_open(int *fd)
{
	if (*fd >= 0)
		(void)close(*fd);
	*fd = -1;
}

/* A child that inherited another's pipe would keep it from ever ending. */
static bool open_private_pipe(int *read_end, int *write_end)
{
	int ends[2];
	if (pipe(ends) != 0)
		return false;
	*read_end = ends[0];
	*write_end = ends[1];
	return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static void feeder_release(struct feeder *feeder)
{
	if (--feeder->owners > 0)
		return;
	buf_free(&feeder->bytes);
	free(feeder);
}

static void *feed(void *argument)
{
	enum { CHUNK_BYTES = 64 << 10 };
	struct feeder *const feeder = argument;
	/* If the program dies, its exit status says why. */
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (write_all(feeder->to, buf_span(&feeder->bytes)) && feeder->from >= 0) {
		feeder->bytes.len = 0;
		const ssize_t got = read_some(feeder->from, buf_reserve(&feeder->bytes, CHUNK_BYTES), CHUNK_BYTES);
		if (got < 0)
			feeder->read_error = errno;
		if (got <= 0)
			break;
		feeder->bytes.len = (size_t)got;
	}
	close_if_open(&feeder->from);
	close_if_open(&feeder->to);
	feeder_release(feeder);
	return NULL;
}

/* Sets *fed to the pipe that gives `head` and then the rest of `fd`. Returns 0 or an errno. */
static int start_feeder(struct decompressor *decompressor, struct span head, int fd, int *fed)
{
	struct feeder *const feeder = decompressor->feeder = NEW(struct feeder, 1);
	buf_add(&feeder->bytes, head);
	feeder->to = -1;
	feeder->from = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	feeder->owners = 2;
	pthread_t thread;
	const bool has_pipes = (fd < 0 || feeder->from >= 0) && open_private_pipe(fed, &feeder->to);
	const int error = has_pipes ? pthread_create(&thread, NULL, feed, feeder) : errno;
	if (has_pipes && !error)
		return pthread_detach(thread);
	close_if_open(&feeder->from);
	close_if_open(&feeder->to);
	feeder->owners = 1;
	return error;
}

/* Returns 0 or an errno. */
static int spawn(struct decompressor *decompressor, const int standard_fds[3])
{
	/* If SIGCHLD were ignored, the exit status would be lost. */
	(void)signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);
	if (error)
		return error;
	for (int fd = 0; fd < 3 && !error; fd++)
		error = posix_spawn_file_actions_adddup2(&actions, standard_fds[fd], fd);
	char *const arguments[] = { (char *)decompressor->program, "-dc", NULL };
	pid_t child = 0;
	if (!error)
		error = posix_spawnp(&child, decompressor->program, &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	decompressor->child = error ? 0 : child;
	return error;
}

/* Returns 0 or an errno. */
static int connect_and_spawn(struct decompressor *decompressor, int input)
{
	int fds[3] = { input, -1, -1 };
	/* Messages are read only at the end, so a program that has many must not wait for room. */
	const bool has_pipes = open_private_pipe(&decompressor->output, &fds[STDOUT_FILENO]) &&
	                       open_private_pipe(&decompressor->messages, &fds[STDERR_FILENO]) &&
	                       fcntl(decompressor->messages, F_SETFL, O_NONBLOCK) == 0 &&
	                       fcntl(fds[STDERR_FILENO], F_SETFL, O_NONBLOCK) == 0;
	if (has_pipes)
		platform_widen_pipe(decompressor->output, PIPE_BYTES);
	const int error = has_pipes ? spawn(decompressor, fds) : errno;
	close_if_open(&fds[STDOUT_FILENO]);
	close_if_open(&fds[STDERR_FILENO]);
	return error;
}

#define FAIL_WITH(decompressor, ...) \
	((decompressor)->has_failed = true, buf_printf(&(decompressor)->problem, __VA_ARGS__))

static void fail_for_missing_program(struct decompressor *decompressor)
{
	const char *const program = decompressor->program;
	FAIL_WITH(decompressor, "this is %s data, and %s is not on the PATH", program, program);
}

struct decompressor *decompressor_start(const char *program, struct span head, int fd)
{
	struct decompressor *const decompressor = NEW(struct decompressor, 1);
	*decompressor = (struct decompressor){ .program = program, .output = -1, .messages = -1 };
	int fed = -1;
	int error = head.len > 0 ? start_feeder(decompressor, head, fd, &fed) : 0;
	if (!error)
		error = connect_and_spawn(decompressor, head.len > 0 ? fed : fd);
	close_if_open(&fed);
	if (error == ENOENT)
		fail_for_missing_program(decompressor);
	else if (error)
		FAIL_WITH(decompressor, "cannot start %s: %s", program, strerror(error));
	return decompressor;
}

/* Blocks until the child has ended. False, with errno, if its status is unknown. */
static bool reap(struct decompressor *decompressor, int *status)
{
	pid_t ended = waitpid(decompressor->child, status, 0);
	while (ended < 0 && errno == EINTR)
		ended = waitpid(decompressor->child, status, 0);
	decompressor->child = 0;
	return ended >= 0;
}

void decompressor_free(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	close_if_open(&decompressor->output);
	close_if_open(&decompressor->messages);
	if (decompressor->child) {
		(void)kill(decompressor->child, SIGKILL);
		(void)reap(decompressor, NULL);
	}
	if (decompressor->feeder)
		feeder_release(decompressor->feeder);
	buf_free(&decompressor->problem);
	free(decompressor);
}

/* The first line that the program wrote to standard error, or nothing. */
static struct shown first_message(const struct decompressor *decompressor)
{
	char text[256 + PADDING] = { 0 };
	const ssize_t got = read(decompressor->messages, text, sizeof text - PADDING);
	struct span rest = { text, (size_t)MAX(got, 0) }, line;
	while (span_split(&rest, '\n', &line)) {
		line = span_trim(line);
		if (line.len == 0)
			continue;
		text[span_end(line) - text] = '\0';
		return show_name(line.ptr);
	}
	return show_name("");
}

static void judge_exit(struct decompressor *decompressor)
{
	const char *const program = decompressor->program;
	int status;
	if (!reap(decompressor, &status)) {
		FAIL_WITH(decompressor, "cannot wait for %s: %s", program, strerror(errno));
		return;
	}
	const struct shown message = first_message(decompressor);
	if (decompressor->feeder && decompressor->feeder->read_error)
		FAIL_WITH(decompressor, "%s", strerror(decompressor->feeder->read_error));
	else if (WIFSIGNALED(status))
		FAIL_WITH(decompressor, "%s died of signal %d", program, WTERMSIG(status));
	else if (WEXITSTATUS(status) != 0 && message.text[0])
		FAIL_WITH(decompressor, "cannot be decompressed (%s)", message.text);
	else if (WEXITSTATUS(status) == 127) /* posix_spawnp may report a failed exec this way */
		fail_for_missing_program(decompressor);
	else if (WEXITSTATUS(status) != 0)
		FAIL_WITH(decompressor, "%s failed with status %d", program, WEXITSTATUS(status));
	else
		buf_add(&decompressor->problem, span_of(message.text));
}

ssize_t decompressor_read(struct decompressor *decompressor, char *to, size_t most)
{
	if (decompressor_fd(decompressor) >= 0) {
		const ssize_t got = read_some(decompressor->output, to, most);
		if (got > 0)
			return got;
		if (got < 0)
			FAIL_WITH(decompressor, "cannot read from %s: %s", decompressor->program, strerror(errno));
		else
			judge_exit(decompressor);
		close_if_open(&decompressor->output);
		close_if_open(&decompressor->messages);
	}
	return decompressor->has_failed ? -1 : 0;
}

const char *decompressor_problem(const struct decompressor *decompressor)
{
	return decompressor->problem.len > 0 ? buf_string((struct buf *)&decompressor->problem) : NULL;
}

int decompressor_fd(const struct decompressor *decompressor)
{
	return decompressor->has_failed ? -1 : decompressor->output;
}

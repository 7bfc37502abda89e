#include "output/guard.h"

#include "base/fail.h"
#include "base/io.h"
#include "base/platform.h"
#include "output/stdout.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* Whoever moves it away from FREE may write. A signal that finds it WRITING leaves its number for the writer, so
 * that the last line never lands in the middle of another. */
enum { FREE = 0, WRITING = -1, FINISHED = -2 };
static atomic_int writer;

static struct buf error_line;
static atomic_bool begun;

static void write_error_line(void)
{
	if (begun)
		(void)write_all(STDOUT_FILENO, buf_span(&error_line));
}

static void on_signal(int number)
{
	const int saved_errno = errno;
	/* Makes room for the last lines, should the reader be slow. */
	platform_widen_pipe(STDOUT_FILENO, 2 * PIPE_BYTES);
	int state = writer;
	while ((state == FREE || state == WRITING) && !atomic_compare_exchange_weak(&writer, &state, number))
		continue;
	if (state == FREE)
		write_error_line();
	if (state == FREE || state == FINISHED)
		die_of_signal(number);
	errno = saved_errno;
}

/* Does not return if another thread is ending the program. */
static void start_writing(void)
{
	for (int state = FREE; !atomic_compare_exchange_strong(&writer, &state, WRITING); state = FREE)
		(void)nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

static void stop_writing(int next_state)
{
	int state = WRITING;
	if (atomic_compare_exchange_strong(&writer, &state, next_state))
		return;
	write_error_line();
	die_of_signal(state);
}

static void on_failure(void)
{
	start_writing();
	write_error_line();
}

/* A signal that is ignored, as under nohup, or that a live run handles, stays so. */
static void catch_signal(int number)
{
	struct sigaction action;
	if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
		return;
	/* The same signal again ends a tool whose reader never makes room. */
	action = (struct sigaction){ .sa_handler = on_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART) };
	sigemptyset(&action.sa_mask);
	(void)sigaction(number, &action, NULL);
}

void guard_begin(struct span line)
{
	buf_add(&error_line, line);
	fail_set_hook(on_failure);
	catch_signal(SIGTERM);
	catch_signal(SIGINT);
	catch_signal(SIGHUP);
	platform_widen_pipe(STDOUT_FILENO, PIPE_BYTES);
}

void guard_write(struct span lines)
{
	/* Small enough to fit in the room that on_signal makes. */
	enum { PORTION = PIPE_BYTES / 2 };
	while (lines.len > 0) {
		const char *const end = lines.len > PORTION + PORTION / 2
		                                ? memchr(lines.ptr + PORTION, '\n', lines.len - PORTION)
		                                : NULL;
		const struct span portion = end ? span_between(lines.ptr, end + 1) : lines;
		start_writing();
		begun = true;
		stdout_write(portion);
		stop_writing(FREE);
		lines = span_after(lines, portion.len);
	}
}

void guard_end(void)
{
	start_writing();
	stop_writing(FINISHED);
	fail_set_hook(NULL);
}

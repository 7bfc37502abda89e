#include "output/stdout.h"

#include "base/io.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

void die_of_signal(int number)
{
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, number);
	(void)signal(number, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	(void)raise(number);
	_exit(128 + number);
}

static _Noreturn void fail_to_write(void)
{
	if (errno == EPIPE)
		die_of_signal(SIGPIPE);
	fail_set_hook(NULL);
	fail(EXIT_DATA, "cannot write to standard output: %s", strerror(errno));
}

static struct span made_safe(struct span bytes)
{
	static struct buf safe;
	safe.len = 0;
	for (struct span line; span_split(&bytes, '\n', &line);) {
		for (struct span cell; span_split(&line, '\t', &cell);) {
			buf_add_escaped(&safe, cell);
			buf_add(&safe, line.ptr ? SPAN("\t") : EMPTY_SPAN);
		}
		buf_add(&safe, bytes.ptr ? SPAN("\n") : EMPTY_SPAN);
	}
	return buf_span(&safe);
}

void stdout_write(struct span bytes)
{
	static enum { NOT_ASKED, TERMINAL, OTHER } kind;
	if (kind == NOT_ASKED)
		kind = isatty(STDOUT_FILENO) ? TERMINAL : OTHER;
	if (!write_all(STDOUT_FILENO, kind == TERMINAL ? made_safe(bytes) : bytes))
		fail_to_write();
}

static enum exit_status status_of_close = EXIT_OK;

int stdout_status(int status)
{
	return status == EXIT_OK ? (int)status_of_close : status;
}

void stdout_close(enum exit_status if_all_is_well)
{
	status_of_close = if_all_is_well;
	if (close(STDOUT_FILENO) != 0 && errno != EINTR)
		fail_to_write();
}

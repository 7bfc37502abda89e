#include "base/fail.h"
#include "base/io.h"
#include "output/output.h"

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

void stdout_write(struct span bytes)
{
	if (!write_all(STDOUT_FILENO, bytes))
		fail_to_write();
}

void stdout_close(void)
{
	if (close(STDOUT_FILENO) != 0 && errno != EINTR)
		fail_to_write();
}

#include "run/clock.h"

#include "base/fail.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

struct stream_clock clock_start(instant now, bool now_is_given)
{
	return (struct stream_clock){ .reading = NO_TIME,
		                      .newest = NO_TIME,
		                      .now = now,
		                      .early = END_OF_TIME,
		                      .given_now_offset = now - monotonic_now(),
		                      .now_is_given = now_is_given };
}

void clock_wait(struct stream_clock *clock, duration waited)
{
	clock->now = clock->now_is_given ? monotonic_now() + clock->given_now_offset : instant_now();
	clock->waited += waited;
	/* A source whose clock is a little ahead has only rows from the future. They count once their time comes. */
	if (clock->early <= clock->now) {
		if (clock->early > clock->newest) {
			clock->newest = clock->early;
			clock->waited = MIN(waited, clock->now - clock->early);
		}
		clock->early = END_OF_TIME;
	}
	if (clock->newest != NO_TIME)
		clock->reading = MAX(clock->reading, MIN(clock->newest + clock->waited, clock->now));
}

duration clock_time_until(const struct stream_clock *clock, instant due)
{
	if (due == END_OF_TIME)
		return END_OF_TIME;
	duration wait = clock->early == END_OF_TIME ? END_OF_TIME : clock->early - clock->now;
	if (clock->newest != NO_TIME)
		wait = MIN(wait, due - MIN(clock->newest + clock->waited, clock->now));
	return MAX(wait, 0);
}

static volatile sig_atomic_t caught;
static int wake_fds[2];

static void on_stop(int number)
{
	const int saved_errno = errno;
	caught = number;
	(void)!write(wake_fds[1], "", 1);
	errno = saved_errno;
}

int stop_signals_catch(void)
{
	if (pipe(wake_fds) != 0)
		fail(EXIT_DATA, "cannot make a pipe: %s", strerror(errno));
	static const int numbers[] = { SIGINT, SIGTERM };
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		struct sigaction action;
		if (sigaction(numbers[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN)
			continue;
		action = (struct sigaction){ .sa_handler = on_stop, .sa_flags = (int)(SA_RESETHAND | SA_RESTART) };
		sigemptyset(&action.sa_mask);
		(void)sigaction(numbers[i], &action, NULL);
	}
	return wake_fds[0];
}

int stop_signal(void)
{
	return (int)caught;
}

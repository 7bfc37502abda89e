#include "tool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Declares real_NAME for libc's function, and starts the one that the linker puts in its place. */
#define WRAP(type, name, ...) \
	type real_##name(__VA_ARGS__) __asm__("__real_" #name); \
	type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
	type wrap_##name(__VA_ARGS__)

static _Thread_local bool running; /* libFuzzer has threads of its own */
static jmp_buf ended;
static struct span unread;
static size_t most_read, said;
static struct outcome *result;

void refuted(const char *claim)
{
	running = false;
	fprintf(stderr, "not true: %s\n", claim);
	abort();
}

char *padded_copy(struct span text)
{
	char *const copy = calloc(text.len + PADDING, 1);
	CHECK(copy);
	return memcpy(copy, text.ptr, text.len);
}

static void end_if_running(int status)
{
	if (!running)
		return;
	result->status = status;
	longjmp(ended, 1);
}

#define WRAP_EXIT(name) \
	WRAP(void, name, int status) \
	{ \
		end_if_running(status); \
		real_##name(status); \
	}
WRAP_EXIT(exit)
WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)

/* What a tool has yet to free. The newest is mostly freed first, so a search from the end is short. */
static struct {
	void *at[1 << 20];
	size_t count;
} held;

static void *hold(void *memory)
{
	if (running && memory) {
		CHECK(held.count < COUNT_OF(held.at));
		held.at[held.count++] = memory;
	}
	return memory;
}

static void let_go(const void *memory)
{
	for (size_t i = running && memory ? held.count : 0; i-- > 0;) {
		if (held.at[i] == memory) {
			held.at[i] = held.at[--held.count];
			return;
		}
	}
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
	return hold(real_aligned_alloc(alignment, size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
	return hold(real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t size)
{
	let_go(old);
	return hold(real_realloc(old, size));
}

WRAP(void, free, void *old)
{
	let_go(old);
	real_free(old);
}

WRAP(ssize_t, read, int fd, void *to, size_t len)
{
	if (!running || fd != STDIN_FILENO)
		return real_read(fd, to, len);
	len = MIN(len, MIN(most_read, unread.len));
	memcpy(to, unread.ptr, len);
	unread = span_after(unread, len);
	return (ssize_t)len;
}

WRAP(ssize_t, write, int fd, const char *from, size_t len)
{
	if (!running || fd > STDERR_FILENO)
		return real_write(fd, from, len);
	if (fd == STDERR_FILENO) {
		for (size_t i = 0; i < len; i++)
			CHECK((unsigned char)from[i] >= ' ' || (from[i] == '\n' && i + 1 == len));
		said += len;
		return getenv("FUZZ_MESSAGES") ? real_write(fd, from, len) : (ssize_t)len;
	}
	if (len > OUTPUT_KEPT - result->len)
		end_if_running(TOO_MUCH_OUTPUT);
	memcpy(result->output + result->len, from, len);
	result->len += len;
	return (ssize_t)len;
}

WRAP(int, close, int fd)
{
	return running && fd <= STDERR_FILENO ? 0 : real_close(fd);
}

WRAP(int, fsync, int fd)
{
	return running ? 0 : real_fsync(fd);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *argument)
{
	return running ? EAGAIN : real_pthread_create(thread, attributes, work, argument);
}

WRAP(int, sigaction, int number, const struct sigaction *action, struct sigaction *old)
{
	return real_sigaction(number, running ? NULL : action, old);
}

/* The sections that variables.h names. */
extern char data_start[] __asm__("__start_tool_data"), data_end[] __asm__("__stop_tool_data");
extern char bss_start[] __asm__("__start_tool_bss"), bss_end[] __asm__("__stop_tool_bss");

/* Byte by byte and unwatched, since ASan's guards lie between the variables. */
__attribute__((no_sanitize("address"))) static void copy_variables(volatile char *to, const char *from, size_t len)
{
	for (size_t i = 0; i < len; i++)
		to[i] = (char)(from ? from[i] : 0);
}

static void reset_variables(void)
{
	static char *first_data;
	const size_t len = (uintptr_t)data_end - (uintptr_t)data_start;
	if (!first_data) {
		first_data = malloc(len);
		CHECK(first_data && freopen("/dev/null", "r", stdin));
		copy_variables(first_data, data_start, len);
	}
	copy_variables(data_start, first_data, len);
	copy_variables(bss_start, NULL, (uintptr_t)bss_end - (uintptr_t)bss_start);
}

enum { FILES_MAX = 32 };

static void release_all(const bool was_open[FILES_MAX])
{
	(void)unsetenv("TZ"); /* it points into a zone */
	while (held.count > 0)
		real_free(held.at[--held.count]);
	for (int fd = 0; fd < FILES_MAX; fd++)
		if (!was_open[fd])
			(void)real_close(fd);
}

void tool_run(const struct tool_call *call, struct span input, size_t piece, struct outcome *outcome)
{
	const char *argv[WORDS_MAX + 2] = { "tool" };
	memcpy(argv + 1, call->words, sizeof call->words);
	reset_variables();
	bool was_open[FILES_MAX];
	for (int fd = 0; fd < FILES_MAX; fd++)
		was_open[fd] = fcntl(fd, F_GETFD) >= 0;
	unread = input;
	most_read = piece;
	result = outcome;
	said = outcome->len = 0;
	running = true;
	if (setjmp(ended) == 0) {
		int argc = 0;
		while (argv[argc])
			argc++;
		outcome->status = call->main(argc, (char **)argv);
	}
	running = false;
	release_all(was_open);
	CHECK(outcome->status <= 2 && (outcome->status <= 0 || said > 0));
}

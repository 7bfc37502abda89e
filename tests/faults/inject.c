/* A library to preload, which makes libc fail as FAULT=KIND:N says. It creates the file FAULT_MARK when it does.
 *
 *   alloc    the Nth allocation fails         short     each read and write moves N bytes at most
 *   thread   thread N and later ones fail     eintr     every Nth read or write is interrupted
 *   read     the Nth read fails               eagain    every Nth read or write would block
 *   write    the Nth write fails              nonblock  standard input and output are non-blocking
 *   close    the Nth close of an output fails run       the shell runs FAULT_COMMAND before the Nth read
 *   full     the Nth write to a temporary file fails, and all later ones
 *   signal   signal N comes in the middle of the second write
 *   probe    the program ends at once, which shows that the library was loaded
 */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *fault = "", *mark;
static size_t n;
static atomic_size_t calls;

/* libc's own function. Older glibc allocates within dlsym, and gets by if that fails. */
static _Thread_local bool looking_up;
#define REAL(name) \
	__extension__({ \
		static void *_Atomic found; \
		if (!found) { \
			looking_up = true; \
			found = dlsym(RTLD_NEXT, #name); \
			looking_up = false; \
		} \
		(__typeof__(name) *)found; \
	})

static bool is(const char *kind)
{
	return strncmp(fault, kind, strlen(kind)) == 0;
}

static bool strike(int error)
{
	if (mark)
		REAL(close)(open(mark, O_WRONLY | O_CREAT, 0666));
	errno = error;
	return true;
}

static bool strikes(const char *kind, int error)
{
	return is(kind) && ++calls == n && strike(error);
}

__attribute__((constructor)) static void start(void)
{
	mark = getenv("FAULT_MARK");
	const char *const setting = getenv("FAULT"), *const colon = setting ? strchr(setting, ':') : NULL;
	n = colon ? strtoul(colon + 1, NULL, 10) : 0;
	(void)unsetenv("LD_PRELOAD");
	fault = setting ? setting : "";
	if (is("probe"))
		_exit(42);
	for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO && is("nonblock") && strike(0); fd++)
		(void)fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

void *malloc(size_t size)
{
	return looking_up || strikes("alloc", ENOMEM) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
	return looking_up || strikes("alloc", ENOMEM) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *old, size_t size)
{
	return looking_up || strikes("alloc", ENOMEM) ? NULL : REAL(realloc)(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return strikes("alloc", ENOMEM) ? NULL : REAL(aligned_alloc)(alignment, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *argument)
{
	if (is("thread") && ++calls >= n && strike(EAGAIN))
		return EAGAIN;
	return REAL(pthread_create)(thread, attributes, work, argument);
}

/* What reads and writes have in common. False if the call is to fail. */
static bool may_move(size_t *len)
{
	if (is("short") && *len > n && strike(0))
		*len = n;
	return !((is("eintr") || is("eagain")) && calls++ % n == 0 && strike(is("eintr") ? EINTR : EAGAIN));
}

static bool may_read(size_t *len)
{
	if (strikes("run", 0) && system("eval \"$FAULT_COMMAND\"") != 0)
		abort();
	return !strikes("read", EIO) && may_move(len);
}

ssize_t read(int fd, void *to, size_t len)
{
	return may_read(&len) ? REAL(read)(fd, to, len) : -1;
}

ssize_t pread(int fd, void *to, size_t len, off_t offset)
{
	return may_read(&len) ? REAL(pread)(fd, to, len, offset) : -1;
}

ssize_t write(int fd, const void *from, size_t len)
{
	if (is("signal") && ++calls == 2 && strike(0)) {
		const ssize_t written = REAL(write)(fd, from, len / 2);
		(void)raise((int)n);
		return written;
	}
	return !strikes("write", ENOSPC) && may_move(&len) ? REAL(write)(fd, from, len) : -1;
}

ssize_t pwrite(int fd, const void *from, size_t len, off_t offset)
{
	const bool is_full = is("full") && ++calls >= n && strike(ENOSPC);
	return !is_full && !strikes("write", ENOSPC) && may_move(&len) ? REAL(pwrite)(fd, from, len, offset) : -1;
}

int close(int fd)
{
	const bool is_output = is("close") && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
	const int result = REAL(close)(fd);
	return is_output && strikes("close", EIO) ? -1 : result;
}

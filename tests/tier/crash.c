/* A library to preload, which strikes at the Nth call that changes a file or folder, as FAULT=KIND:N says.
 *
 *   kill   the process is killed, halfway through the call if it is a write
 *   full   that call, and each later one but a removal, fails for lack of space
 *   trace  nothing fails, and each sync, rename and removal is named on standard error
 *   probe  the program ends at once, which shows that the library was loaded
 */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

static const char *fault = "";
static atomic_long calls_left;

static bool is(const char *kind)
{
	return strncmp(fault, kind, strlen(kind)) == 0;
}

__attribute__((constructor)) static void start(void)
{
	const char *const setting = getenv("FAULT"), *const colon = setting ? strchr(setting, ':') : NULL;
	fault = setting ? setting : "";
	calls_left = colon ? strtol(colon + 1, NULL, 10) : 0;
	if (is("probe"))
		_exit(42);
	/* A decompressor may be linked with another libc than this library. */
	(void)unsetenv("LD_PRELOAD");
}

static bool is_due(void)
{
	return !is("trace") && --calls_left <= 0;
}

static int strike(void)
{
	if (is("kill"))
		(void)raise(SIGKILL);
	errno = ENOSPC;
	return -1;
}

ssize_t write(int fd, const void *from, size_t len)
{
	if (fd <= STDERR_FILENO || !is_due())
		return REAL(write)(fd, from, len);
	return REAL(write)(fd, from, len / 2) < 0 ? -1 : strike();
}

int fsync(int fd)
{
	struct stat status;
	if (is("trace") && fstat(fd, &status) == 0)
		(void)fprintf(stderr, "sync %ju\n", (uintmax_t)status.st_ino);
	return is_due() ? strike() : REAL(fsync)(fd);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
	if (is("trace"))
		(void)fputs("rename\n", stderr);
	return is_due() ? strike() : REAL(renameat)(from_folder, from, to_folder, to);
}

int mkdirat(int folder, const char *name, mode_t mode)
{
	return is_due() ? strike() : REAL(mkdirat)(folder, name, mode);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
	return is_due() ? strike() : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int unlinkat(int folder, const char *name, int flags)
{
	if (is("trace"))
		(void)fputs("remove\n", stderr);
	return is("kill") && is_due() ? strike() : REAL(unlinkat)(folder, name, flags);
}

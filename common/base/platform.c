/* These ask each libc for its extensions, which the feature tests below then look for. */
#undef _XOPEN_SOURCE
#define _GNU_SOURCE

#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

size_t platform_cpu_count(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		return (size_t)CPU_COUNT(&allowed);
#endif
	const long online = sysconf(_SC_NPROCESSORS_ONLN);
	return online > 0 ? (size_t)online : 1;
}

uint64_t platform_memory_bytes(void)
{
	const long pages = sysconf(_SC_PHYS_PAGES);
	return pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT64_MAX;
}

void platform_widen_pipe(int fd, int bytes)
{
#ifdef F_SETPIPE_SZ
	const int size = fcntl(fd, F_GETPIPE_SZ);
	if (size > 0 && size < bytes)
		(void)fcntl(fd, F_SETPIPE_SZ, bytes);
#else
	(void)fd;
	(void)bytes;
#endif
}

struct timespec platform_modified(const struct stat *status)
{
#ifdef __APPLE__
	return status->st_mtimespec;
#else
	return status->st_mtim;
#endif
}

int platform_sync(int fd)
{
#ifdef F_FULLFSYNC
	/* Some file systems, such as those on a network, have only fsync. */
	if (fcntl(fd, F_FULLFSYNC) == 0)
		return 0;
#endif
	return fsync(fd);
}

size_t platform_terminal_width(int fd)
{
	struct winsize size;
	return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

#if defined(MADV_POPULATE_WRITE) || defined(MADV_HUGEPAGE)
static void advise(void *memory, size_t bytes, int advice)
{
	const size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
	const int saved_errno = errno;
	(void)madvise((char *)memory - into_page, bytes + into_page, advice);
	errno = saved_errno;
}
#endif

void platform_fault_in(void *memory, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
	advise(memory, bytes, MADV_POPULATE_WRITE);
#else
	(void)memory;
	(void)bytes;
#endif
}

void platform_use_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
	advise(memory, bytes, MADV_HUGEPAGE);
#else
	(void)memory;
	(void)bytes;
#endif
}

void platform_tune_heap(void)
{
#ifdef M_TOP_PAD
	(void)mallopt(M_TOP_PAD, 1 << 20);
	(void)mallopt(M_MMAP_THRESHOLD, 4 << 20);
	(void)mallopt(M_TRIM_THRESHOLD, 32 << 20);
	/* Each heap but the first reserves 64 MiB of addresses, which count against `ulimit -v`. */
	enum { LIMIT_FOR_A_HEAP = 512 << 20 };
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / LIMIT_FOR_A_HEAP < INT16_MAX)
		(void)mallopt(M_ARENA_MAX, 1 + (int)(limit.rlim_cur / LIMIT_FOR_A_HEAP));
#endif
}

const char *platform_find(const char *text, size_t len, const char *needle, size_t needle_len)
{
	return memmem(text, len, needle, needle_len);
}

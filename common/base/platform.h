/* The one place for what POSIX.1-2008 lacks. Each function does its job, or nothing, on any system. */
#pragma once

#include "base/compiler.h"

#include <sys/stat.h>
#include <time.h>

size_t platform_cpu_count(void);             /* those that this process may run on */
uint64_t platform_memory_bytes(void);        /* of the machine */
void platform_widen_pipe(int fd, int bytes); /* safe in a signal handler */
size_t platform_terminal_width(int fd);      /* 0 if unknown */

struct timespec platform_modified(const struct stat *status);

/* fsync, and on to the disk itself where that stops at the drive's cache. Returns 0, or -1 with errno. */
int platform_sync(int fd);

/* One call for many pages costs far less than a fault for each, and than two for a page that is read first. */
void platform_fault_in(void *memory, size_t bytes);

/* Asks for huge pages, which cost far less to fault in, and to find for a table that is read at random. */
enum { HUGE_PAGE_BYTES = 2 << 20 };
void platform_use_huge_pages(void *memory, size_t bytes);

/* Has the heap grow and shrink in large steps, since each of them holds up every thread. */
void platform_tune_heap(void);

const char *platform_find(const char *text, size_t len, const char *needle, size_t needle_len); /* memmem */

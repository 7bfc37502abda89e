/* The one place for what POSIX.1-2008 lacks. Each function does its job, or nothing, on any system. */
#pragma once

#include "base/compiler.h"

size_t platform_cpu_count(void);             /* those that this process may run on */
void platform_widen_pipe(int fd, int bytes); /* safe in a signal handler */
size_t platform_terminal_width(int fd);      /* 0 if unknown */

/* Large pages make a big table cheaper to fault in and to probe. */
void platform_expect_full_use(void *memory, size_t bytes);

const char *platform_find(const char *text, size_t len, const char *needle, size_t needle_len); /* memmem */

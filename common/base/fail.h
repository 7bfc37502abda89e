/* Messages on standard error: one line each, after the tool's name. Users' text goes through show(). */
#pragma once

#include "base/escape.h"

enum exit_status { EXIT_OK = 0, EXIT_DATA = 1, EXIT_USAGE = 2, EXIT_NO_ROWS = 3 };

extern const char *tool_name;

void note(const char *format, ...) PRINTF_LIKE(1, 2);

/* A message that ends with all of `text`, however long. */
void note_with_text(struct span text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Shows a line on the terminal that the next one, or any message, replaces. NULL only clears it. */
void status_line(const char *text);

/* Writes the message, runs the hook and exits. Of several threads that fail, only the first is heard. */
_Noreturn void fail(enum exit_status status, const char *format, ...) PRINTF_LIKE(2, 3);
void fail_set_hook(void (*before_exit)(void));
void fail_removes(const char *path); /* a file that is of no use after a failure, or NULL; it is borrowed */

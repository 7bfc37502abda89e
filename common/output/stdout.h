/* Standard output. Failing to write ends the program; a closed pipe does so silently. */
#pragma once

#include "base/span.h"

/* One thread at a time. On a terminal, control characters but tab and LF are shown escaped. */
void stdout_write(struct span bytes);
void stdout_close(void);

_Noreturn void die_of_signal(int number);

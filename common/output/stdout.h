/* Standard output. Failing to write ends the program; a closed pipe does so silently. */
#pragma once

#include "base/fail.h"

/* One thread at a time. On a terminal, control characters but tab and LF are shown escaped. */
void stdout_write(struct span bytes);
void stdout_close(enum exit_status if_all_is_well);
int stdout_status(int status); /* the tool's exit status: this one, unless it is EXIT_OK, and then that of the close */

_Noreturn void die_of_signal(int number);

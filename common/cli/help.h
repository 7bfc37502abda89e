/* What -h, --help and --version print. Each function ends the process. */
#pragma once

#include "cli/parser.h"

_Noreturn void help_print_short(const struct command *command);
_Noreturn void help_print_full(const struct command *command);
_Noreturn void help_print_version(void);

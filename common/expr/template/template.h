/* The template of a log message: what messages of one kind have in common. It depends on the message alone. */
#pragma once

#include "base/span.h"

/* Writes the padded message with a * for each variable part, and returns the end. The result is no longer than the
 * message, and `to` must have PADDING bytes to spare after that. */
char *template_write(char *to, struct span message);

/* What log.c, which reads the format log, and log_style.c, which learns from its first lines, share. */
#pragma once

#include "input/format.h"

extern const struct format log_format, prefixed_log_format;

void log_learn(struct input_settings *settings, struct time_form *form, struct span head);
enum line_fit log_probe(struct span line, const struct time_form *form);

/* A line with blanks before it continues a message, unless they only align its level, as in " INFO". */
bool log_line_is_indented(struct span line);

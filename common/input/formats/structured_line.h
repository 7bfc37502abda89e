/* Tells a record of a JSON or logfmt logger among the lines of a text log, as when a program writes text until its
 * logger is set up. Such a record has a time, and a level or the like, which data that a message quotes seldom has. */
#pragma once

#include "base/span.h"

/* The record's time, or no pointer if the line is none. The line is padded, and has a line end after it. */
struct span structured_line_time(struct span line);

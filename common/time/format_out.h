/* Writing a time by the format of --time-out. Private to this folder. */
#pragma once

#include "time/period.h"

/* The room that one byte of a format may need. */
enum { FORMAT_GROWTH = 24 };

/* `decimals` is the number of digits for %f. Tabs and line ends are written as \t, \n and \r. Returns the end. */
char *time_put_formatted(char *to, const char *format, instant time, const struct zone *zone, int decimals);

/* For logs that have lines of an access log among their own. */
#pragma once

#include "base/span.h"

/* The line's time, or no pointer if it is no access line. The line is padded, and has a line end after it. */
struct span access_line_time(struct span line);

/* Terminal colour codes in log lines: ESC [ 1;31 m, and the ESC [ K and ESC ( B that grep and tput put with them. */
#pragma once

#include "base/arena.h"

enum { ESCAPE_BYTE = 0x1b };

/* The padded line itself if it has no ESC, and else a padded copy with an LF after it. */
struct span without_colours(struct span line, struct arena *arena);

/* Guards standard output: once something has been written, a failure, TERM, INT or HUP ends it with an error line. */
#pragma once

#include "base/span.h"

void guard_begin(struct span line); /* copies the error line */
void guard_write(struct span lines);
void guard_end(void); /* the output is whole */

/* Names in a log message that look like any word, and are known by the word before them. */
#pragma once

#include "base/span.h"

/* Where the name starts that `word` announces, or NULL. `before` ends with the word, and `after` is the padded rest of
 * the message. */
const char *name_after(struct span word, struct span before, struct span after);

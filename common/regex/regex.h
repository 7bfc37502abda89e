/* POSIX extended regular expressions, with \d, \s and \w and their opposites, over bytes. One for each thread. */
#pragma once

#include "base/span.h"

struct regex *regex_new(struct span source); /* a broken one is a usage error */
void regex_free(struct regex *pattern);      /* takes NULL too */

/* The text is padded. */
bool regex_matches(struct regex *pattern, struct span text);
struct span regex_capture(struct regex *pattern, struct span text); /* the first group, else the match; or empty */

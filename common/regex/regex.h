/* POSIX extended regular expressions, with \d, \s and \w and their opposites, over bytes. One for each thread. */
#pragma once

#include "base/span.h"

struct pattern *pattern_new(struct span source); /* a broken one is a wrong call */
void pattern_free(struct pattern *pattern);      /* takes NULL too */

/* The text is padded. */
bool pattern_matches(struct pattern *pattern, struct span text);
struct span pattern_capture(struct pattern *pattern, struct span text); /* the first group, else the match; or empty */

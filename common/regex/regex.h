/* POSIX extended regular expressions over bytes, with the additions that tsexpr(7) lists. The leftmost match wins,
 * and of those the longest. Time is linear in the text, also for all of its matches together.
 *
 * A regex changes as it is used: each thread needs its own. Every text must be padded. */
#pragma once

#include "base/span.h"

struct regex *regex_new(struct span source); /* a broken or huge one is a usage error */
void regex_free(struct regex *regex);        /* takes NULL too */
size_t regex_group_count(const struct regex *regex);

/* Each of `matches` is 1 for a text to test, and else 0. It stays 1 only where the text has a match. */
void regex_test(struct regex *regex, const struct span *texts, size_t count, uint8_t *matches);

/* Each finds a match, or returns false. The next one does not overlap the last, and is not an empty one at its end.
 * The text is borrowed until the last call about it. */
bool regex_find_first(struct regex *regex, struct span text);
bool regex_find_next(struct regex *regex);

/* The match that was just found, which lies in the text; and one of its groups, which is empty if it took no part.
 * Group 0 is the match. */
struct span regex_match(const struct regex *regex);
struct span regex_group(struct regex *regex, size_t group);

/* Knows the inputs that were put, also after their rows have expired.
 *
 * An input counts from its first row on. Its entry has a checksum of all that, and a trail of short ones that reach
 * from there to a line's end: to each of the first lines, and then in steps of an eighth. The trail is what a
 * shorter copy is known by. */
#pragma once

#include "offer.h"

struct ledger;

struct ledger *ledger_open(struct store *store);

/* Enters an input whose first row is this line. Returns the offset of what is new in it, which is 0 for all and
 * its size for nothing. An input that holds an earlier one further in ends the run. */
off_t ledger_enter(struct ledger *ledger, struct offer *offer, struct span first_row);

/* Ends the run unless the input that was entered last still starts as it did, and so has not been rotated. */
void ledger_confirm(const struct ledger *ledger, struct offer *offer);

/* Writes what has changed, for the next commit, and says whether anything has. */
bool ledger_close(struct ledger *ledger);

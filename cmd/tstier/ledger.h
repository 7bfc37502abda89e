/* Knows the inputs that were put, also after their rows have expired.
 *
 * An input counts from its first row on. Its entry has a 128-bit digest of all that. The newest entries also have
 * a trail of short checksums that reach from there to a line's end: to each of the first lines, and then in steps
 * of an eighth. The trail tells most shorter inputs from copies, and recall.h tells the rest. */
#pragma once

#include "input_file.h"

struct ledger;

struct ledger *ledger_open(struct store *store);

/* What the ledger can say of an input. Offsets count from the start of its file. */
struct prefix_match {
	off_t known;      /* the end of an earlier input that it starts with, or 0 */
	bool may_be_copy; /* of the beginning of a longer one, from which it differs after `alike` if at all */
	off_t alike;
};

struct prefix_match ledger_find(struct ledger *ledger, struct input_file *input_file, struct span first_row);

/* Enters the input that was looked for last. One that holds an earlier input further in ends the run. */
void ledger_enter(struct ledger *ledger);

/* Ends the run unless the input that was looked for last still starts as it did, and so has not been rotated. */
void ledger_confirm(const struct ledger *ledger);

/* Writes what has changed, for the next commit, and says whether anything has. */
bool ledger_close(struct ledger *ledger);

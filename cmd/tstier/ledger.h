/* The records of the inputs that were put under one source, which outlast their rows. input/seen.h compares an input
 * with them; this keeps them in the store, each with the checksum of its input's first row. */
#pragma once

#include "input/seen.h"
#include "store.h"

struct ledger *ledger_open(struct store *store, const char *source);

/* Writes what has changed, for the next commit, and frees the ledger. Returns whether anything has. */
bool ledger_close(struct ledger *ledger);

/* See seen_find. Sets *first_row if the input starts with a known one, and else to 0. */
struct seen_match ledger_find(struct ledger *ledger, struct input_file *file, uint64_t *first_row);

uint64_t first_row_checksum(struct span line);

/* If the input starts with one that version 1 recorded, moves the match past that. */
void ledger_find_in_version_1(struct ledger *ledger, struct input_file *file, uint64_t first_row,
                              struct seen_match *match);

bool ledger_has_longer(const struct ledger *ledger, uint64_t first_row, off_t size); /* with the same first row */

/* The offset of the first row of a known input that this one holds whole, after its own first row; or -1. */
off_t ledger_find_further_in(const struct ledger *ledger, struct input_file *file, uint64_t first_row);

void ledger_enter(struct ledger *ledger, const struct seen_match *match, uint64_t first_row);

/* The parts of a regex that stand for one byte out of a set: escapes and bracket expressions. */
#pragma once

#include "regex/tree.h"

/* Adds what a backslash and this letter stand for, as in \d or \t. False if they stand for no bytes. */
bool escape_add_bytes(char letter, struct byte_set *set);

/* Reads from after the [ and moves *rest past the ]. Returns NULL, or what is wrong. */
const char *brackets_parse(struct span *rest, bool ignores_case, struct byte_set *set);

void byte_set_add_other_case(struct byte_set *set);

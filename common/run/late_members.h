/* Keeps the members of JSON and logfmt rows that first appear after the columns were fixed.
 *
 * The parser appends them to each whole row, as further cells of name and value, which a tool carries along unread.
 * This stage comes after the tool's. If any row had one, it holds the output until it knows all of their columns. */
#pragma once

#include "run/run.h"

/* For a tool whose stage holds whole rows of this schema until the input ends. Returns NULL if no member can come
 * late. Otherwise *schema becomes that of the stage's output, which is complete once it opens the next stage. */
struct stage *late_members_stage_new(struct run *run, const struct schema **schema);

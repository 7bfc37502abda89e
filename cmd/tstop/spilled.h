/* Candidates that have left the memory. They are merged by key and rank, and those that have a place are sorted once
 * more, by where their keys first appeared. */
#pragma once

#include "candidates.h"
#include "run/run.h"

struct spilled *spilled_new(const struct top_spec *spec, bool has_keys, const struct run *run);
void spilled_free(struct spilled *spilled);

/* Writes the table out, and leaves each key's candidates cut. Threads may call it at once, each with its own index. */
void spilled_add(struct spilled *spilled, size_t thread, struct candidates *table, enum type type);
bool spilled_is_empty(const struct spilled *spilled);

/* The next row of the output, valid until the next call. False after the last. The first call ends the adding. */
bool spilled_next(struct spilled *spilled, struct span *row);

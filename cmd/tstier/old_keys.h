/* Keeps the keys of a store that began in version 1 whole. That version stored TSV cells as they were, and escaped only
 * tabs and line ends in other formats, so its C:\temp from JSON is what is now spelled C:\\temp. */
#pragma once

#include "store.h"
#include "table/batch.h"

/* Lists the stored keys that hold escapes, unless the manifest has them. Call it before any row is added. */
void old_keys_list(struct store *store);

/* Gives each cell the spelling that the store has, or if it has neither or both, that which version 1 would give it. */
void old_keys_respell(const struct store *store, bool is_from_tsv, struct span *cells, struct batch *batch);

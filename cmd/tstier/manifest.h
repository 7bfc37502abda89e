/* The text of the manifest, which tstier.5 describes: lines of cells between tabs, named by their first. */
#pragma once

#include "store.h"

/* A manifest starts with its writer's intent, which names the first serial number that the writer used. */
void manifest_write_intent(const struct store *store, struct buf *text);
uint64_t manifest_intent(struct span text); /* that number, or UINT64_MAX if the text starts otherwise */

void manifest_write(struct store *store, struct buf *text);

/* The next serial number, or 0 if the text is damaged. A newer version ends the run. */
uint64_t manifest_next_serial(const struct store *store, struct span text);

void manifest_read(struct store *store, struct span text); /* of either version; damage ends the run */

/* Finds the rows of an input again in the raw tier, for what the ledger's checksums cannot settle. */
#pragma once

#include "ingest.h"
#include "input_file.h"

/* Whether an input that is like a longer one up to an offset is a copy of it after that too: it is if the store has
 * those rows in their order, but for any that it could not take. Where there is no telling, the run ends. */
bool dedup_is_copy(struct ingest *ingest, struct input_file *input_file, off_t alike);

/* Where to go on in an input that was put up to an offset. A row that has grown since is taken out of the store,
 * and its start returned, so that it is put again whole. */
off_t dedup_resume(struct ingest *ingest, struct input_file *input_file, off_t known);

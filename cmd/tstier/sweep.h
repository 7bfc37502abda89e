/* The files that lie in a store's folders but are not listed.
 *
 * One whose serial number is below the manifest's next was replaced or dropped. One from the number in the intent on
 * was made by a writer that did not finish. Any other is a *stray*: a newer manifest listed it, and it is never
 * removed. */
#pragma once

#include "store.h"

#define MANIFEST "manifest"
#define NEXT_MANIFEST "manifest.new" /* it holds the intent, until a commit completes and renames it */
#define LOCK "lock"

/* A file that is named like the store's own. */
struct entry {
	uint64_t serial;
	struct file_name {
		char text[INTERVAL_TEXT_MAX + 64];
	} name; /* within the store */
};

typedef LIST(struct entry) entry_list; /* the caller frees `at` */

struct file_name file_name(const struct folder *folder, const struct file *file);

/* Those from one serial number up to another, in that order. */
entry_list entries_between(const struct store *store, const struct folder *folder, uint64_t first, uint64_t end);

/* Removes the files from this serial number on, and then the intent. Returns false, with errno, if any is left. */
bool sweep_unfinished(struct store *store, uint64_t first_serial);

void sweep_obsolete(struct store *store); /* what a reader needs, or cannot be removed, stays for the next writer */

/* Some name in the store's own folder that init would not have left there, or NULL. */
const char *foreign_name(const struct store *store);

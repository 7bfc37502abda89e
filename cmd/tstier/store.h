/* A store as its manifest describes it (see tstier.5), and the way from one state of it to the next.
 *
 * Files never change once a manifest lists them. A writer adds files and edits this description, and nothing of that
 * shows until store_commit renames the new manifest into place. A process opens one store, and exits on failure.
 *
 * What always holds:
 * - A time that has rows is in each tier that has not dropped it, but for that tier's pending ranges.
 * - What is pending in a tier is pending in each coarser one, and no tier has dropped it. */
#pragma once

#include "agg/spec.h"
#include "base/arena.h"
#include "base/fail.h"
#include "ranges.h"
#include "run/settings.h"
#include "value/type.h"

enum { STORE_VERSION = 2 };

struct file {
	uint64_t serial;     /* no two files that were ever listed share one */
	struct window range; /* holds the times of its rows; within one day, or whole days that all have some */
	uint64_t rows, bytes, checksum;
	const char *source; /* of put --source; empty without it, and for bins */
	bool is_verified;
};

/* The listed files of one subfolder, in the order of their days. Within a day, bins are in the order of their ranges,
 * which do not overlap. Rows are in the order they were put, except that the files of one source are neighbours. */
struct folder {
	char name[INTERVAL_TEXT_MAX];
	enum contents { HOLDS_LINES, HOLDS_ROWS, HOLDS_BINS } contents; /* rows and bins have a header */
	LIST(struct file) files;
};

struct tier {
	struct folder folder;       /* named after the resolution */
	struct interval resolution; /* unset for raw */
	const char *retention, *purpose;
	struct interval keeps_for; /* unset for a size, and for forever */
	uint64_t keeps_bytes;      /* or 0 */
	range_set pending;         /* whole bins that are missing or out of date */
	range_set dropped;         /* whole days, and what repair found lost */
};

enum role {
	ROLE_VALUE,
	ROLE_TIME,
	ROLE_JOINED, /* it goes into the time, and is not stored */
	ROLE_KEY,
	ROLE_COUNTER,
	ROLE_HOLD,  /* an integral, whose readings hold through later bins */
	ROLE_COUNT, /* it is 0 in bins that were made without it */
};

/* A column of the rows or of the bins. Later ones are only ever appended, so an older file has the first few. */
struct field {
	const char *name;
	enum type type; /* TYPE_UNKNOWN until it has a value */
	enum role role;
};

typedef LIST(struct field) field_list;

/* What a function with no column would take of a column that has no value yet, should that turn out a number. */
struct deferred_statistic {
	struct field field;
	const char *column, *aggregate;
};

/* Arguments of tsagg's options; NULL where one is not given. */
struct query_text {
	const char *time, *keys, *series, *aggregates;
};

struct store {
	const char *path;
	int fd, lock_fd;
	size_t threads, memory; /* for work on it */
	uint64_t next_serial, first_new_serial;
	bool has_intent; /* this writer has recorded that it makes files */

	struct query_text given; /* to init */
	struct interval delay;
	bool is_unique;
	LIST(struct tier) tiers;

	/* Empty until the first put. */
	struct query_text fixed; /* with every column spelled out */
	field_list columns;      /* of the input */
	field_list binned;       /* the keys and statistics of a bin */
	LIST(struct deferred_statistic) deferred;

	/* Of a store that began in version 1; see old_keys.h. */
	bool has_old_keys, has_listed_old_keys;
	struct keymap old_keys;

	/* Each is NO_TIME where there is none. */
	instant last_roll;         /* its now, to within a day */
	instant unrecorded_before; /* earlier rows may be from inputs that the ledger has lost */
	instant unchecked_before;  /* earlier rows may hold mixed series */

	struct folder aside;  /* rows that came for days which were dropped */
	struct folder ledger; /* see ledger.h */
	struct folder bases;  /* of the counters, each as of its range's end, in that order */
	struct folder copy;   /* of the manifest, for repair */
};

enum access {
	TO_READ,
	TO_CHECK, /* reads, and looks in every folder for files that are newer than the manifest */
	TO_WRITE,
	TO_CREATE,
	TO_REPAIR, /* goes by the manifest's copy if that is newer or the only sound one, and refuses no stray file */
};

/* Refuses what is no store, and takes no lock. store_load must follow. */
struct store *store_find(const char *path, enum access access, const struct run_settings *settings);

/* Waits for other writers, unless it only reads. A store that has just been created has no tiers. Returns false where
 * TO_CHECK or TO_REPAIR found the manifest out of date or damaged. */
bool store_load(struct store *store, enum access access);
struct store *store_open(const char *path, enum access access, const struct run_settings *settings); /* both steps */

uint64_t store_new_serial(struct store *store); /* for a file that is about to be made */
void store_commit(struct store *store);

_Noreturn void store_fail(const struct store *store, const char *name); /* a file in it, with errno */
void store_sync(const struct store *store, const char *name);           /* a file or folder in it */
bool store_is_being_read(const struct store *store, uint64_t serial);
char *keep_text(struct span text); /* with a NUL after it, for as long as the process lasts */

bool has_control_character(const char *text); /* which a name in the manifest must not */

size_t store_folder_count(const struct store *store);
struct folder *store_folder(struct store *store, size_t index); /* the tiers come first */
bool store_has_counters(const struct store *store);             /* or integrals, which have bases too */
bool store_has_holds(const struct store *store);

static inline struct folder *store_raw(const struct store *store)
{
	return &store->tiers.at[0].folder;
}

#define REPAIR_HINT "(restore it from a backup, or run tstier repair)"

/* A store as its manifest describes it (see tstier.5), and the way from one state of it to the next.
 *
 * Files never change once a manifest lists them. A writer adds files and edits this description, and nothing of that
 * shows until store_commit renames the new manifest into place. A process opens one store, and exits on failure.
 *
 * What always holds:
 * - A day that has rows is in each tier that has not dropped it, but for that tier's pending ranges.
 * - What is pending in a tier is pending in each coarser one, and no tier has dropped it. */
#pragma once

#include "agg/spec.h"
#include "base/arena.h"
#include "base/fail.h"
#include "ranges.h"
#include "value/type.h"

enum { STORE_VERSION = 1 };

struct file {
	uint64_t serial;     /* no two files that were ever listed share one */
	struct window range; /* holds the times of its rows; within one day, or whole days that all have rows */
	uint64_t rows, bytes, checksum;
	bool is_verified;
};

/* The files of one subfolder. Those of a tier are in the order of their days; within a day, raw ones are in the
 * order they were put, and the others in the order of their ranges, which do not overlap. */
struct segment_list {
	char name[INTERVAL_TEXT_MAX];
	bool is_table; /* its files start with a header */
	LIST(struct file) files;
	bool has_new_files;
};

struct tier {
	struct segment_list segments; /* named after the resolution */
	struct interval resolution;   /* unset for raw */
	const char *retention, *purpose;
	struct interval keeps_for; /* unset for a size, and for forever */
	uint64_t keeps_bytes;      /* or 0 */
	range_set pending;         /* whole bins that are missing or out of date */
	range_set dropped;         /* whole days */
};

struct field {
	const char *name;
	enum type type;
	enum role { ROLE_VALUE, ROLE_TIME, ROLE_JOINED, ROLE_KEY, ROLE_COUNTER } role;
};

typedef LIST(struct field) field_list;

/* Arguments of tsagg's options; NULL where one is not given. */
struct recipe {
	const char *time, *keys, *series, *aggregates;
};

struct store {
	const char *path;
	int folder_fd, lock_fd;
	size_t threads; /* for work on it */
	uint64_t next_serial, first_new_serial;

	struct recipe given; /* to init */
	struct interval delay;
	LIST(struct tier) tiers;

	/* Empty until the first put. */
	struct recipe fixed;      /* with every column spelled out */
	struct agg_spec spec;     /* that recipe, once bins.c has parsed it */
	struct schema spec_names; /* which holds its syntax */
	syntax_list bin_keys;     /* the keys by their names in the bins */
	field_list columns;       /* of the input; those joined to the time are not stored */
	field_list binned;        /* the keys and statistics of a bin */

	struct segment_list ledger; /* see ledger.h */
	struct segment_list bases;  /* of the counters, each as of its range's end, in that order */
};

enum access { TO_READ, TO_WRITE, TO_CREATE };

/* Waits for other writers, unless it is TO_READ. A store that has just been created has no tiers. */
struct store *store_open(const char *path, enum access access, size_t threads);
void store_commit(struct store *store);
struct store *store_peek(const char *path); /* only refuses what is no store; store_open must follow */

_Noreturn void store_fail(const struct store *store, const char *name); /* a file in it, with errno */
int store_scratch_file(const struct store *store);                      /* open, and with no name */
char *keep_text(struct span text); /* with a NUL after it, for as long as the process lasts */

size_t store_segment_list_count(const struct store *store);
struct segment_list *store_segments(struct store *store, size_t index); /* the tiers come first */
bool store_has_counters(const struct store *store);

struct file_name {
	char text[INTERVAL_TEXT_MAX + 64];
};
struct file_name file_name(const struct segment_list *segments, const struct file *file); /* within the store */

/* Sets the tier from RESOLUTION, RETENTION and PURPOSE. Returns NULL, or what is wrong with them. */
const char *tier_parse(struct tier *tier, struct span resolution, const char *retention, const char *purpose);
const char *tier_misfit(const struct tier *tiers, size_t index); /* likewise, against the tiers before it */

void manifest_read(struct store *store, struct span text);
void manifest_write(struct store *store, struct buf *text);

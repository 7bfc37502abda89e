/* tstier repair: makes a damaged store sound again, and lists what it did and what is lost. */
#include "compare.h"
#include "ingest.h"
#include "listing.h"
#include "pending.h"
#include "rollup.h"
#include "verbs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct options options;

static const struct command command = {
	.name = "tstier repair",
	.operands = "DIR",
	.summary = "Make a damaged store sound again, and list what was done and what is lost.",
	.examples = { "tstier check db || tstier repair db", "tstier repair db -o table" },
	.common = { "-o" },
	.groups = { &output_group, &resource_group },
};

static const char damaged_folder[] = "damaged";

/* A listed file that is damaged or gone, and no longer listed. */
struct loss {
	size_t folder;
	struct file file;
};

struct repair {
	struct store *store;
	LIST(struct loss) losses; /* finer tiers first */
	range_set touched;        /* by the rows that were taken in */
	struct buf report;
	bool has_moved_files;
};

/* The range may be empty, and 0 rows are written as NULL. */
static void report(struct repair *repair, const char *outcome, const char *name, struct window range, uint64_t rows)
{
	buf_printf(&repair->report, "%s\t%s", outcome, name);
	buf_add_range(&repair->report, range);
	if (rows > 0)
		buf_printf(&repair->report, "\t%" PRIu64 "\n", rows);
	else
		buf_add(&repair->report, SPAN("\t\n"));
}

/* Gives the file a second name. It loses its first after the commit, so a repair that is killed changes nothing. */
static void move_aside(struct repair *repair, const char *name)
{
	const struct store *const store = repair->store;
	if (faccessat(store->fd, name, F_OK, 0) != 0 && errno == ENOENT)
		return;
	struct buf new_name = { 0 };
	buf_printf(&new_name, "%s/%s", damaged_folder, name);
	*strrchr(buf_string(&new_name), '/') = '.';
	if (mkdirat(store->fd, damaged_folder, 0777) != 0 && errno != EEXIST)
		store_fail(store, damaged_folder);
	if (linkat(store->fd, name, store->fd, new_name.ptr, 0) != 0 && errno != EEXIST)
		store_fail(store, new_name.ptr);
	buf_free(&new_name);
	repair->has_moved_files = true;
}

static void unlist_damaged_files(struct repair *repair, size_t index)
{
	struct folder *const folder = store_folder(repair->store, index);
	size_t kept = 0;
	for (size_t i = 0; i < folder->files.count; i++) {
		struct file file = folder->files.at[i];
		file.is_verified = !file_damage(repair->store, folder, &file);
		if (file.is_verified) {
			folder->files.at[kept++] = file;
		} else {
			move_aside(repair, file_name(folder, &file).text);
			LIST_ADD(repair->losses, (struct loss){ index, file });
		}
	}
	folder->files.count = kept;
}

/* From now on a row that the store has may be from an input that the ledger does not know. */
static void distrust_ledger(struct store *store, instant until)
{
	store->unrecorded_before = MAX(store->unrecorded_before, until);
	for (size_t i = 0; i < store->tiers.count; i++) {
		const range_set *const dropped = &store->tiers.at[i].dropped;
		if (dropped->count > 0)
			store->unrecorded_before = MAX(store->unrecorded_before, dropped->at[dropped->count - 1].end);
	}
	store->unrecorded_before = MAX(store->unrecorded_before, folder_range(store_raw(store)).end);
}

static void widen_range(void *range, const struct stored_row *row)
{
	*(struct window *)range = window_hull(*(struct window *)range, window_around(row->time, SECOND));
}

/* Describes a stray file of the raw tier, if it has the store's header and whole rows. */
static bool describe_stray(struct store *store, const struct entry *stray, struct file *file)
{
	const char *const day = strchr(stray->name.text, '/') + 1;
	struct timestamp midnight;
	if (timestamp_parse(&(struct time_form){ .zone = zone_utc() }, (struct span){ day, strcspn(day, ".") },
	                    &midnight))
		return false;
	*file = (struct file){ stray->serial, window_around(midnight.time, DAY), .source = "" };
	return file_describe(store, store_raw(store), file) && file->rows > 0;
}

/* Version 1 kept no copy of its manifest, so all that is known of a finished put is its rows. Where it joined files,
 * the stray has the rows of listed ones that are gone. */
static bool take_in_rows(struct repair *repair, const struct entry *stray)
{
	struct store *const store = repair->store;
	struct file file;
	if (!describe_stray(store, stray, &file))
		return false;
	const struct window day = file.range;
	struct staged staged = staged_new(store, "");
	folder_insert(&staged.raw, 0, file);
	file.range = NO_RANGE;
	query_rows(store, &staged.raw, widen_range, &file.range);
	const bool fits =
	        file.range.start >= day.start && file.range.end <= day.end && !is_past_changing(store, file.range);
	if (fits) {
		staged.raw.files.at[0].range = file.range;
		remove_repeats(store, store_raw(store), &staged.raw, "", &staged.touched);
		report(repair, "taken in", stray->name.text, file.range, folder_rows(&staged.raw));
		staged_move(&staged.raw, store_raw(store));
		ranges_add(&repair->touched, file.range);
		distrust_ledger(store, file.range.end);
		store->unchecked_before = MAX(store->unchecked_before, file.range.end);
	}
	staged_free(&staged);
	return fits;
}

/* Comes before any file is made, since those need higher serial numbers. Returns the first of the strays. */
static uint64_t pass_strays(struct store *store)
{
	const uint64_t first = store->next_serial;
	for (size_t i = 0; i < store_folder_count(store); i++) {
		const entry_list strays = entries_between(store, store_folder(store, i), first, UINT64_MAX);
		if (strays.count > 0)
			store->next_serial = MAX(store->next_serial, strays.at[strays.count - 1].serial + 1);
		free(strays.at);
	}
	store->first_new_serial = store->next_serial;
	return first;
}

static void take_in_strays(struct repair *repair, uint64_t first_serial)
{
	struct store *const store = repair->store;
	for (size_t i = 0; i < store_folder_count(store); i++) {
		const entry_list strays =
		        entries_between(store, store_folder(store, i), first_serial, store->first_new_serial);
		for (const struct entry *stray = strays.at; stray < strays.at + strays.count; stray++) {
			if (i == 0 && take_in_rows(repair, stray))
				continue;
			move_aside(repair, stray->name.text);
			report(repair, "moved aside", stray->name.text, NO_RANGE, 0);
		}
		free(strays.at);
	}
	for (size_t i = 0; i < repair->touched.count; i++) {
		const struct window range = repair->touched.at[i];
		range_set grains = { 0 };
		ranges_add(&grains, window_hull(grain_around(store, range.start), grain_around(store, range.end - 1)));
		mark_pending(store, &grains);
		free(grains.at);
	}
}

static bool is_within(const range_set *set, struct window range)
{
	const struct window part = ranges_first_in(set, range);
	return part.start == range.start && part.end == range.end;
}

/* So that a put of the same inputs brings the rows back. */
static void forget_inputs(struct store *store, const struct file *lost)
{
	for (size_t i = store->ledger.files.count; i-- > 0;)
		if (strcmp(store->ledger.files.at[i].source, lost->source) == 0)
			folder_remove(&store->ledger, i, 1);
	distrust_ledger(store, lost->range.end);
}

/* What was rolled up counts as dropped, so that its bins are never made again from fewer rows. */
static const char *lose_rows(struct store *store, const struct file *lost)
{
	const size_t next = next_holder(store, 0, 1, lost->range);
	range_set rolled = { 0 };
	if (next < store->tiers.count) {
		ranges_add(&rolled, window_widened(lost->range, store->tiers.at[next].resolution.length));
		ranges_subtract(&rolled, &store->tiers.at[next].pending);
	}
	for (size_t i = 0; i < rolled.count; i++)
		ranges_add(&store->tiers.at[0].dropped, rolled.at[i]);
	const bool is_in_bins = is_within(&rolled, lost->range);
	free(rolled.at);
	if (!is_in_bins)
		forget_inputs(store, lost);
	return is_in_bins ? "lost, but in bins" : "lost";
}

/* What cannot be made again counts as dropped, so that a coarser tier answers for it. Returns whether all could. */
static bool remake_bins(struct store *store, size_t index, struct window range, struct counter_bases *bases)
{
	struct tier *const tier = &store->tiers.at[index];
	const range_set *const dropped = &store->tiers.at[next_holder(store, index, -1, range)].dropped;
	const struct interval unit = store->tiers.at[MIN(index + 1, store->tiers.count - 1)].resolution;
	bool is_whole = true;
	for (struct window rest = range; ranges_overlap(dropped, rest); is_whole = false) {
		const struct window gap = window_widened(ranges_first_in(dropped, rest), unit.length);
		ranges_add(&tier->dropped, gap);
		ranges_remove(&tier->pending, gap);
		rest.start = gap.end;
	}
	replace_bins(store, index, range, bases);
	return is_whole;
}

static void lose_bins(struct repair *repair, const struct loss *loss, const char *name)
{
	struct counter_bases bases = { 0 };
	bool is_whole = true;
	for (struct window rest = loss->file.range; !window_is_empty(rest);) {
		const struct window range = window_overlap(rest, window_around(rest.start, DAY));
		if (!remake_bins(repair->store, loss->folder, range, &bases)) {
			const bool has_coarser =
			        next_holder(repair->store, loss->folder, 1, range) < repair->store->tiers.count;
			report(repair, has_coarser ? "lost, but in bins" : "lost", name, range, 0);
			is_whole = false;
		}
		rest.start = range.end;
	}
	if (is_whole)
		report(repair, "made again", name, loss->file.range, loss->file.rows);
	buf_free(&bases.lines);
}

static void make_good(struct repair *repair, const struct loss *loss)
{
	struct store *const store = repair->store;
	const struct folder *const folder = store_folder(store, loss->folder);
	const struct file *const file = &loss->file;
	const struct file_name name = file_name(folder, file);
	if (folder->contents == HOLDS_BINS) {
		lose_bins(repair, loss, name.text);
	} else if (folder == store_raw(store)) {
		const bool was_joined = is_within(&repair->touched, file->range);
		report(repair, was_joined ? "made again" : lose_rows(store, file), name.text, file->range, file->rows);
	} else if (folder == &store->aside) {
		report(repair, "lost", name.text, file->range, file->rows);
	} else {
		if (folder == &store->ledger)
			distrust_ledger(store, NO_TIME);
		report(repair, folder == &store->copy ? "made again" : "forgotten", name.text, NO_RANGE, 0);
	}
}

int verb_repair(int argc, char **argv)
{
	cli_parse(&options, &command, argc, argv);
	output_check(&options.output, false);
	struct store *const store = store_find(sole_folder_operand(&options), TO_REPAIR, &options.settings);
	struct repair repair = { .store = store };
	if (!store_load(store, TO_REPAIR))
		report(&repair, "made again", MANIFEST, NO_RANGE, 0);
	const uint64_t first_stray = pass_strays(store);
	for (size_t i = 0; i < store_folder_count(store); i++)
		unlist_damaged_files(&repair, i);
	take_in_strays(&repair, first_stray);
	for (size_t i = 0; i < repair.losses.count; i++)
		make_good(&repair, &repair.losses.at[i]);
	if (repair.has_moved_files)
		store_sync(store, damaged_folder);

	/* The list comes first, since after the commit nothing else would tell what is lost. */
	static const struct fixed_column columns[] = { { "outcome", TYPE_TEXT }, { "file", TYPE_TEXT },
		                                       { "since", TYPE_TIME },   { "until", TYPE_TIME },
		                                       { "rows", TYPE_NUMBER },  { 0 } };
	if (repair.report.len > 0) {
		write_listing(columns, buf_span(&repair.report), &options.output);
		store_commit(store);
	} else {
		sweep_obsolete(store);
	}
	free(repair.losses.at);
	free(repair.touched.at);
	buf_free(&repair.report);
	return EXIT_OK;
}

/* tstier roll: brings each tier up to date from the one before, then drops what has expired. */
#include "listing.h"
#include "rollup.h"
#include "verbs.h"

#include <stdlib.h>

static struct options options;

static bool dry_run, force;

static const struct option_spec own_options[] = {
	{ 0, "dry-run", NULL, option_flag, OWN(&dry_run), "only list what would be rolled up and dropped" },
	{ 0, "force", NULL, option_flag, OWN(&force), "drop even if the clock has jumped by over a year" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier roll",
	.operands = "DIR",
	.summary = "Roll up the bins that are due, then drop the partitions past their retention.",
	.examples = { "tstier roll db --dry-run", "tstier roll db" },
	.common = { "--dry-run", "--force" },
	.groups = { OPTION_GROUP("Rolling up", own_options, now_options), &resource_group },
};

struct roll {
	struct store *store;
	instant now, closed_before; /* the latter is now less the delay */
	struct counter_bases bases;
	bool has_changed, has_failed;
	instant last_sign_of_life; /* the later of the newest row and the last roll; END_OF_TIME before any roll */
	struct buf plan;           /* of a dry run */
};

static void record(struct roll *roll, const char *action, const struct tier *tier, struct window range)
{
	roll->has_changed = true;
	if (dry_run)
		buf_printf(&roll->plan, "%s\t%s\t%s\t%s\n", action, tier->folder.name, time_text(range.start).text,
		           time_text(range.end).text);
}

/* The earliest pending bins that are due, within one day. Short gaps are bridged, as each range costs a file. */
static struct window next_due(const struct store *store, const struct tier *tier, instant closed_before)
{
	const instant watermark = window_around(closed_before, tier->resolution.length).start;
	struct window due = ranges_first_in(&tier->pending, (struct window){ NO_TIME, watermark });
	const instant limit = MIN(watermark, window_around(due.start, DAY).end);
	due.end = MIN(due.end, limit);
	while (!window_is_empty(due)) {
		const struct window next = ranges_first_in(&tier->pending, (struct window){ due.end, limit });
		const struct window gap = { due.end, next.start };
		if (window_is_empty(next) || gap.end - gap.start > DAY / 24 ||
		    ranges_overlap(&store->tiers.at[0].dropped, gap))
			break;
		due.end = next.end;
	}
	return due;
}

static void roll_tier(struct roll *roll, size_t index)
{
	struct store *const store = roll->store;
	struct tier *const tier = &store->tiers.at[index];
	for (;;) {
		const struct window due = next_due(store, tier, roll->closed_before);
		if (window_is_empty(due))
			return;
		record(roll, "roll", tier, due);
		ranges_remove(&tier->pending, due);
		if (dry_run)
			continue;
		replace_bins(store, index, due, &roll->bases);
		if (index == 1 && store_has_counters(store))
			save_bases(store, &roll->bases, due);
	}
}

static void add_to_checksum(void *checksum, struct span lines)
{
	checksum_add(checksum, lines);
}

/* Whether the next tier that keeps the day, if any does, has just the bins that it gives, so every count and sum. */
static bool is_found_again(struct roll *roll, size_t index, struct window day)
{
	struct store *const store = roll->store;
	const size_t next = next_holder(store, index, 1, day);
	if (next == store->tiers.count)
		return true;
	if (!folder_verify(store, &store->tiers.at[index].folder, day) ||
	    !folder_verify(store, &store->tiers.at[next].folder, day))
		return false;
	/* After a repair, the bins may know more than what is left to make them from. */
	const bool lacks_bases = index == 0 && store_has_counters(store) && !bases_reach(store, day.start);
	if (lacks_bases || ranges_overlap(&store->tiers.at[index].dropped, day))
		return true;
	struct checksum made = { 0 }, found = { 0 };
	make_bins(store, next, day, &roll->bases, (struct sink){ add_to_checksum, &made });
	copy_bins(store, next, day, (struct sink){ add_to_checksum, &found });
	if (checksum_value(&made) == checksum_value(&found))
		return true;
	note("%s: the %s bins from %s on differ from what %s gives, and are made again", show_name(store->path).text,
	     store->tiers.at[next].folder.name, time_text(day.start).text, store->tiers.at[index].folder.name);
	for (size_t tier = next; tier < store->tiers.count; tier = next_holder(store, tier, 1, day))
		replace_bins(store, tier, day, &roll->bases);
	roll->has_changed = true;
	return false;
}

static bool are_found_again(struct roll *roll, size_t index, struct window days)
{
	for (instant day = days.start; day < days.end; day += DAY)
		if (!is_found_again(roll, index, window_around(day, DAY)))
			return false;
	return true;
}

/* With no next tier, nothing else carries the counters past rows that are dropped. */
static void carry_bases(struct roll *roll, struct window day)
{
	query_bins(&(struct query){ roll->store, 0, day, { .length = DAY }, &roll->bases, .sink = sink_to_nothing() });
	save_bases(roll->store, &roll->bases, day);
}

static bool has_expired(const struct roll *roll, size_t index, struct window days)
{
	const struct store *const store = roll->store;
	const struct tier *const tier = &store->tiers.at[index];
	if (days.end > roll->closed_before || ranges_overlap(&store->tiers.at[store->tiers.count - 1].pending, days))
		return false;
	if (interval_is_set(tier->keeps_for))
		return days.end <= interval_add(tier->keeps_for, -1, roll->now, zone_utc());
	return tier->keeps_bytes > 0 && folder_bytes(&tier->folder, 0, tier->folder.files.count) > tier->keeps_bytes;
}

static void refuse_wrong_clock(const struct roll *roll)
{
	const instant a_year_ago = interval_add((struct interval){ .months = 12 }, -1, roll->now, zone_utc());
	if (!force && roll->last_sign_of_life < a_year_ago)
		fail(EXIT_DATA,
		     "%s: now is %s, over a year past the newest row and the last roll, so nothing is changed (if the "
		     "clock is right, give --force)",
		     show_name(roll->store->path).text, time_text(window_around(roll->now, SECOND).start).text);
}

static instant last_sign_of_life(const struct store *store)
{
	instant last = store->last_roll == NO_TIME ? END_OF_TIME : store->last_roll;
	for (size_t i = 0; i < store->tiers.count; i++)
		last = MAX(last, folder_range(&store->tiers.at[i].folder).end);
	return last;
}

static void drop_expired(struct roll *roll, size_t index)
{
	struct store *const store = roll->store;
	struct tier *const tier = &store->tiers.at[index];
	while (tier->folder.files.count > 0) {
		size_t end;
		const struct window days = folder_partition(&tier->folder, 0, &end);
		if (!has_expired(roll, index, days))
			return;
		refuse_wrong_clock(roll);
		if (!dry_run && !are_found_again(roll, index, days)) {
			note("%s: so %s keeps what it has from %s on", show_name(store->path).text, tier->folder.name,
			     time_text(days.start).text);
			roll->has_failed = true;
			return;
		}
		if (!dry_run && store->tiers.count == 1 && store_has_counters(store))
			carry_bases(roll, days);
		record(roll, "drop", tier, days);
		folder_remove(&tier->folder, 0, end);
		/* Days with no rows had bins from the readings before them, which can now be made no more. */
		const bool takes_gap = store_has_holds(store) && tier->dropped.count > 0;
		ranges_add(&tier->dropped, takes_gap ? window_hull(tier->dropped.at[0], days) : days);
	}
}

static void join_files(struct roll *roll)
{
	struct store *const store = roll->store;
	for (size_t i = 0; i < store->tiers.count; i++) {
		folder_join_within_days(store, &store->tiers.at[i].folder, roll->closed_before);
		if (i > 0)
			tier_join_days(store, &store->tiers.at[i], roll->closed_before);
	}
}

/* A roll with nothing to do writes only once a day, to keep its time on record. */
static void commit_if_due(const struct roll *roll)
{
	struct store *const store = roll->store;
	const duration since_last = roll->now - store->last_roll;
	if (!roll->has_changed && !store->has_intent && since_last < DAY && since_last > -DAY)
		return;
	store->last_roll = window_around(roll->now, SECOND).start;
	store_commit(store);
}

static void write_plan(struct span plan)
{
	static const struct fixed_column columns[] = {
		{ "action", TYPE_TEXT }, { "tier", TYPE_TEXT }, { "since", TYPE_TIME }, { "until", TYPE_TIME }, { 0 }
	};
	write_listing(columns, plan, &options.output);
}

int verb_roll(int argc, char **argv)
{
	cli_parse(&options, &command, argc, argv);
	struct store *const store =
	        store_open(sole_folder_operand(&options), dry_run ? TO_READ : TO_WRITE, &options.settings);
	const instant now = options.settings.input.form.now;
	struct roll roll = { store, now, .closed_before = now - store->delay.length,
		             .last_sign_of_life = last_sign_of_life(store) };
	if (store_has_holds(store))
		refuse_wrong_clock(&roll); /* it would fill the years between with bins */
	for (size_t tier = 1; tier < store->tiers.count; tier++)
		roll_tier(&roll, tier);
	for (size_t tier = 0; tier < store->tiers.count; tier++)
		drop_expired(&roll, tier);
	if (dry_run) {
		write_plan(buf_span(&roll.plan));
	} else {
		prune_bases(store);
		join_files(&roll);
		commit_if_due(&roll);
	}
	buf_free(&roll.plan);
	buf_free(&roll.bases.lines);
	return roll.has_failed ? EXIT_DATA : EXIT_OK;
}

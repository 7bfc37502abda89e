/* tstier roll: brings each tier up to date from the one before, then drops what has expired. */
#include "bins.h"
#include "verbs.h"

#include <stdlib.h>

static struct options options;

static bool dry_run;

static const struct option_spec own_options[] = {
	{ 0, "dry-run", NULL, option_flag, OWN(&dry_run), "only list what would be rolled up and dropped" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier roll",
	.operands = "DIR",
	.summary = "Roll up the bins that are due, then drop the partitions past their retention.",
	.example = "tstier roll db --dry-run",
	.tables = { own_options, now_options, thread_options },
};

struct rolling {
	struct store *store;
	instant now, closed_before; /* the latter is now less the delay */
	struct counter_bases bases;
	bool has_changed, has_failed;
	struct buf plan; /* of a dry run */
};

static void record(struct rolling *rolling, const char *action, const struct tier *tier, struct window range)
{
	rolling->has_changed = true;
	if (dry_run)
		buf_printf(&rolling->plan, "%s\t%s\t%s\t%s\n", action, tier->segments.name, time_text(range.start).text,
		           time_text(range.end).text);
}

/* The nearest tier in a direction that has not dropped the day, or else raw or the number of tiers. */
static size_t next_holder(const struct store *store, size_t tier, int direction, struct window day)
{
	do
		tier += (size_t)direction;
	while (tier > 0 && tier < store->tiers.count && ranges_overlap(&store->tiers.at[tier].dropped, day));
	return tier;
}

/* Bins of a tier within one day, as the nearest finer tier gives them. */
static void make_bins(struct rolling *rolling, size_t tier, struct window range, struct sink sink)
{
	struct store *const store = rolling->store;
	query_bins(&(struct query){ store, next_holder(store, tier, -1, range), range, store->tiers.at[tier].resolution,
	                            &rolling->bases, .sink = sink });
}

static void copy_bins(struct store *store, size_t tier, struct window range, struct sink sink)
{
	if (!window_is_empty(range))
		query_copy(&(struct query){ store, tier, range, .sink = sink });
}

/* One file takes the place of all that overlap the range, and keeps their other bins. */
static void replace_bins(struct rolling *rolling, size_t tier, struct window range)
{
	struct store *const store = rolling->store;
	struct segment_list *const segments = &store->tiers.at[tier].segments;
	size_t end = segments->files.count;
	while (end > 0 && segments->files.at[end - 1].range.start >= range.end)
		end--;
	size_t first = end;
	struct window whole = range;
	while (first > 0 && segments->files.at[first - 1].range.end > range.start)
		whole = window_hull(whole, segments->files.at[--first].range);
	struct segment_writer writer = segment_writer_start(store, segments, whole);
	copy_bins(store, tier, (struct window){ whole.start, range.start }, sink_to_segment(&writer));
	make_bins(rolling, tier, range, sink_to_segment(&writer));
	copy_bins(store, tier, (struct window){ range.end, whole.end }, sink_to_segment(&writer));
	segment_writer_finish(&writer, first, end - first);
}

static void save_bases(struct store *store, const struct counter_bases *bases, struct window range)
{
	struct segment_list *const segments = &store->bases;
	size_t index = segments->files.count;
	while (index > 0 && segments->files.at[index - 1].range.end >= range.end)
		index--;
	struct segment_writer writer = segment_writer_start(store, segments, range);
	segment_writer_add(&writer, buf_span(&bases->lines));
	segment_writer_finish(&writer, index,
	                      index < segments->files.count && segments->files.at[index].range.end == range.end);
}

/* Late rows need the bases of each midnight since the last dropped day, and are served faster by the newest few. */
static void prune_bases(struct store *store)
{
	enum { NEWEST_KEPT = 4 };
	struct segment_list *const segments = &store->bases;
	const range_set *const dropped = &store->tiers.at[0].dropped;
	const instant oldest_needed = dropped->count > 0 ? dropped->at[dropped->count - 1].end : NO_TIME;
	for (size_t i = segments->files.count, newer = 0; i-- > 0; newer++) {
		const instant time = segments->files.at[i].range.end;
		if (time < oldest_needed || (newer >= NEWEST_KEPT && time % DAY != 0))
			segments_remove(segments, i, 1);
	}
}

/* The earliest pending bins that are due, within one day. Short gaps are bridged, as each range costs a file. */
static struct window next_due(const struct tier *tier, instant closed_before)
{
	const instant watermark = window_around(closed_before, tier->resolution.length).start;
	struct window due = ranges_first_in(&tier->pending, (struct window){ NO_TIME, watermark });
	const instant limit = MIN(watermark, window_around(due.start, DAY).end);
	due.end = MIN(due.end, limit);
	while (!window_is_empty(due)) {
		const struct window next = ranges_first_in(&tier->pending, (struct window){ due.end, limit });
		if (window_is_empty(next) || next.start - due.end > DAY / 24)
			break;
		due.end = next.end;
	}
	return due;
}

static void roll_tier(struct rolling *rolling, size_t index)
{
	struct store *const store = rolling->store;
	struct tier *const tier = &store->tiers.at[index];
	for (struct window due; !window_is_empty(due = next_due(tier, rolling->closed_before));) {
		record(rolling, "roll", tier, due);
		ranges_remove(&tier->pending, due);
		if (dry_run)
			continue;
		replace_bins(rolling, index, due);
		if (index == 1 && store_has_counters(store))
			save_bases(store, &rolling->bases, due);
	}
}

static void add_to_checksum(void *checksum, struct span lines)
{
	checksum_add(checksum, lines);
}

/* Whether the next tier that keeps the day, if any does, has just the bins that it gives, so every count and sum. */
static bool is_found_again(struct rolling *rolling, size_t index, struct window day)
{
	struct store *const store = rolling->store;
	const size_t next = next_holder(store, index, 1, day);
	if (next == store->tiers.count)
		return true;
	if (!segments_verify(store, &store->tiers.at[index].segments, day) ||
	    !segments_verify(store, &store->tiers.at[next].segments, day))
		return false;
	struct checksum made = { 0 }, found = { 0 };
	make_bins(rolling, next, day, (struct sink){ add_to_checksum, &made });
	copy_bins(store, next, day, (struct sink){ add_to_checksum, &found });
	if (checksum_value(&made) == checksum_value(&found))
		return true;
	note("%s: the %s bins from %s on differ from what %s gives, and are made again", show_name(store->path).text,
	     store->tiers.at[next].segments.name, time_text(day.start).text, store->tiers.at[index].segments.name);
	for (size_t tier = next; tier < store->tiers.count; tier = next_holder(store, tier, 1, day))
		replace_bins(rolling, tier, day);
	rolling->has_changed = true;
	return false;
}

static bool are_found_again(struct rolling *rolling, size_t index, struct window days)
{
	for (instant day = days.start; day < days.end; day += DAY)
		if (!is_found_again(rolling, index, window_around(day, DAY)))
			return false;
	return true;
}

/* With no next tier, nothing else carries the counters past rows that are dropped. */
static void carry_bases(struct rolling *rolling, struct window day)
{
	query_bins(&(struct query){
	        rolling->store, 0, day, { .length = DAY }, &rolling->bases, .sink = sink_to_nothing() });
	save_bases(rolling->store, &rolling->bases, day);
}

static bool has_expired(const struct rolling *rolling, size_t index, struct window days)
{
	const struct store *const store = rolling->store;
	const struct tier *const tier = &store->tiers.at[index];
	if (days.end > rolling->closed_before || ranges_overlap(&store->tiers.at[store->tiers.count - 1].pending, days))
		return false;
	if (interval_is_set(tier->keeps_for))
		return days.end <= interval_add(tier->keeps_for, -1, rolling->now, zone_utc());
	return tier->keeps_bytes > 0 && files_bytes(&tier->segments, 0, tier->segments.files.count) > tier->keeps_bytes;
}

static void drop_expired(struct rolling *rolling, size_t index)
{
	struct store *const store = rolling->store;
	struct tier *const tier = &store->tiers.at[index];
	while (tier->segments.files.count > 0) {
		size_t end;
		const struct window days = segments_partition(&tier->segments, 0, &end);
		if (!has_expired(rolling, index, days))
			return;
		if (!dry_run && !are_found_again(rolling, index, days)) {
			note("%s: so %s keeps what it has from %s on", show_name(store->path).text, tier->segments.name,
			     time_text(days.start).text);
			rolling->has_failed = true;
			return;
		}
		if (!dry_run && store->tiers.count == 1 && store_has_counters(store))
			carry_bases(rolling, days);
		record(rolling, "drop", tier, days);
		segments_remove(&tier->segments, 0, end);
		ranges_add(&tier->dropped, days);
	}
}

static void join_files(struct rolling *rolling)
{
	struct store *const store = rolling->store;
	for (size_t i = 0; i < store->tiers.count; i++) {
		segments_join_within_days(store, &store->tiers.at[i].segments, rolling->closed_before);
		if (i > 0)
			tier_join_days(store, &store->tiers.at[i], rolling->closed_before);
	}
	rolling->has_changed |= store->next_serial > store->first_new_serial;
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
	        store_open(sole_folder_operand(&options), dry_run ? TO_READ : TO_WRITE, options.settings.threads);
	const instant now = options.settings.input.form.now;
	struct rolling rolling = { store, now, .closed_before = now - store->delay.length };
	for (size_t tier = 1; tier < store->tiers.count; tier++)
		roll_tier(&rolling, tier);
	for (size_t tier = 0; tier < store->tiers.count; tier++)
		drop_expired(&rolling, tier);
	if (dry_run) {
		write_plan(buf_span(&rolling.plan));
	} else {
		prune_bases(store);
		join_files(&rolling);
		if (rolling.has_changed)
			store_commit(store);
	}
	buf_free(&rolling.plan);
	buf_free(&rolling.bases.lines);
	return rolling.has_failed ? EXIT_DATA : EXIT_OK;
}
